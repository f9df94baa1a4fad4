"""Which reducers have names, and which run by default. It imports none, so that help is quick."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")

BUILT_IN = "gem_stream.reducers"  # the package, and the group of other packages' entry points
_LISTED: dict[str, tuple[str, list[str]]] = import_module(BUILT_IN).REDUCERS
_PLACES = {name: f"{BUILT_IN}.{place}" for name, (place, _) in _LISTED.items()}
OURS = {name: place for name, place in _PLACES.items() if not name.startswith("_")}
RAW_EVENTS = {  # each gives all events of one kind as a table
    name: f"gem_stream.queries.event_tables:{name.title()}"
    for name in ("combat", "messages", "modifiers")
}


def _in_set(wanted: str) -> tuple[str, ...]:
    names = (name for name, (_, sets) in _LISTED.items() if wanted in sets)
    return tuple(name if name in OURS else _PLACES[name] for name in names)


DEFAULT_REDUCERS, DEMO_REDUCERS, WATCH_REDUCERS = map(_in_set, ("default", "demo", "watch"))
ALL, ALL_REDUCERS = "all", _in_set("all")


def spelt_out(given: Iterable[T]) -> Iterator[T | str]:
    """The same list, with the names that `all` stands for in place of that word."""
    for each in given:
        yield from ALL_REDUCERS if each == ALL else [each]


@cache
def registered() -> dict[str, str]:
    """`module:Class` by name, of the built-in reducers and then of other installed packages'."""
    from importlib import metadata  # slow to import

    others = {point.name: point.value for point in metadata.entry_points(group=BUILT_IN)}
    return OURS | others | OURS
