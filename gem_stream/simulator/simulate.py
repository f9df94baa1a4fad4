"""Writes a simulated match to a file, or a season of them to a folder."""

import io
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import msgspec

from gem_stream.atomic import expand_home, make_folder
from gem_stream.errors import UsageError
from gem_stream.simulator.background import Background
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.topic import Topic, Truth
from gem_stream.simulator.topics import full_schema, plan, truth_of
from gem_stream.targets import FileKind, Target, target_folder

MAX_MINUTES, MAX_MATCHES = 600, 1000
SAMPLE_MINUTES, SEASON_MINUTES = 11, 15  # a season is for scouting, and positions need twelve


def write_sample(
    path: str | Path,
    minutes: int = SAMPLE_MINUTES,
    seed: int = 0,
    template: str | Path | None = None,
    truth: str | Path | None = None,
    progress: Callable[[float], None] = lambda share_done: None,
    force: bool = False,
) -> Truth:
    """Simulate a match, write it to `path` as a replay, and return its truth.

    minutes: of play after the horn, from 1 to 600. The match ends a few seconds later.
    seed: chooses the match, whose id is 9,000,000,000 plus the seed. The same seed, minutes and
        template give the same bytes in one release, but may give others in the next.
    template: a real replay, whose schema and world give the match a real one's weight. Without
        one, 11 minutes take about 2 MB, which is too light to benchmark with. One that lacks a
        class or a field that the simulation sets is a `SourceError`.
    truth: a file in which to save the truth as JSON.
    progress: is called now and then with the share that is done, from 0 to 1.
    force: replace any file. Otherwise `path` replaces only a simulated replay, and `truth` only a
        JSON file. No file appears or changes unless all is written.

    The truth is what a reader should find, worked out from the match's script. Its keys are:

    simulated: always true.
    match: `match_id`, `seed`, `minutes`, `duration_s`, `last_s` (where the replay stops), `winner`,
        `coach_row` and `pause`; and the score, the teams, the league and `end_time`, named as in
        a result's `match`.
    tables: the rows of `players` and of the built-in reducers' tables, by name. Columns that only
        a reader has, such as the ledger's `time_s`, are left out, and so are the tables `notices`
        and `teamfight_players`.
    lane_pos: OpenDota's `{x: {y: samples}}` for each slot.
    deaths, teleports, illusions: those of the whole match, with reincarnations and cancelled
        teleports.
    """
    _check(minutes, path, truth, template)
    target = Target(path, FileKind.SAMPLE, force)
    with _truth_file(truth, force) as save, _scratch_for(target) as out:
        script = MatchScript(minutes, seed, is_heavy=template is not None)
        save(facts := truth_of(_play(script, out, template, progress)))
    return facts


def write_season(
    folder: str | Path,
    matches: int,
    minutes: int = SEASON_MINUTES,
    seed: int = 0,
    template: str | Path | None = None,
    truth: str | Path | None = None,
    progress: Callable[[float], None] = lambda share_done: None,
    force: bool = False,
) -> list[Path]:
    """Simulate a season of 1 to 1,000 matches on all cores, and return their paths.

    Tin Herons, Night Ferry and Café Comets play one another in turn, and change sides after each
    round. Each keeps its players, their heroes, its first bans, its places for wards and its
    strength, so that there is something to scout.

    The matches have the seeds from `seed` on, and lie in `folder` as `simulated-MATCH_ID.dem`.
    Each file appears as soon as it is whole, so an interrupted run keeps those. `truth` saves a
    list, with a truth for each match. Lanes need 10 `minutes`, and positions 1 to 5 need 12. The
    other arguments are as for `write_sample`.
    """
    from gem_stream.many.workers import InThisThread, choose_workers, dispatch

    if not 1 <= matches <= MAX_MATCHES:
        raise UsageError(f"a simulated season has 1 to {MAX_MATCHES:,} matches, not {matches}")
    scripts = [MatchScript(minutes, seed + n, bool(template), True) for n in range(matches)]
    paths = [target_folder(folder) / f"simulated-{script.match_id}.dem" for script in scripts]
    _check(minutes, *paths, truth, template)
    targets = {s: Target(p, FileKind.SAMPLE, force) for s, p in zip(scripts, paths, strict=True)}
    workers = choose_workers(None, None, InThisThread() if matches == 1 else None)
    truths: dict[MatchScript, msgspec.Raw] = {}
    with _truth_file(truth, force) as save, workers(matches) as pool:
        work = partial(_in_memory, template=template, has_truth=truth is not None)
        with closing(dispatch(pool.executor, work, scripts, pool.window)) as answers:
            for script, answer in answers:
                if isinstance(answer, BaseException):
                    raise answer
                with targets[script].open() as file:
                    file.write(answer[0])
                truths[script] = msgspec.Raw(answer[1])
                progress(len(truths) / matches)
        save([truths[script] for script in scripts])
    return paths


def _check(minutes: int, *files: str | Path | None) -> None:
    if not 1 <= minutes <= MAX_MINUTES:
        raise UsageError(f"a simulated match lasts 1 to {MAX_MINUTES} minutes, not {minutes}")
    named = Counter(os.path.realpath(expand_home(each)) for each in files if each)
    if twice := next((each for each in named if named[each] > 1), None):
        raise UsageError(f"{twice} is named twice: the output, truth and template must differ")


def _play(
    script: MatchScript,
    out: BinaryIO,
    template: str | Path | None,
    progress: Callable[[float], None] = lambda share_done: None,
) -> list[Topic]:
    """Plan the match and write it to `out`. Returns the topics, which can state its truth."""
    topics = plan(script)
    if template is None:
        stage = Stage(script, Background(out, full_schema()))
    else:
        stage = Stage(script, _real_background(out, expand_home(template), script))
    for topic in topics:
        topic.write(stage)
    stage.play(progress)
    return topics


def _in_memory(
    script: MatchScript, template: str | Path | None, has_truth: bool
) -> tuple[bytes, bytes]:
    """The replay, and its truth as JSON. A worker writes no file, as it may be stopped at once."""
    topics = _play(script, out := io.BytesIO(), template)
    return out.getvalue(), msgspec.json.encode(truth_of(topics) if has_truth else None)


@contextmanager
def _truth_file(path: str | Path | None, force: bool) -> Iterator[Callable[[object], object]]:
    """Gives the function that saves a truth there."""
    if path is None:
        yield lambda truth: None
        return
    with _scratch_for(Target(path, FileKind.JSON, force)) as out:
        yield lambda truth: out.write(msgspec.json.encode(truth))


def _real_background(out: BinaryIO, template: Path, script: MatchScript) -> Background:
    # Only a template needs the decoder, and with it Numba.
    from gem_stream.simulator.template import Template
    from gem_stream.simulator.template_background import TemplateBackground

    return TemplateBackground(out, Template(template), script)


@contextmanager
def _scratch_for(target: Target) -> Iterator[BinaryIO]:
    """Gives a nameless file, which even a killed process does not leave, and then copies it."""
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
