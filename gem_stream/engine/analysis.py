"""Runs reducers over a source in one pass."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

import numpy as np

from gem_stream.engine.outcome import Analysis
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.bounds import End
from gem_stream.events.match import CLOCK_ERROR_S
from gem_stream.stream import stream
from gem_stream.stream.horn import find_horn

__all__ = ["Analysis", "analyze"]


def analyze(
    source: stream.Source,
    reducers: Iterable[Foldable[Any]] | Run,
    until: float | None = None,
    on_batch: Callable[[Batch], object] | None = None,
) -> Analysis:
    """Fold the reducers over the source, or go on with a run.

    until: the game time in seconds at which to stop. A step at that very time is folded.
    on_batch: called after each batch, for progress.
    """
    if until is not None and (not isinstance(until, int | float) or math.isnan(until)):
        raise UsageError(f"until is a game time in seconds, not {until!r}")
    run = reducers if isinstance(reducers, Run) else Run(reducers)
    opened = stream.open(source)
    horn_s = find_horn(opened.origin) if until is not None and until < 0 else None
    with closing(opened.records(run.demand)) as records:
        for record in records if until is None else _until(records, until, horn_s):
            run.take(record)
            if on_batch and isinstance(record, Batch):
                on_batch(record)
    return run.analysis()


def _until(records: Iterable[Record], time_s: float, horn_s: float | None) -> Iterator[Record]:
    for record in records:
        if isinstance(record, Batch) and (horn_s := horn_s or record.facts.horn_s):
            late = np.flatnonzero(record.steps.raw_s - horn_s > time_s + CLOCK_ERROR_S)
            if len(late):
                if late[0]:
                    yield record.cut(0, int(late[0]))
                yield _end_before(record, late[0] == 0, horn_s + time_s)
                return
        yield record


def _end_before(batch: Batch, is_first_step: bool, raw_s: float) -> End:
    """Stopping loses nothing, unless the time to stop at lies inside a gap."""
    gap = batch.gap
    if is_first_step and gap and (gap.from_raw_s is None or gap.from_raw_s < raw_s):
        return End(f"the time to stop at is lost in a gap before tick {gap.tick}: {gap.cause}")
    return End()
