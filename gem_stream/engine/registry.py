"""Which reducers have names, and which run by default. It imports none, so that help is quick."""

from functools import cache
from importlib import metadata, util
from pathlib import Path

BUILT_IN = "gem_stream.reducers"  # the package, and the group of entry points


@cache
def registered() -> dict[str, str]:
    """`module:Class` by name, of the built-in reducers and those of other installed packages."""
    return {point.name: point.value for point in metadata.entry_points(group=BUILT_IN)}


class Defaults(tuple[str, ...]):
    """The names of the default reducers. A checkpoint from when there were fewer still resumes."""


def _listed(file_name: str) -> list[str]:
    package = util.find_spec(BUILT_IN)
    assert package and package.origin
    return Path(package.origin).with_name(file_name).read_text("utf-8").split()


DEFAULT_REDUCERS = Defaults(_listed("defaults.txt"))
DEMO_REDUCERS = _listed("demo.txt")  # few, so that a first run compiles little
WATCH_REDUCERS = _listed("watch.txt")  # those whose views make the viewer's scene
ALL, ALL_REDUCERS = "all", _listed("all.txt")  # one name for the whole match
