"""Drops most of the writes that later ones make moot, for a World that only makes snapshots.

One pass in order is far cheaper than the World's own sorting and squashing of the same writes.
"""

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
    entity_buffer,
    freeze_entities,
    freeze_writes,
    write_buffer,
)
from gem_stream.events.combat import NO_COMBAT
from gem_stream.events.narrow import copy_event
from gem_stream.events.schema import FieldKind
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES

_SLOTS = 1 << 15


class _Memory(NamedTuple):
    """An era is a stretch in which one entity keeps its shape. It is named by its first event."""

    era_of_index: NDArray[np.int32]  # 0 if the next event must start one
    era_of_slot: NDArray[np.int32]  # a cache of kept writes: a collision only keeps one more
    row_of_slot: NDArray[np.int32]


@kernel
def _thin(
    entities: Entities, writes: Writes, memory: _Memory, kept: Entities, out: WriteBuffer
) -> int:
    count = written = 0
    for event in range(len(entities.step)):
        index, before = entities.index[event], written
        is_update = entities.change[event] == Change.UPDATED
        goes_on = is_update and memory.era_of_index[index] != 0
        era, keeps_shape = memory.era_of_index[index] if goes_on else event + 1, is_update
        for write in range(entities.first_write[event], entities.first_write[event + 1]):
            field, element = writes.field[write], writes.element[write]
            keeps_shape &= writes.kind_of_field[field] < FieldKind.LENGTH
            slot = (index * 97 + field + element * 1031) & _SLOTS - 1
            row = memory.row_of_slot[slot]
            is_again = keeps_shape and memory.era_of_slot[slot] == era
            if not (is_again and out.field[row] == field and out.element[row] == element):
                row, written = written, written + 1
                memory.era_of_slot[slot], memory.row_of_slot[slot] = era, row
                out.field[row], out.element[row] = field, element
            out.value[row] = writes.value[write]
        memory.era_of_index[index] = era if keeps_shape else 0
        if written > before or not goes_on:
            copy_event(entities, event, kept, count, written)
            count += 1
    return count


def thin(batch: Batch) -> Batch:
    """It leaves the same state after its last step, but its events are no longer true."""
    entities, writes = batch.entities, batch.writes
    memory = _Memory(np.zeros(MAX_ENTITIES, np.int32), *np.zeros((2, _SLOTS), np.int32))
    kept, out = entity_buffer(len(entities.step)), write_buffer(len(writes.field))
    count = _thin(entities, writes, memory, kept, out)
    return msgspec.structs.replace(
        batch,
        entities=freeze_entities(kept, count),
        writes=freeze_writes(out, int(kept.first_write[count]), writes.text, writes.kind_of_field),
        combat=NO_COMBAT,
    )
