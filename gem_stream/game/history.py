"""The values of looked-up fields, at any moment of the latest batch.

A cell holds one value of one entity, as of the batch's end. Each write also saves the value that
it replaced. To read an earlier moment is to undo the cell's later writes, so one pass over a batch
serves every reducer, in any order of steps. A moment is the number of writes made before it.
"""

import struct
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Change, Entities, Writes
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.events.squash import is_removed, is_text, removes_members
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES, MAX_LOOKED_UP_VALUES, MIB

Integers = NDArray[np.int64]
Masks = tuple[NDArray[np.bool_], NDArray[np.bool_]]  # by class id, and by field id
Saved = tuple[int, int, int]

NONE = -1
# The columns of a saved value are the first three of a cell. FIELD is NONE while it is unknown.
FIELD, VALUE, LAST_WRITE, INDEX, NAME, ELEMENT, NEXT_IN_BUCKET, NEXT_OF_ENTITY = range(8)
_CELLS, _WRITES, _WRITES_BEFORE = range(3)  # the counts: the last is of the earlier batches

# Two names that no field has. The second belongs to a spare index, and has a class id as element.
IDENTITY, NEWEST_OF_CLASS = -2, -3
CLASS_INDEX = MAX_ENTITIES
SERIAL_SHIFT, CLASS_SHIFT, CLASS_MASK, OUT_OF_VIEW = 32, 1, 0xFFFF, 1  # an identity's bits

_BUCKETS = 1 << 16
_TEXT_KINDS = FieldKind.TEXT.value, FieldKind.BYTES.value
_FROM_BITS: dict[FieldKind, Callable[[int], Any]] = {
    FieldKind.INT: int,
    FieldKind.LENGTH: int,
    FieldKind.UINT: lambda bits: bits % (1 << 64),
    FieldKind.FLOAT: lambda bits: struct.unpack("d", struct.pack("q", bits))[0],
    FieldKind.BOOL: bool,
    FieldKind.POINTER: bool,
}
_OWN_CELLS = 3  # that an event may need beside its writes


class Store(NamedTuple):
    cells: Integers
    saved: Integers  # a row for each write of this batch
    counts: Integers
    buckets: NDArray[np.int32]  # the first cell of each hash chain
    identities: NDArray[np.int32]  # by entity index: the first of its cells


class Wanted(NamedTuple):
    """A write is kept if its class and its field share a bit: one lookup has both."""

    class_bits: Integers
    field_bits: Integers
    names: Integers  # by field id: the lowest id of that name, as classes may give it several
    parents: NDArray[np.int32]


class Traced(NamedTuple):
    """By cell and moment."""

    field: NDArray[np.int32]  # NONE where the value is unknown
    value: Integers  # as in `Writes.value`
    number: NDArray[np.float64]  # NaN where it is unknown or is text


@kernel
def _bucket(index: int, name: int, element: int) -> int:
    return (index * 8191 + name * 37 + element + (element >> 13)) & _BUCKETS - 1


@kernel
def _find(store: Store, index: int, name: int, element: int) -> int:
    cell = int(store.buckets[_bucket(index, name, element)])
    while cell != NONE:
        row = store.cells[cell]
        if row[INDEX] == index and row[NAME] == name and row[ELEMENT] == element:
            break
        cell = row[NEXT_IN_BUCKET]
    return cell


