"""Writes a simulated match to a file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from gem_stream.errors import UsageError
from gem_stream.sample.scenery import Scenery
from gem_stream.sample.script import write_script
from gem_stream.sample.script.records import Script
from gem_stream.sample.stage import Stage
from gem_stream.sample.truth import Truth, truth_of

MAX_MINUTES = 600


def write_sample(
    path: str | Path,
    minutes: int = 11,
    seed: int = 0,
    template: str | Path | None = None,
    truth: str | Path | None = None,
    progress: Callable[[float], None] = lambda share_done: None,
) -> Truth:
    """Simulate a match into `path`, and return its truth, which `truth` also saves as JSON.

    The same arguments give the same bytes. With a real replay as `template`, the match has that
    replay's schema and a real match's weight. No file appears or changes unless all is written.
    """
    if not 1 <= minutes <= MAX_MINUTES:
        raise UsageError(f"a simulated match lasts 1 to {MAX_MINUTES} minutes, not {minutes}")
    with _replacing(Path(path)) as out:
        script = write_script(minutes, seed)
        scenery = Scenery(out) if template is None else _real_scenery(out, Path(template), script)
        Stage(script, scenery).play(progress)
        facts = truth_of(script)
        if truth is not None:
            with _replacing(Path(truth)) as truth_out:
                truth_out.write(msgspec.json.encode(facts))
    return facts


def _real_scenery(out: BinaryIO, template: Path, script: Script) -> Scenery:
    # Only a template needs the decoder, and with it Numba.
    from gem_stream.sample.template import Template
    from gem_stream.sample.template_scenery import TemplateScenery

    return TemplateScenery(out, Template(template), script)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as out:
            yield out
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
