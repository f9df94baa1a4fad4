"""Cuts a stream's batches where one record of a log must end and the next begin."""

from collections.abc import Iterator

import numpy as np

from gem_stream.events.batch import Batch, can_follow
from gem_stream.events.kinds import count_rows, count_rows_before
from gem_stream.limits import MAX_LOG_STEPS, MIB
from gem_stream.wire.ids import TICKS_PER_SECOND

# A reader pays for each record, and one that seeks or stops pays for all of its first and last.
_RECORD_TICKS = 2 * 60 * TICKS_PER_SECOND
_RECORD_ROWS = 3 << 19  # unless one step has more. Each takes a writer and a reader some 30 bytes.
_RECORD_TEXT_BYTES = 8 * MIB  # of entities' texts, and as much again of messages


class Gatherer:
    def __init__(self) -> None:
        self.end_record()

    @property
    def has_begun(self) -> bool:
        return self._last is not None

    def end_record(self) -> None:
        self._last: Batch | None = None
        self._first_tick = self._steps = self._rows = self._text_bytes = self._message_bytes = 0

    def add(self, batch: Batch) -> Iterator[tuple[bool, Batch]]:
        """Gives the batch in pieces, as pairs of whether a piece starts a record, and the piece."""
        has_room = self._text_bytes + len(batch.writes.text) <= _RECORD_TEXT_BYTES
        if self._last and not (has_room and can_follow(self._last, batch)):
            self.end_record()
        while (count := self._count_fitting(batch)) < len(batch):
            if count:
                yield self._take(batch.cut(0, count))
                batch = batch.cut(count, len(batch))
            self.end_record()
        yield self._take(batch)

    def _take(self, batch: Batch) -> tuple[bool, Batch]:
        if is_first := self._last is None:
            self._first_tick = batch.steps.net_tick[0]
        self._last = batch
        self._steps += len(batch)
        self._rows += count_rows(batch)
        self._text_bytes += len(batch.writes.text)
        self._message_bytes += len(batch.messages.data)
        return is_first, batch

    def _count_fitting(self, batch: Batch) -> int:
        ticks, steps = batch.steps.net_tick, np.arange(1, len(batch) + 1, dtype=np.int32)
        first_tick = self._first_tick if self._last else ticks[0]
        fits = (abs(ticks - first_tick) < _RECORD_TICKS) & (steps <= MAX_LOG_STEPS - self._steps)
        if self._rows + count_rows(batch) > _RECORD_ROWS:
            fits &= self._rows + count_rows_before(batch, steps) <= _RECORD_ROWS
        if self._message_bytes + len(batch.messages.data) > _RECORD_TEXT_BYTES:
            sizes = batch.messages.first_byte[batch.messages.step.searchsorted(steps)]
            fits &= self._message_bytes + sizes <= _RECORD_TEXT_BYTES
        fits[0] |= self._last is None
        return len(batch) if fits.all() else int(fits.argmin())
