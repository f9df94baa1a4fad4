"""Runs reducers over a source in one pass."""

import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from typing import Any, TypeVar, overload

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import ResultWarning
from gem_stream.events.batch import Batch, Record
from gem_stream.events.lacks import LackKind
from gem_stream.game_time import Time
from gem_stream.stream import stream
from gem_stream.stream.span import Span
from gem_stream.stream.stream import Source

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")


def analyze(
    source: Source,
    reducers: Iterable[Foldable[Any] | str] | Run,
    until: Time | None = None,
    on_batch: Callable[[Batch], object] | None = None,
) -> Analysis:
    """Run reducers over a source in one pass, and give a `gs.Analysis` of all that they found.

    source, until: as in `gs.fold`.
    reducers: a list of reducers or their names, or a `gs.Run` to go on with.
    on_batch: is called with each batch once it is folded, as for a progress bar.

    Every warning is in the analysis' `warnings`. A partial result also gives a `gs.ResultWarning`,
    and so do events that a log did not record.
    """
    analysis = run_over(source, reducers, until, on_batch)
    _warn(analysis)
    return analysis


def run_over(
    source: Source,
    reducers: Iterable[Foldable[Any] | str] | Run,
    until: Time | None = None,
    on_batch: Callable[[Batch], object] | None = None,
) -> Analysis:
    """`analyze`, for a front end that shows the warnings itself."""
    run = reducers if isinstance(reducers, Run) else Run(reducers)
    with closing(_records(source, run, until)) as records:
        for record in records:
            run.take(record)
            if on_batch and isinstance(record, Batch):
                on_batch(record)
    return run.analysis()


def _records(source: Source, run: Run, until: Time | None) -> Generator[Record, None, None]:
    opened = stream.open(source)
    span = Span(opened.origin, until=until)
    with closing(opened.records(run.demand)) as records:
        yield from span.stop(records)


def _warn(analysis: Analysis, more: Sequence[str] = ()) -> None:
    """Gives a ResultWarning for a partial result, and for a lack that recording again mends."""
    losses = analysis.match.losses
    texts = [f"the result is partial: {'; '.join(losses)}"] if losses else []
    lacks = (lack for own in analysis.lacks for lack in own if lack.kind is LackKind.UNRECORDED)
    for text in dict.fromkeys([*texts, *(lack.cause for lack in lacks), *more]):
        warnings.warn(text, ResultWarning, stacklevel=3)


@overload
def fold(source: Source, a: Foldable[A], /, *, until: Time | None = None) -> tuple[A]: ...
@overload
def fold(
    source: Source, a: Foldable[A], b: Foldable[B], /, *, until: Time | None = None
) -> tuple[A, B]: ...
@overload
def fold(
    source: Source, a: Foldable[A], b: Foldable[B], c: Foldable[C], /, *, until: Time | None = None
) -> tuple[A, B, C]: ...
@overload
def fold(
    source: Source,
    a: Foldable[A],
    b: Foldable[B],
    c: Foldable[C],
    d: Foldable[D],
    /,
    *,
    until: Time | None = None,
) -> tuple[A, B, C, D]: ...
@overload
def fold(
    source: Source, /, *reducers: Foldable[Any] | str, until: Time | None = None
) -> tuple[Any, ...]: ...


def fold(
    source: Source, /, *reducers: Foldable[Any] | str, until: Time | None = None
) -> tuple[Any, ...]:
    """Run reducers over a source in one pass, and give each one's result, in their order.

        kills, mine = gs.fold("match.dem", "kills", Mine(), until="10:00")

    source: the path of a replay or an event log, a broadcast's URL, "gsi:" for the game's client,
        "-" for standard input, or a `gs.Stream`.
    reducers: instances, or names as `gs.load_reducer` takes them. "all" stands for most of the
        built-in ones.
    until: the game time to stop at, in seconds or as "6:00". A step at that very time is folded,
        and the result counts as complete. A time before the horn needs a source that can be read
        twice.

    A source that is cut short or damaged, or has a gap, gives the results so far and a
    `gs.ResultWarning`. A `gs.Result` has its other warnings in `warnings`. Any other result, such
    as a `gs.Table`, cannot carry them, so each of its warnings is a `gs.ResultWarning` too.

    An exception in a reducer becomes a `gs.ReducerError` that names the reducer and the tick. Its
    `__cause__` has the reducer's own traceback.
    """
    run = Run(reducers)
    if until is None:
        run.skip_to_windows()  # only results are returned, so the rest of the match is of no use
    with closing(_records(source, run, until)) as records:
        for record in records:
            run.take(record)
            if run.has_closed_all_windows:
                break
    analysis = run.analysis()
    _warn(analysis, analysis.uncarried)
    return analysis.results
