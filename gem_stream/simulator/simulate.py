"""Writes a simulated match to a file."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import msgspec

from gem_stream.atomic import check_folder, make_folder, replacing
from gem_stream.errors import UsageError
from gem_stream.simulator.background import Background
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.topic import Truth
from gem_stream.simulator.topics import full_schema, plan, truth_of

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
    _check_paths(*(Path(each) for each in (path, truth) if each is not None), template=template)
    with ExitStack() as files:
        out = files.enter_context(_output(Path(path)))
        truth_out = None if truth is None else files.enter_context(_output(Path(truth)))
        script = MatchScript(minutes, seed, is_heavy=template is not None)
        topics = plan(script)
        if template is None:
            stage = Stage(script, Background(out, full_schema()))
        else:
            stage = Stage(script, _real_background(out, Path(template), script))
        for topic in topics:
            topic.write(stage)
        stage.play(progress)
        facts = truth_of(topics)
        if truth_out:
            truth_out.write(msgspec.json.encode(facts))
    return facts


def _check_paths(*outputs: Path, template: str | Path | None) -> None:
    taken = set() if template is None else {Path(template).resolve()}
    for path in outputs:
        if path.resolve() in taken:
            raise UsageError(f"{path} is named twice: the output, truth and template must differ")
        if path.exists() and not path.is_file():
            raise UsageError(f"cannot write {path}: it exists, and is not a file")
        check_folder(path.parent)
        taken.add(path.resolve())


def _real_background(out: BinaryIO, template: Path, script: MatchScript) -> Background:
    # Only a template needs the decoder, and with it Numba.
    from gem_stream.simulator.template import Template
    from gem_stream.simulator.template_background import TemplateBackground

    return TemplateBackground(out, Template(template), script)


@contextmanager
def _output(path: Path) -> Iterator[BinaryIO]:
    """The long work goes into a nameless file, which even a killed process does not leave."""
    make_folder(path.parent)
    with replacing(path) as draft:
        draft.touch()  # an unwritable folder shows now, and under the name that the user gave
        draft.unlink()
        with TemporaryFile(dir=path.parent) as scratch:
            yield scratch
            scratch.seek(0)
            with draft.open("wb") as copy:
                shutil.copyfileobj(scratch, copy)
