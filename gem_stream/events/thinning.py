"""Drops most writes that later ones overwrite, in one quick pass before the state is squashed.

An era is a stretch of one entity's writes that change no array's length and no pointer. Within
one, a later write to a field replaces the earlier.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from gem_stream.events.schema import FieldKind
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES
from gem_stream.wire.record_arrays import RecordArray

_SLOTS = 1 << 14
_NO_ERA = 0
_KEPT = np.dtype([("element", "i8"), ("era_and_field", "i8"), ("row", "i8")], align=True)


class _Cache(NamedTuple):
    era_of_index: NDArray[np.int32]
    kept: RecordArray  # by hash, the latest writes that were kept: a collision only keeps one more


@kernel
def _thin_writes(
    writes: Writes, start: int, stop: int, index: int, cache: _Cache, out: WriteBuffer, row: int
) -> int:
    """Returns the next row. An era's number is one more than a row in it, so each is new."""
    era = np.int64(cache.era_of_index[index])
    for write in range(start, stop):
        field, element = np.int64(writes.field[write]), writes.element[write]
        kept = cache.kept[(index * 97 + field + element * 1031) & _SLOTS - 1]
        if kept.era_and_field == era << 16 | field and kept.element == element and era != _NO_ERA:
            out.value[kept.row] = writes.value[write]
            continue
        out.field[row], out.element[row], out.value[row] = field, element, writes.value[write]
        if writes.kind_of_field[field] >= FieldKind.LENGTH:
            era = np.int64(_NO_ERA)
        else:
            era = era or np.int64(row + 1)
            kept.era_and_field, kept.element, kept.row = era << 16 | field, element, row
        row += 1
    cache.era_of_index[index] = era
    return row


@kernel
def _thin(
    entities: Entities, writes: Writes, cache: _Cache, kept: Entities, out: WriteBuffer
) -> int:
    count = written = 0
    for event in range(len(entities.step)):
        index, before = entities.index[event], written
        is_update = entities.change[event] == Change.UPDATED
        goes_on = is_update and cache.era_of_index[index] != _NO_ERA
        if not is_update:
            cache.era_of_index[index] = _NO_ERA
        start, stop = entities.first_write[event], entities.first_write[event + 1]
        written = _thin_writes(writes, start, stop, entities.index[event], cache, out, written)
        if written > before or not goes_on:
            copy_event(entities, event, kept, count, written)
            count += 1
    return count


def thin(entities: Entities, writes: Writes) -> tuple[Entities, Writes]:
    """Only the state after the last event stays true."""
    cache = _Cache(np.zeros(MAX_ENTITIES, np.int32), np.zeros(_SLOTS, _KEPT))
    kept, out = entity_buffer(len(entities.step)), write_buffer(len(writes.field))
    count = _thin(entities, writes, cache, kept, out)
    written = int(kept.first_write[count])
    return freeze_entities(kept, count), freeze_writes(
        out, written, writes.text, writes.kind_of_field
    )
