"""What runs on a worker. It reads one input and writes nothing: the tables go back as bytes."""

import contextlib
import os
import traceback
from pathlib import Path
from typing import NamedTuple

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.analyze import run_over
from gem_stream.engine.code import our_code
from gem_stream.errors import GemStreamError, ReducerError, UsageError
from gem_stream.many.contents import OUTCOMES, Maker, Reading, stamp_of
from gem_stream.many.copies import MATCHES, Copy, analyze_copy, matches_table
from gem_stream.many.parquet import to_parquet
from gem_stream.many.recipe import Recipe, makers_by_table
from gem_stream.tables.table import Table

_WARM_UP_S = 5  # of game time: by then the decoder and the reducers have run their kernels


class Task(NamedTuple):
    path: str
    stamp: str  # taken by the caller, as another machine may round a file's time
    recipe: Recipe
    caller_pid: int

    @classmethod
    def of(cls, path: Path, recipe: Recipe) -> "Task":
        return cls(str(path), stamp_of(path), recipe, os.getpid())


class MatchFiles(NamedTuple):
    copy: Copy
    reading: Reading
    tables: dict[str, bytes]  # each a Parquet file
    makers: dict[str, Maker]  # of all but the common tables


def read_input(task: Task) -> MatchFiles | str:
    """The tables of one input, or why there are none."""
    _keep_to_one_core(task)
    if task.recipe.code != our_code():  # its rows would be recorded as those of the caller's code
        return "its worker has another version of gem-stream. Install the same one everywhere."
    try:
        analysis, copy = analyze_copy(task.path, task.recipe.reducers())
        keys = copy.identity.match_id, copy.identity.key
        kept = _tables(analysis, task.recipe.only)
        tables = {name: to_parquet(table, *keys) for name, table in kept.items()}
    except Exception as error:  # as text, since not every exception survives the way back
        return describe(error)
    reading = Reading.of(os.fsencode(task.path), task.stamp, copy, analysis)
    makers = makers_by_table(analysis, task.recipe.makers)
    return MatchFiles(copy, reading, tables, {n: makers[n] for n in tables if n in makers})


def compile_kernels(task: Task) -> bool:
    """Read the start of an input, so that one worker compiles and the rest find its cache."""
    _keep_to_one_core(task)
    with contextlib.suppress(Exception):  # `read_input` will meet it again, and report it
        run_over(task.path, task.recipe.reducers(), until=_WARM_UP_S)
        return True
    return False


def import_reducers(task: Task) -> None:
    """Start a worker, and let it do its imports while another compiles."""
    task.recipe.reducers()


def describe(error: BaseException) -> str:
    if not isinstance(error, GemStreamError):
        return f"{type(error).__name__}: {error}"
    cause = error.__cause__ if isinstance(error, ReducerError) else None
    if cause and (frames := traceback.extract_tb(cause.__traceback__)):
        own = [frame for frame in frames if frame.filename == frames[0].filename][-1]
        return f"{error} ({Path(own.filename).name}, line {own.lineno})"
    return str(error)


def _keep_to_one_core(task: Task) -> None:
    """The other cores have workers of their own. The caller's process is left as it is."""
    if os.getpid() != task.caller_pid:
        os.environ["GEM_STREAM_THREADS"] = "1"


def _tables(analysis: Analysis, only: frozenset[str] | None) -> dict[str, Table]:
    tables = {n: t for n, t in analysis.tables().items() if only is None or n.lower() in only}
    for name in tables:
        if name.casefold() in (MATCHES, OUTCOMES):
            raise UsageError(f"a batch writes the table {name} itself: give yours another name")
    return {MATCHES: matches_table(analysis.match), **tables}
