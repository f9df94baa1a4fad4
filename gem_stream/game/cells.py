"""Kernels that keep the values of looked-up fields, and each value that a batch replaced.

A cell holds one value of one entity, as of the batch's end. Each write saves the value that it
replaced, and the writes are then sorted by cell. A moment is the number of the batch's writes made
before it, so a cell's value at a moment is what its first later write replaced: a binary search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import SPAN_BITS, Change, Entities, Writes
from gem_stream.events.squash import is_removed, is_text, removes_members
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES

Integers = NDArray[np.int64]
Places = NDArray[np.int32]

NONE = -1
# The columns of a cell. FIELD is NONE while its value is unknown, and its writes in this batch are
# those in `order` from FIRST up to STOP.
FIELD, VALUE, INDEX, NAME, ELEMENT, FIRST, STOP, NEXT_IN_BUCKET, NEXT_OF_ENTITY, WIDTH = range(10)
CELL = 2  # a saved value has FIELD, VALUE and its cell
CELLS, WRITES, TOUCHED = range(3)  # the counts

# Each entity has a cell of the name IDENTITY. The spare index CLASS_INDEX has one of the name
# NEWEST_OF_CLASS for each class id, which holds the index of that class's newest entity.
IDENTITY, NEWEST_OF_CLASS = -2, -3
CLASS_INDEX = MAX_ENTITIES
SERIAL_SHIFT, CLASS_SHIFT, CLASS_MASK, OUT_OF_VIEW = 32, 1, 0xFFFF, 1  # an identity's bits

BUCKETS = 1 << 16
OWN_CELLS = 3  # that an event may need beside its writes


class Store(NamedTuple):
    cells: Integers
    buckets: Places  # the first cell of each hash chain
    saved: Integers  # a row for each write of this batch
    order: Places  # those writes' numbers, by cell
    touched: Places  # the cells that this batch wrote
    counts: Integers
    identities: Places  # by entity index: the first of its cells


class Wanted(NamedTuple):
    """A write is kept if its class and its field share a bit: one lookup has both."""

    class_bits: Integers
    field_bits: Integers
    names: Integers  # by field id: the lowest id of that name, as classes may give it several
    parents: NDArray[np.int32]


@kernel
def _bucket(index: int, name: int, element: int) -> int:
    return (index * 8191 + name * 37 + element + (element >> 13)) & BUCKETS - 1


@kernel
def find(cells: Integers, buckets: Places, index: int, name: int, element: int) -> int:
    cell = int(buckets[_bucket(index, name, element)])
    while cell != NONE:
        row = cells[cell]
        if row[INDEX] == index and row[NAME] == name and row[ELEMENT] == element:
            break
        cell = row[NEXT_IN_BUCKET]
    return cell


@kernel
def _find_or_add(store: Store, index: int, name: int, element: int) -> int:
    cell = find(store.cells, store.buckets, index, name, element)
    if cell == NONE:
        cell, bucket = store.counts[CELLS], _bucket(index, name, element)
        store.counts[CELLS] += 1
        row, first = store.cells[cell], store.identities[index]
        row[FIELD], row[VALUE], row[FIRST], row[STOP], row[NEXT_OF_ENTITY] = NONE, 0, 0, 0, NONE
        row[INDEX], row[NAME], row[ELEMENT] = index, name, element
        row[NEXT_IN_BUCKET], store.buckets[bucket] = store.buckets[bucket], cell
        if first == NONE:
            store.identities[index] = cell
        else:
            row[NEXT_OF_ENTITY] = store.cells[first, NEXT_OF_ENTITY]
            store.cells[first, NEXT_OF_ENTITY] = cell
    return cell


@kernel
def _write(store: Store, cell: int, field: int, value: int) -> None:
    """Until `sort_writes`, STOP counts the cell's writes."""
    row, saved = store.cells[cell], store.saved[store.counts[WRITES]]
    saved[FIELD], saved[VALUE], saved[CELL] = row[FIELD], row[VALUE], cell
    if not row[STOP]:
        store.touched[store.counts[TOUCHED]] = cell
        store.counts[TOUCHED] += 1
    row[FIELD], row[VALUE] = field, value
    row[STOP] += 1
    store.counts[WRITES] += 1


