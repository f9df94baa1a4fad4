"""Follows the world as a log is written, to add the keyframes that seeking needs."""

from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import (
    Change,
    Entities,
    WriteBuffer,
    Writes,
    copy_event,
    entity_buffer,
    freeze_entities,
    freeze_writes,
    write_buffer,
)
from gem_stream.events.kinds import KINDS, merge
from gem_stream.events.schema import FieldKind
from gem_stream.events.world import World
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES
from gem_stream.wire.ids import TICKS_PER_SECOND

_SNAPSHOT_TICKS = 3 * 60 * TICKS_PER_SECOND
_SLOTS = 1 << 15


class Snapshots:
    def __init__(self) -> None:
        self._world = World()
        self._ticks_since = 0  # the server's, since the last place where a reader can start
        self._last_tick: int | None = None

    def apply(self, batch: Batch) -> None:
        """Give it each batch of the log, snapshots too."""
        first, last = batch.steps.net_tick[[0, -1]].tolist()
        if batch.is_keyframe or self._last_tick is None:
            self._ticks_since, self._last_tick = 0, first
        self._ticks_since += max(last - self._last_tick, 0)
        self._last_tick = last
        self._world.apply(thin(batch))

    def take_before(self, batch: Batch) -> Batch | None:
        """The snapshot to store before this batch, if one is due. So none ends a log unused."""
        if self._ticks_since < _SNAPSHOT_TICKS or batch.is_keyframe:
            return None
        self._ticks_since = 0
        return self._world.keyframe()


class _KeptWrites(NamedTuple):
    """An era is a run of updates of one entity that change no array's length and no pointer.

    Within one, a later write to a field replaces the earlier. Its first event gives its number.
    """

    era_of_index: NDArray[np.int32]  # 0 if the next event must start one
    era_of_slot: NDArray[np.int32]  # a cache of kept writes: a collision only keeps one more
    row_of_slot: NDArray[np.int32]


@kernel
def _thin(
    entities: Entities, writes: Writes, cache: _KeptWrites, kept: Entities, out: WriteBuffer
) -> int:
    count = written = 0
    for event in range(len(entities.step)):
        index, before = entities.index[event], written
        is_update = entities.change[event] == Change.UPDATED
        goes_on = is_update and cache.era_of_index[index] != 0
        era, keeps_shape = cache.era_of_index[index] if goes_on else event + 1, is_update
        for write in range(entities.first_write[event], entities.first_write[event + 1]):
            field, element = writes.field[write], writes.element[write]
            keeps_shape &= writes.kind_of_field[field] < FieldKind.LENGTH
            slot = (index * 97 + field + element * 1031) & _SLOTS - 1
            row = cache.row_of_slot[slot]
            is_again = keeps_shape and cache.era_of_slot[slot] == era
            if not (is_again and out.field[row] == field and out.element[row] == element):
                row, written = written, written + 1
                cache.era_of_slot[slot], cache.row_of_slot[slot] = era, row
                out.field[row], out.element[row] = field, element
            out.value[row] = writes.value[write]
        cache.era_of_index[index] = era if keeps_shape else 0
        if written > before or not goes_on:
            copy_event(entities, event, kept, count, written)
            count += 1
    return count


def thin(batch: Batch) -> Batch:
    """Drop most writes that later ones overwrite. Only the state after the last step stays true.

    This one pass makes the World's sorting and squashing three times cheaper.
    """
    entities, writes = batch.entities, batch.writes
    cache = _KeptWrites(np.zeros(MAX_ENTITIES, np.int32), *np.zeros((2, _SLOTS), np.int32))
    kept, out = entity_buffer(len(entities.step)), write_buffer(len(writes.field))
    count = _thin(entities, writes, cache, kept, out)
    return msgspec.structs.replace(
        batch,
        entities=freeze_entities(kept, count),
        writes=freeze_writes(out, int(kept.first_write[count]), writes.text, writes.kind_of_field),
        **merge(kind.empty(batch.schema) for kind in KINDS if not kind.HAS_STATE),
    )
