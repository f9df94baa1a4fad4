"""A stretch of a match, between two game times or up to a tick."""

from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End
from gem_stream.events.match import CLOCK_ERROR_S
from gem_stream.game_time import Time, format_time, parse_time
from gem_stream.stream.opening import Origin


class Span:
    """Trims one reading of a source to a stretch of the match, with both ends included."""

    def __init__(
        self,
        origin: Origin,
        start: Time | None = None,
        until: Time | None = None,
        until_tick: int | None = None,
    ) -> None:
        self.start_s = None if start is None else parse_time(start)
        self.until_s = None if until is None else parse_time(until)
        self.until_tick = until_tick
        times = [time_s for time_s in (self.start_s, self.until_s) if time_s is not None]
        if times != sorted(times):
            first, last = map(format_time, times)
            raise UsageError(f"the start, {first}, is after the end, {last}")
        self.horn_s = _find_horn(origin) if times and times[0] < 0 else None
        self.has_started = start is None
        self.has_stopped = False  # at the span's end, and so before the source's

    def stop(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records up to the end of the span. No more are read."""
        for record in records:
            if isinstance(record, Batch):
                self.horn_s = self.horn_s or record.facts.horn_s
                if len(late := self._late_steps(record)):
                    self.has_stopped = True
                    if late[0]:
                        yield record.cut(0, int(late[0]))
                    yield End() if late[0] else self._end_before(record)
                    return
            yield record

    def trim(self, batch: Batch) -> Batch | None:
        """What is left of one of those batches, without the steps before the span's start."""
        if self.has_started:
            return batch
        if self.horn_s is None or self.start_s is None:
            return None
        inside = np.flatnonzero(batch.steps.raw_s - self.horn_s >= self.start_s - CLOCK_ERROR_S)
        self.has_started = len(inside) > 0
        return batch.cut(int(inside[0]), len(batch)) if self.has_started else None

    def _late_steps(self, batch: Batch) -> NDArray[np.intp]:
        if self.until_tick is not None:
            return np.flatnonzero(batch.steps.tick > self.until_tick)
        if self.until_s is None or self.horn_s is None:
            return np.empty(0, np.intp)
        return np.flatnonzero(batch.steps.raw_s - self.horn_s > self.until_s + CLOCK_ERROR_S)

    def _end_before(self, batch: Batch) -> End:
        """The end of a reading that stops before this batch. It has a problem if in a gap."""
        gap = batch.gap
        if gap is None:
            return End()
        times = gap.from_raw_s, self.horn_s, self.until_s
        match times:
            case float(last_known_s), float(horn_s), float(until_s):
                if last_known_s - horn_s >= until_s - CLOCK_ERROR_S:
                    return End()
        return End(f"the time to stop at is lost in a gap before tick {gap.tick}: {gap.cause}")


def _find_horn(origin: Origin) -> float:
    """The raw time of 0:00. It reads the source up to there, so the source must allow two reads."""
    if not origin.is_rereadable:
        raise UsageError(
            f"a time before the horn needs a source that can be read twice, and {origin.name} "
            "cannot be. Record it to a log first."
        )
    why = ""
    with closing(origin.read(Demand([]))) as records:
        for record in records:
            if isinstance(record, Batch) and record.facts.horn_s is not None:
                return record.facts.horn_s
            if isinstance(record, End) and record.problem:
                why = f": {record.problem}"
    raise UsageError(f"{origin.name} ends before the horn, so it has no game time{why}")
