"""Gathers entity events for `squash.py`, without most of the writes that later ones replace.

An era is a stretch of one entity's updates that change no array's length and no pointer. Within
one, a number that is written again takes the row of the earlier one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import (
    SPAN_BITS,
    Change,
    Entities,
    WriteBuffer,
    Writes,
    copy_event,
    entity_buffer,
    freeze_entities,
    freeze_writes,
    hand_over,
    write_buffer,
)
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.events.squash import is_text
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES

_SLOTS = 1 << 19
_SPREAD = 0x2545F491  # any odd number with mixed bits
_NO_CELL = -1


class _Kept(NamedTuple):
    entities: Entities
    writes: WriteBuffer
    cell: NDArray[np.int32]  # by row: its entity's index and its field, if it may be written again
    era_start: NDArray[np.int32]  # by entity index: a row
    latest: NDArray[np.int32]  # by hash: a row. A collision only keeps one more


class Thinner:
    """Gathers entity events so that only the state after the last stays true, and no step."""

    def __init__(self, room: int) -> None:
        self.room = room
        by_row = entity_buffer(room), write_buffer(room), np.empty(room, np.int32)
        self._kept = _Kept(*by_row, np.empty(MAX_ENTITIES, np.int32), np.empty(_SLOTS, np.int32))
        self.clear()

    def clear(self) -> None:
        self._events, self._text = 0, bytearray()
        self._kept.era_start[:] = self._kept.latest[:] = 0
        self._kept.cell[0] = _NO_CELL

    def has_room(self, entities: Entities, writes: Writes) -> bool:
        rows = self._kept.entities.first_write[self._events]
        used = max(self._events, rows, len(self._text) // 8)
        return bool(used + size_of(entities, writes) <= self.room)

    def add(self, entities: Entities, writes: Writes) -> None:
        assert self.has_room(entities, writes)
        self._events = _add(entities, writes, len(self._text), self._kept, self._events)
        self._text += writes.text.data

    def view(self, schema: Schema) -> tuple[Entities, Writes]:
        """The gathered events and writes, which are valid only until the next change."""
        entities = freeze_entities(self._kept.entities, self._events, hand_over)
        rows, text = entities.first_write[-1], np.frombuffer(bytes(self._text), np.uint8)
        return entities, freeze_writes(self._kept.writes, rows, text, schema.kinds, hand_over)


def size_of(entities: Entities, writes: Writes) -> int:
    """The most room that these events can take. A row stands for eight bytes of text."""
    return max(len(entities.step), len(writes.field), len(writes.text) // 8 + 1)


@kernel
def _add(entities: Entities, writes: Writes, text_offset: int, kept: _Kept, count: int) -> int:
    out, row = kept.writes, np.int64(kept.entities.first_write[count])
    for event in range(len(entities.step)):
        index, first_row = np.int64(entities.index[event]), row
        start, stop = entities.first_write[event], entities.first_write[event + 1]
        is_update = entities.change[event] == Change.UPDATED
        era_start, spread = kept.era_start[index] if is_update else row, index * _SPREAD >> 12
        for write in range(start, stop):
            field, element, value = writes.field[write], writes.element[write], writes.value[write]
            slot, cell = spread + field + element * 61 & _SLOTS - 1, index << 16 | field
            earlier = kept.latest[slot]
            is_same = kept.cell[earlier] == cell and out.element[earlier] == element
            if is_same and earlier >= era_start:
                out.value[earlier] = value
                continue
            kind, kept.cell[row] = writes.kind_of_field[field], _NO_CELL
            if is_text(kind):
                value += text_offset << SPAN_BITS
            elif kind >= FieldKind.LENGTH:
                era_start = row
            elif is_update:  # most of a create's fields are never written again
                kept.cell[row], kept.latest[slot] = cell, row
            out.field[row], out.element[row], out.value[row] = field, element, value
            row += 1
        kept.era_start[index] = era_start
        if row > first_row or start == stop:  # an empty update brings an entity back into view
            copy_event(entities, event, kept.entities, count, row)  # type: ignore[arg-type]
            count += 1
    return count