@kernel
def _find_or_add(store: Store, index: int, name: int, element: int) -> int:
    cell = _find(store, index, name, element)
    if cell == NONE:
        cell, bucket = store.counts[_CELLS], _bucket(index, name, element)
        store.counts[_CELLS] += 1
        row, first = store.cells[cell], store.identities[index]
        row[FIELD], row[VALUE], row[LAST_WRITE], row[NEXT_OF_ENTITY] = NONE, 0, NONE, NONE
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
    row, number = store.cells[cell], store.counts[_WRITES]
    saved = store.saved[number - store.counts[_WRITES_BEFORE]]
    saved[FIELD], saved[VALUE], saved[LAST_WRITE] = row[FIELD], row[VALUE], row[LAST_WRITE]
    row[FIELD], row[VALUE], row[LAST_WRITE] = field, value, number
    store.counts[_WRITES] = number + 1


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
def _apply(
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
        if store.counts[_CELLS] + stop - first + _OWN_CELLS > len(store.cells):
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
        step_ends[entities.step[event]] = store.counts[_WRITES]
    return len(entities.step)


@kernel
def _as_number(kinds: NDArray[np.uint8], saved: Saved, real: float) -> float:
    if saved[FIELD] < 0:
        return np.nan
    kind = kinds[saved[FIELD]]
    if kind == FieldKind.FLOAT:
        return real
    return float(saved[VALUE]) if kind <= FieldKind.BOOL or kind == FieldKind.LENGTH else np.nan


@kernel
def _latest(store: Store, index: int, name: int, element: int) -> Saved:
    cell = _find(store, index, name, element)
    if cell == NONE:
        return NONE, 0, NONE
    return store.cells[cell, FIELD], store.cells[cell, VALUE], store.cells[cell, LAST_WRITE]


@kernel
def _undo_to(store: Store, saved: Saved, moment: int) -> Saved:
    while saved[LAST_WRITE] >= moment:
        row = store.saved[saved[LAST_WRITE] - store.counts[_WRITES_BEFORE]]
        saved = row[FIELD], row[VALUE], row[LAST_WRITE]
    return saved


@kernel
def _read(store: Store, index: int, name: int, element: int, moment: int) -> tuple[int, int]:
    saved = _undo_to(store, _latest(store, index, name, element), moment)
    return int(saved[FIELD]), int(saved[VALUE])  # NumPy's own would overflow without the JIT


@kernel
def _read_elements(store: Store, index: int, name: int, moment: int, out: Integers) -> int:
    """Into rows of element, field and value. Returns how many are known."""
    count, cell = 0, int(store.identities[index])
    while cell != NONE:
        row = store.cells[cell]
        if row[NAME] == name:
            field, value, _ = _undo_to(store, (row[FIELD], row[VALUE], row[LAST_WRITE]), moment)
            out[count, 0], out[count, 1], out[count, 2] = row[ELEMENT], field, value
            count += int(field != NONE)
        cell = row[NEXT_OF_ENTITY]
    return count


@kernel
def _trace(
    store: Store,
    kinds: NDArray[np.uint8],
    keys: Integers,
    moments: Integers,
    out: Traced,
    reals: NDArray[np.float64],
    reached: Integers,
) -> None:
    """Walks the cells back through the moments, latest first. `reals` is `out.value` as floats.

    They go side by side, so that the saved values are read in order: four times as fast as one
    cell after another. `reached` holds the saved value that each has come to.
    """
    for place in range(len(keys)):
        row, saved = reached[place], _latest(store, keys[place, 0], keys[place, 1], keys[place, 2])
        row[FIELD], row[VALUE], row[LAST_WRITE] = saved
    for at in range(len(moments) - 1, -1, -1):
        for place in range(len(keys)):
            row = reached[place]
            saved = _undo_to(store, (row[FIELD], row[VALUE], row[LAST_WRITE]), moments[at])
            row[FIELD], row[VALUE], row[LAST_WRITE] = saved
            out.field[place, at], out.value[place, at] = saved[FIELD], saved[VALUE]
            out.number[place, at] = _as_number(kinds, saved, reals[place, at])


class History:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._store = Store(
            np.empty((1 << 10, NEXT_OF_ENTITY + 1), np.int64),
            np.empty((0, LAST_WRITE + 1), np.int64),
            np.zeros(3, np.int64),
            np.full(_BUCKETS, NONE, np.int32),
            np.full(CLASS_INDEX + 1, NONE, np.int32),
        )
        self._text, self._text_limit = bytearray(), MIB
        self._has_begun = False

    def keep(self, lookups: Iterable[Masks]) -> None:
        """From now on, keep these fields of these classes."""
        schema = self._schema
        class_bits = np.zeros(len(schema.classes), np.int64)
        field_bits, names = np.zeros((2, len(schema.fields)), np.int64)
        for place, (classes, fields) in enumerate(lookups):
            bit = 1 << place % 63  # lookups that share a bit only keep more than they need
            class_bits[classes] |= bit
            field_bits[fields] |= bit
        kept = np.flatnonzero(field_bits)
        for field_id in kept.tolist():
            field = schema.fields[field_id]
            names[field_id] = self.name_of(field.name, field.component)
        self._wanted = Wanted(class_bits, field_bits, names, schema.parents)
        self._keeps_text = bool(np.isin(schema.kinds[kept], _TEXT_KINDS).any())

    def name_of(self, field_name: str, component: int = 0) -> int:
        """The name's number in a cell's key. One that the build lacks has no cells."""
        ids = self._schema.ids_by_name.get(field_name)
        return ids[0] + (component << 16) if ids else NONE

    @property
    def cells(self) -> Integers:
        return self._store.cells[: self._store.counts[_CELLS]]

    def apply(self, batch: Batch) -> tuple[Integers, bool]:
        """The moment before the first step and after each, and whether the first is known."""
        entities, writes, counts = batch.entities, batch.writes, self._store.counts
        self._make_room(len(writes.field) + _OWN_CELLS * len(entities.step))
        moments = np.zeros(len(batch) + 1, np.int64)
        moments[0] = counts[_WRITES_BEFORE] = counts[_WRITES]
        is_start_known, self._has_begun = self._has_begun and not batch.gap, True
        text_offset = self._add_text(writes)
        self._forget_lost(batch)
        moments[int(is_start_known)] = counts[_WRITES]
        event = 0
        while event < len(entities.step):
            store = self._store
            event = _apply(store, self._wanted, entities, writes, text_offset, event, moments[1:])
            if event < len(entities.step):
                self._grow()
        return np.maximum.accumulate(moments), is_start_known

    def trace(self, keys: Integers, moments: Integers) -> Traced:
        """`keys` are rows of index, name and element. `moments` rise, and are of this batch."""
        shape = len(keys), len(moments)
        out = Traced(np.empty(shape, np.int32), np.empty(shape, np.int64), np.empty(shape))
        keys, reals = np.ascontiguousarray(keys), out.value.view(np.float64)
        _trace(self._store, self._schema.kinds, keys, moments, out, reals, np.empty_like(keys))
        return out

    def read(self, index: int, name: int, element: int, moment: int) -> Any:
        """One value as Python's own, or None."""
        return self.value_of(*_read(self._store, index, name, element, moment))

    def elements(self, index: int, name: int, moment: int) -> dict[int, Any]:
        """The known elements of one entity's array."""
        rows = np.empty((len(self.cells), 3), np.int64)
        count = _read_elements(self._store, index, name, moment, rows)
        return {at: self.value_of(field, bits) for at, field, bits in rows[:count].tolist()}

    def value_of(self, field: int, bits: int) -> Any:
        if field < 0:
            return None if field == NONE else bits
        kind = self._schema.fields[field].kind
        if kind in _TEXT_KINDS:
            text = self.bytes_of(bits)
            return text.decode("utf-8", "replace") if kind == FieldKind.TEXT else text
        return _FROM_BITS[kind](bits)

    def bytes_of(self, span: int) -> bytes:
        start = span >> SPAN_BITS
        return bytes(self._text[start : start + (span & SPAN_MASK)])

    def last_moment_of(self, index: int, serial: int, start: int, stop: int) -> int | None:
        """The last moment from `start` to `stop` at which this entity had the index."""
        store, cell = self._store, self._store.identities[index]
        if cell == NONE:
            return None
        (field, identity, last), moment = store.cells[cell, :INDEX].tolist(), stop
        while True:
            if last < stop and field != NONE and identity >> SERIAL_SHIFT == serial:
                return moment
            if last < start:
                return None
            moment = min(last, stop)
            field, identity, last = store.saved[last - store.counts[_WRITES_BEFORE]].tolist()

    def _make_room(self, writes: int) -> None:
        """Each value that is written, or is there already, may also be forgotten once."""
        needed = 2 * writes + len(self.cells)
        if len(self._store.saved) < needed:
            self._store = self._store._replace(saved=np.empty((2 * needed, INDEX), np.int64))

    def _grow(self) -> None:
        cells = self._store.cells
        if len(cells) >= MAX_LOOKED_UP_VALUES:
            raise UsageError(
                f"the reducers look up over {MAX_LOOKED_UP_VALUES:,} values, which is the limit. "
                "Name fewer classes or fields."
            )
        self._store = self._store._replace(cells=np.concatenate((cells, np.empty_like(cells))))

    def _forget_lost(self, batch: Batch) -> None:
        """A keyframe ends every entity, and nothing more is known of a class that is set aside."""
        if not batch.is_keyframe and not batch.facts.set_aside:
            return
        store, cells = self._store, self.cells
        is_lost = cells[:, FIELD] != NONE
        if not batch.is_keyframe:
            identities = cells[store.identities[cells[:, INDEX]], VALUE]
            class_ids = identities >> CLASS_SHIFT & CLASS_MASK
            class_ids = np.where(cells[:, INDEX] == CLASS_INDEX, cells[:, ELEMENT], class_ids)
            lost_classes = self._schema.class_mask(*(e.class_name for e in batch.facts.set_aside))
            is_lost &= lost_classes[class_ids]
        lost = np.flatnonzero(is_lost)
        store.saved[: len(lost)] = cells[lost, :INDEX]
        cells[lost, FIELD], cells[lost, VALUE] = NONE, 0
        cells[lost, LAST_WRITE] = store.counts[_WRITES] + np.arange(len(lost))
        store.counts[_WRITES] += len(lost)

    def _add_text(self, writes: Writes) -> int:
        """Keeps the batch's text, and returns its offset. Old text is dropped now and then."""
        if not self._keeps_text:
            return 0
        if len(self._text) > self._text_limit:
            cells, kept = self.cells, bytearray()
            known = np.flatnonzero(cells[:, FIELD] >= 0)
            for cell in known[np.isin(self._schema.kinds[cells[known, FIELD]], _TEXT_KINDS)]:
                text = self.bytes_of(int(cells[cell, VALUE]))
                cells[cell, VALUE] = len(kept) << SPAN_BITS | len(text)
                kept += text
            self._text, self._text_limit = kept, 2 * len(kept) + MIB
        self._text += writes.text.tobytes()
        return len(self._text) - len(writes.text)
