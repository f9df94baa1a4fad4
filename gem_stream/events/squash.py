"""Reduces entities' events to their state: the last value of each field that is still there."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import (
    ELEMENT_BITS,
    SPAN_BITS,
    SPAN_MASK,
    Change,
    Entities,
    WriteBuffer,
    Writes,
    copy_event,
    entity_buffer,
    freeze,
    freeze_entities,
    freeze_writes,
    write_buffer,
)
from gem_stream.events.schema import NO_PARENT, FieldKind, Schema
from gem_stream.jit import kernel

_EMPTY = -1
_DROPPED = 0xFFFF  # as a field id
_INDEX_MASK = (1 << ELEMENT_BITS) - 1
_SPREAD = 0x2545F491  # any odd number with mixed bits


class Squasher(NamedTuple):
    kinds: NDArray[np.uint8]
    parents: NDArray[np.int32]
    table: NDArray[np.int32]  # a hash table of rows


def squasher(schema: Schema, most_rows: int) -> Squasher:
    return Squasher(schema.kinds, schema.parents, np.empty(4 * most_rows + 2, np.int32))


@kernel
def is_text(kind: int) -> bool:
    return kind == FieldKind.TEXT or kind == FieldKind.BYTES


@kernel
def append_writes(
    source: Writes, start: int, stop: int, target: WriteBuffer, count: int, text_used: int
) -> tuple[int, int]:
    """Copy rows with their text, and return the new counts. The caller has checked for room."""
    for row in range(start, stop):
        value = source.value[row]
        if is_text(source.kind_of_field[source.field[row]]):
            offset, size = value >> SPAN_BITS, value & SPAN_MASK
            for place in range(size):
                target.text[text_used + place] = source.text[offset + place]
            value = text_used << SPAN_BITS | size
            text_used += size
        target.field[count] = source.field[row]
        target.element[count] = source.element[row]
        target.value[count] = value
        count += 1
    return count, text_used


@kernel
def removes_members(kind: int, old: int, new: int) -> bool:
    """Whether a write shortens an array, or takes a nested table away."""
    return new < old if kind == FieldKind.LENGTH else kind == FieldKind.POINTER and 0 != old != new


@kernel
def is_removed(
    kinds: NDArray[np.uint8],
    parents: NDArray[np.int32],
    field: int,
    element: int,
    write: tuple[int, int, int],
) -> bool:
    """Whether such a write (its field, element and value) takes this field's value away."""
    holder, holder_element, length = write
    while parents[field] != NO_PARENT:
        field, index = int(parents[field]), element & _INDEX_MASK
        is_pointer = kinds[field] == FieldKind.POINTER
        if not is_pointer:
            element >>= ELEMENT_BITS
        if field == holder:
            return bool(element == holder_element and (is_pointer or index >= length))
    return False


@kernel
def _drop_children(tool: Squasher, rows: WriteBuffer, start: int, stop: int, cut: int) -> None:
    write = int(rows.field[cut]), rows.element[cut], rows.value[cut]
    for row in range(start, stop):
        field, element = int(rows.field[row]), rows.element[row]
        if field != _DROPPED and is_removed(tool.kinds, tool.parents, field, element, write):
            rows.field[row] = _DROPPED


@kernel
def _find(tool: Squasher, mask: int, rows: WriteBuffer, field: int, element: int) -> int:
    """The table's slot that holds the field's row, or else is free for it."""
    slot = ((field + (element ^ element >> 20) % 1048573 * 521) * _SPREAD >> 16) & mask
    while tool.table[slot] != _EMPTY:
        row = tool.table[slot]
        if rows.field[row] == field and rows.element[row] == element:
            break
        slot = (slot + 1) & mask
    return slot


@kernel
def _close_holes(rows: WriteBuffer, start: int, stop: int) -> int:
    kept = start
    for row in range(start, stop):
        if rows.field[row] != _DROPPED:
            _move(rows, row, kept)
            kept += 1
    return kept


