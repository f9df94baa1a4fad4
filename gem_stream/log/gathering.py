"""Cuts and groups a stream's batches, so that each group can be joined into one frame."""

from collections.abc import Iterator

import numpy as np

from gem_stream.events.batch import Batch, can_follow
from gem_stream.events.kinds import count_rows, count_rows_before
from gem_stream.limits import MAX_LOG_STEPS, MIB
from gem_stream.wire.ids import TICKS_PER_SECOND

RECORD_TICKS = 60 * TICKS_PER_SECOND
_RECORD_ROWS = 1 << 18  # unless one step has more
_RECORD_TEXT_BYTES = 8 * MIB


class Gatherer:
    def __init__(self) -> None:
        self._held: list[Batch] = []
        self._steps = self._rows = self._text_bytes = 0

    def add(self, batch: Batch) -> Iterator[list[Batch]]:
        """Gives the batches of each record that is now full."""
        if self._held and not self._goes_on(batch):
            yield self.take()
        while (count := self._count_fitting(batch)) < len(batch):
            if count:
                self._hold(batch.cut(0, count))
                batch = batch.cut(count, len(batch))
            yield self.take()
        self._hold(batch)

    def take(self) -> list[Batch]:
        held, self._held = self._held, []
        self._steps = self._rows = self._text_bytes = 0
        return held

    def _hold(self, batch: Batch) -> None:
        self._held.append(batch)
        self._steps += len(batch)
        self._rows += count_rows(batch)
        self._text_bytes += len(batch.writes.text)

    def _goes_on(self, batch: Batch) -> bool:
        has_room = self._text_bytes + len(batch.writes.text) <= _RECORD_TEXT_BYTES
        return has_room and can_follow(self._held[-1], batch)

    def _count_fitting(self, batch: Batch) -> int:
        ticks, steps = batch.steps.net_tick, np.arange(1, len(batch) + 1, dtype=np.int32)
        first_tick = (self._held[0] if self._held else batch).steps.net_tick[0]
        fits = (abs(ticks - first_tick) < RECORD_TICKS) & (steps <= MAX_LOG_STEPS - self._steps)
        if self._rows + count_rows(batch) > _RECORD_ROWS:
            fits &= self._rows + count_rows_before(batch, steps) <= _RECORD_ROWS
        fits[0] |= not self._held
        return len(batch) if fits.all() else int(fits.argmin())
