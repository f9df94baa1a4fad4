"""Runs reducers over a source in one pass."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.events.batch import Batch
from gem_stream.game_time import Time
from gem_stream.stream import stream
from gem_stream.stream.span import Span

__all__ = ["Analysis", "analyze"]


def analyze(
    source: stream.Source,
    reducers: Iterable[Foldable[Any]] | Run,
    until: Time | None = None,
    on_batch: Callable[[Batch], object] | None = None,
) -> Analysis:
    """Fold the reducers over the source, or go on with a run.

    until: the game time to stop at, in seconds or as "6:00". A step at that very time is folded.
    on_batch: called after each batch, for progress.
    """
    run = reducers if isinstance(reducers, Run) else Run(reducers)
    opened = stream.open(source)
    span = Span(opened.origin, until=until)
    with closing(opened.records(run.demand)) as records:
        for record in span.stop(records):
            run.take(record)
            if on_batch and isinstance(record, Batch):
                on_batch(record)
    return run.analysis()