@kernel
def keep_wanted(rows: WriteBuffer, start: int, stop: int, wanted: NDArray[np.bool_]) -> int:
    """Drop in place the rows of fields that are not wanted, and return their new end."""
    kept = start
    for row in range(start, stop):
        _move(rows, row, kept)
        kept += wanted[rows.field[row]]
    return kept


@kernel
def _move(rows: WriteBuffer, row: int, place: int) -> None:
    rows.field[place] = rows.field[row]
    rows.element[place] = rows.element[row]
    rows.value[place] = rows.value[row]


@kernel
def squash(tool: Squasher, rows: WriteBuffer, start: int, stop: int) -> int:
    """Squash the rows in place, in the order of first writing, and return their new end."""
    size = 2
    while size < 2 * (stop - start):
        size *= 2
    for slot in range(size):
        tool.table[slot] = _EMPTY
    kept, has_holes = start, False
    for row in range(start, stop):
        field, value = int(rows.field[row]), rows.value[row]
        slot = _find(tool, size - 1, rows, field, rows.element[row])
        earlier = tool.table[slot]
        if earlier == _EMPTY:
            tool.table[slot] = kept
            _move(rows, row, kept)
            kept += 1
            continue
        kind, old = tool.kinds[field], rows.value[earlier]
        rows.value[earlier] = value
        if removes_members(kind, old, value):
            _drop_children(tool, rows, start, kept, earlier)
            has_holes = True
    return _close_holes(rows, start, kept) if has_holes else kept


def text_rows(writes: Writes) -> NDArray[np.intp]:
    kinds = writes.kind_of_field
    return np.flatnonzero(((kinds == FieldKind.TEXT) | (kinds == FieldKind.BYTES))[writes.field])


def live_entities(
    entities: Entities, writes: Writes, schema: Schema, unreadable: Collection[str]
) -> tuple[Entities, Writes]:
    """One step that creates each entity left by the events, but for the `unreadable` classes."""
    readable = np.array([name not in unreadable for name in schema.classes], np.bool_)
    by_entity = np.argsort(entities.index, kind="stable")
    text_bytes = int((writes.value[text_rows(writes)] & SPAN_MASK).sum())
    live, state = entity_buffer(len(by_entity)), write_buffer(len(writes.field), text_bytes)
    tool = squasher(schema, len(writes.field))
    count, text_used = _squash_entities(entities, writes, by_entity, readable, tool, live, state)
    live.step[:count] = 0
    text = freeze(state.text[:text_used])
    written = int(live.first_write[count])
    return freeze_entities(live, count), freeze_writes(state, written, text, schema.kinds)


@kernel
def _squash_entities(
    entities: Entities,
    writes: Writes,
    by_entity: NDArray[np.intp],
    readable: NDArray[np.bool_],
    tool: Squasher,
    live: Entities,
    state: WriteBuffer,
) -> tuple[int, int]:
    count = written = text_used = 0
    born = -1  # where in `by_entity` the entity that now has the index was created
    for place in range(len(by_entity)):
        row = by_entity[place]
        if entities.change[row] == Change.CREATED:
            born = place
        elif entities.change[row] >= Change.DELETED:
            born = -1
        following = by_entity[min(place + 1, len(by_entity) - 1)]
        if following != row and entities.index[following] == entities.index[row]:
            continue
        if born >= 0 and readable[entities.class_id[row]]:
            start = written
            for event in by_entity[born : place + 1]:
                first, stop = entities.first_write[event], entities.first_write[event + 1]
                written, text_used = append_writes(writes, first, stop, state, written, text_used)
            written = squash(tool, state, start, written)
            copy_event(entities, by_entity[born], live, count, written)
            count += 1
            if entities.change[row] == Change.LEFT:
                copy_event(entities, row, live, count, written)
                count += 1
        born = -1
    return count, text_used
