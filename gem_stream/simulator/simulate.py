"""Writes a simulated match to a file."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import msgspec

from gem_stream.atomic import expand_home, make_folder
from gem_stream.errors import UsageError
from gem_stream.simulator.background import Background
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.topic import Truth
from gem_stream.simulator.topics import full_schema, plan, truth_of
from gem_stream.targets import FileKind, Target

MAX_MINUTES = 600


def write_sample(
    path: str | Path,
    minutes: int = 11,
    seed: int = 0,
    template: str | Path | None = None,
    truth: str | Path | None = None,
    progress: Callable[[float], None] = lambda share_done: None,
    force: bool = False,
) -> Truth:
    """Simulate a match into `path`, and return its truth, which `truth` also saves as JSON.

    The same arguments give the same bytes. With a real replay as `template`, the match has that
    replay's schema and a real match's weight. No file appears or changes unless all is written.
    Without `force`, `path` replaces only a simulated replay, and `truth` only a plain JSON file.
    """
    if not 1 <= minutes <= MAX_MINUTES:
        raise UsageError(f"a simulated match lasts 1 to {MAX_MINUTES} minutes, not {minutes}")
    named = [os.path.realpath(expand_home(each)) for each in (path, truth, template) if each]
    if twice := next((each for each in named if named.count(each) > 1), None):
        raise UsageError(f"{twice} is named twice: the output, truth and template must differ")
    target = Target(path, FileKind.SAMPLE, force)
    truth_target = None if truth is None else Target(truth, FileKind.JSON, force)
    with ExitStack() as files:
        out = files.enter_context(_scratch_for(target))
        truth_out = truth_target and files.enter_context(_scratch_for(truth_target))
        script = MatchScript(minutes, seed, is_heavy=template is not None)
        topics = plan(script)
        if template is None:
            stage = Stage(script, Background(out, full_schema()))
        else:
            stage = Stage(script, _real_background(out, expand_home(template), script))
        for topic in topics:
            topic.write(stage)
        stage.play(progress)
        facts = truth_of(topics)
        if truth_out:
            truth_out.write(msgspec.json.encode(facts))
    return facts


def _real_background(out: BinaryIO, template: Path, script: MatchScript) -> Background:
    # Only a template needs the decoder, and with it Numba.
    from gem_stream.simulator.template import Template
    from gem_stream.simulator.template_background import TemplateBackground

    return TemplateBackground(out, Template(template), script)


@contextmanager
def _scratch_for(target: Target) -> Iterator[BinaryIO]:
    """The long work goes into a nameless file, which even a killed process does not leave."""
    make_folder(target.path.parent)
    with ExitStack() as stack:
        try:
            folder = None if target.is_stream else target.path.parent
            scratch = stack.enter_context(TemporaryFile(dir=folder))
            yield scratch
        except OSError as error:
            error.filename = str(target.path)  # the name that the user knows
            raise
        scratch.seek(0)
        with target.open() as file:
            shutil.copyfileobj(scratch, file)