@kernel
def _forget(store: Store, cell: int) -> None:
    if store.cells[cell, FIELD] != NONE:
        _write(store, cell, NONE, 0)


@kernel
def _apply_change(store: Store, entities: Entities, event: int) -> None:
    index, class_id = int(entities.index[event]), int(entities.class_id[event])
    change, first = entities.change[event], int(store.identities[index])
    if first == NONE:
        first = _find_or_add(store, index, IDENTITY, 0)
    if change >= Change.CREATED:
        cell = first
        while cell != NONE:
            _forget(store, cell)
            cell = store.cells[cell, NEXT_OF_ENTITY]
        newest = _find_or_add(store, CLASS_INDEX, NEWEST_OF_CLASS, class_id)
        if change == Change.CREATED:
            _write(store, newest, IDENTITY, index)
        elif store.cells[newest, VALUE] == index:
            _forget(store, newest)
    if change <= Change.CREATED:
        identity = int(entities.serial[event]) << SERIAL_SHIFT | class_id << CLASS_SHIFT
        identity |= OUT_OF_VIEW if change == Change.LEFT else 0
        if store.cells[first, FIELD] == NONE or store.cells[first, VALUE] != identity:
            _write(store, first, IDENTITY, identity)


@kernel
def _forget_members(store: Store, wanted: Wanted, kinds: NDArray[np.uint8], holder: int) -> None:
    row = store.cells[holder]
    write, cell = (row[FIELD], row[ELEMENT], row[VALUE]), int(store.identities[row[INDEX]])
    while cell != NONE:
        field, element = store.cells[cell, FIELD], store.cells[cell, ELEMENT]
        if field >= 0 and is_removed(kinds, wanted.parents, field, element, write):
            _forget(store, cell)
        cell = store.cells[cell, NEXT_OF_ENTITY]


@kernel
def apply_events(
    store: Store,
    wanted: Wanted,
    entities: Entities,
    writes: Writes,
    text_offset: int,
    start: int,
    step_ends: Integers,
) -> int:
    """Applies the events from `start`. Returns the first for which there are too few cells."""
    for event in range(start, len(entities.step)):
        bits = wanted.class_bits[entities.class_id[event]]
        if not bits:
            continue
        first, stop = entities.first_write[event], entities.first_write[event + 1]
        if store.counts[CELLS] + stop - first + OWN_CELLS > len(store.cells):
            return event
        _apply_change(store, entities, event)
        for write in range(first, stop):
            field, value = int(writes.field[write]), writes.value[write]
            if bits & wanted.field_bits[field]:
                index, kind = int(entities.index[event]), writes.kind_of_field[field]
                cell = _find_or_add(store, index, wanted.names[field], writes.element[write])
                was_known, old = store.cells[cell, FIELD] != NONE, store.cells[cell, VALUE]
                _write(store, cell, field, value + (text_offset << SPAN_BITS) * is_text(kind))
                if was_known and removes_members(kind, old, value):
                    _forget_members(store, wanted, writes.kind_of_field, cell)
        step_ends[entities.step[event]] = store.counts[WRITES]
    return len(entities.step)


@kernel
def begin_batch(store: Store, is_lost: NDArray[np.bool_]) -> None:
    """Drops the last batch's writes, and forgets the entities of the classes that are lost."""
    for place in range(store.counts[TOUCHED]):
        row = store.cells[store.touched[place]]
        row[FIRST] = row[STOP] = 0
    store.counts[WRITES] = store.counts[TOUCHED] = 0
    # An entity's identity is its first cell, so going backwards forgets it last.
    for cell in range(store.counts[CELLS] - 1 if len(is_lost) else NONE, NONE, -1):
        row = store.cells[cell]
        class_id = store.cells[store.identities[row[INDEX]], VALUE] >> CLASS_SHIFT & CLASS_MASK
        if is_lost[row[ELEMENT] if row[INDEX] == CLASS_INDEX else class_id]:
            _forget(store, cell)


@kernel
def sort_writes(store: Store) -> None:
    used = 0
    for place in range(store.counts[TOUCHED]):
        row = store.cells[store.touched[place]]
        row[FIRST], row[STOP], used = used, used, used + row[STOP]
    for number in range(store.counts[WRITES]):
        row = store.cells[store.saved[number, CELL]]
        store.order[row[STOP]] = number
        row[STOP] += 1
