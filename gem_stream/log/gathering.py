"""Cuts and joins a stream's batches into those that a log stores, one a record."""

from collections.abc import Iterator

import msgspec
import numpy as np

from gem_stream.events.batch import Batch
from gem_stream.events.columns import Steps, freeze
from gem_stream.events.combat import Details, build_combat
from gem_stream.events.world import join_entities
from gem_stream.limits import MAX_LOG_STEPS, MIB
from gem_stream.log.batches import count_rows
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
        """Whether one batch can say all that this one and those held do."""
        last = self._held[-1]
        tables = (last.combat_names, batch.combat_names), (last.entity_names, batch.entity_names)
        return (
            not batch.notices
            and batch.facts == last.facts
            and self._text_bytes + len(batch.writes.text) <= _RECORD_TEXT_BYTES
            and all(new is old or new[: len(old)] == old for old, new in tables)
        )

    def _count_fitting(self, batch: Batch) -> int:
        ticks, steps = batch.steps.net_tick, np.arange(1, len(batch) + 1, dtype=np.int32)
        first_tick = (self._held[0] if self._held else batch).steps.net_tick[0]
        fits = (abs(ticks - first_tick) < RECORD_TICKS) & (steps <= MAX_LOG_STEPS - self._steps)
        if self._rows + count_rows(batch) > _RECORD_ROWS:
            events = np.searchsorted(batch.entities.step, steps)
            entries = np.searchsorted(batch.combat.step, steps)
            values = batch.entities.first_write[events] + batch.combat.details.first[entries]
            fits &= self._rows + events + entries + values <= _RECORD_ROWS
        fits[0] |= not self._held
        return len(batch) if fits.all() else int(fits.argmin())


def join(batches: list[Batch]) -> Batch:
    """What a Gatherer gave, as one batch."""
    first, last = batches[0], batches[-1]
    if first is last:
        return first
    by_column = zip(*(batch.steps for batch in batches), strict=True)
    steps = Steps._make(freeze(np.concatenate(parts)) for parts in by_column)
    logs = [batch.combat for batch in batches]
    starts = np.cumsum([0, *map(len, batches[:-1])])
    shifts = np.repeat(starts, [len(log.step) for log in logs])
    step = (np.concatenate([log.step for log in logs]) + shifts).astype(np.int32)
    sizes = [np.diff(log.details.first) for log in logs if len(log.step)]
    details = Details(
        np.concatenate([[0], *sizes]).cumsum().astype(np.int32),
        np.concatenate([log.details.number for log in logs]),
        np.concatenate([log.details.value for log in logs]),
    )
    entities, writes = join_entities(batches)
    combat = build_combat(step, details, len(last.combat_names))
    return msgspec.structs.replace(
        last, steps=steps, entities=entities, writes=writes, combat=combat, notices=first.notices
    )
