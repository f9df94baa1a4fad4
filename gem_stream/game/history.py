"""The values of looked-up fields, at any moment of the latest batch.

One pass over a batch serves every reducer, in any order of steps, and a read costs the same in a
batch of any length. `cells.py` writes the values and `reads.py` finds them.
"""

import struct
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Writes
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.events.selection import POSITION_FIELDS
from gem_stream.game import cells, reads
from gem_stream.game.cells import FIELD, IDENTITY, NONE, VALUE, Integers, Store, Wanted
from gem_stream.game.reads import Traced
from gem_stream.limits import MAX_LOOKED_UP_VALUES, MIB

Masks = tuple[NDArray[np.bool_], NDArray[np.bool_]]  # by class id, and by field id

_FIRST_CELLS = 1 << 12
_TEXT_KINDS = FieldKind.TEXT.value, FieldKind.BYTES.value
_FROM_BITS: dict[FieldKind, Callable[[int], Any]] = {
    FieldKind.INT: int,
    FieldKind.LENGTH: int,
    FieldKind.UINT: lambda bits: bits % (1 << 64),
    FieldKind.FLOAT: lambda bits: struct.unpack("d", struct.pack("q", bits))[0],
    FieldKind.BOOL: bool,
    FieldKind.POINTER: bool,
}


class History:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._store = Store(
            np.empty((_FIRST_CELLS, cells.WIDTH), np.int64),
            np.full(cells.BUCKETS, NONE, np.int32),
            np.empty((0, cells.CELL + 1), np.int64),
            np.empty(0, np.int32),
            np.empty(_FIRST_CELLS, np.int32),
            np.zeros(3, np.int64),
            np.full(cells.CLASS_INDEX + 1, NONE, np.int32),
        )
        self.point_names = np.array([*map(self.name_of, POSITION_FIELDS), IDENTITY], np.int64)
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
        return self._store.cells[: self._store.counts[cells.CELLS]]

    @property
    def indexes(self) -> Integers:
        """The indexes that some entity has had."""
        return np.flatnonzero(self._store.identities[: cells.CLASS_INDEX] != NONE)

    def apply(self, batch: Batch) -> tuple[Integers, bool]:
        """Takes a batch. Returns the moments around its steps, and whether the first is known."""
        entities, writes = batch.entities, batch.writes
        self._make_room(len(writes.field) + cells.OWN_CELLS * len(entities.step))
        is_start_known, self._has_begun = self._has_begun and not batch.gap, True
        text_offset = self._add_text(writes)
        cells.begin_batch(self._store, self._lost_classes(batch))
        moments = np.zeros(len(batch) + 1, np.int64)
        moments[int(is_start_known)] = self._store.counts[cells.WRITES]
        event = 0
        while event < len(entities.step):
            event = cells.apply_events(
                self._store, self._wanted, entities, writes, text_offset, event, moments[1:]
            )
            if event < len(entities.step):
                self._grow()
        store = self._store
        cells.sort_writes(store)
        self._past = store.cells, store.buckets, store.saved, store.order, self._schema.kinds
        return np.maximum.accumulate(moments), is_start_known

    def read(self, index: int, name: int, element: int, moment: int) -> Any:
        """One value as Python's own, or None."""
        return self.value_of(*reads.read(self._past, index, name, element, moment))

    def point(self, index: int, moment: int) -> tuple[float, float]:
        """An entity's x and y, or NaN."""
        return reads.read_point(self._past, index, self.point_names, moment)

    def elements(self, index: int, name: int, moment: int) -> dict[int, Any]:
        """The known elements of one entity's array."""
        rows, first = np.empty((len(self.cells), 3), np.int64), int(self._store.identities[index])
        count = reads.read_elements(self._past, first, name, moment, rows)
        return {at: self.value_of(field, bits) for at, field, bits in rows[:count].tolist()}

    def last_moment_of(self, index: int, serial: int, start: int, stop: int) -> int | None:
        """The last moment from `start` to `stop` at which this entity had the index."""
        moment = reads.last_moment_of(self._past, index, serial, start, stop)
        return None if moment == NONE else int(moment)

    def trace(self, keys: Integers, moments: Integers) -> Traced:
        """The values by key and rising moment. `keys` are rows of index, name and element."""
        out = _traced(len(keys), len(moments))
        reads.trace(self._past, np.ascontiguousarray(keys), moments, out)
        return out

    def read_each(self, indexes: Integers, moments: Integers, keys: Integers) -> Traced:
        """The values by key and entity, each at its own moment. `keys` are name and element."""
        out = _traced(len(keys), len(indexes))
        reads.read_each(self._past, indexes, moments, keys, out)
        return out

    def changes(self, name: int, moments: Integers) -> tuple[Integers, Traced]:
        """What `reads.find_changes` gives, in the order of step, index and element."""
        store = self._store
        touched = store.touched[: store.counts[cells.TOUCHED]]
        touched = touched[store.cells[touched, cells.NAME] == name]
        most = int((store.cells[touched, cells.STOP] - store.cells[touched, cells.FIRST]).sum())
        changes, out = np.empty((reads.CHANGE_WIDTH, most), np.int64), _traced(2, most)
        count = reads.find_changes(self._past, touched, moments, changes, out)
        order = np.lexsort(changes[reads.OF_ELEMENT :: -1, :count])
        return changes[:, order], Traced._make(each[:, order] for each in out)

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

    def _make_room(self, writes: int) -> None:
        """Each value that is written, or is there already, may also be forgotten once."""
        needed = 2 * writes + len(self.cells)
        if len(self._store.saved) < needed:
            saved = np.empty((2 * needed, cells.CELL + 1), np.int64)
            self._store = self._store._replace(saved=saved, order=np.empty(len(saved), np.int32))

    def _grow(self) -> None:
        store = self._store
        if len(store.cells) >= MAX_LOOKED_UP_VALUES:
            raise UsageError(
                f"the reducers look up over {MAX_LOOKED_UP_VALUES:,} values, which is the limit. "
                "Name fewer classes or fields."
            )
        self._store = store._replace(cells=_doubled(store.cells), touched=_doubled(store.touched))

    def _lost_classes(self, batch: Batch) -> NDArray[np.bool_]:
        """A keyframe ends every entity, and nothing more is known of a class that is set aside."""
        lost = ["*"] if batch.is_keyframe else [each.class_name for each in batch.facts.set_aside]
        return self._schema.class_mask(*lost)[: None if lost else 0]

    def _add_text(self, writes: Writes) -> int:
        """Keeps the batch's text, and returns its offset. Old text is dropped now and then."""
        if not self._keeps_text:
            return 0
        if len(self._text) > self._text_limit:
            rows, kept = self.cells, bytearray()
            known = np.flatnonzero(rows[:, FIELD] >= 0)
            for cell in known[np.isin(self._schema.kinds[rows[known, FIELD]], _TEXT_KINDS)]:
                text = self.bytes_of(int(rows[cell, VALUE]))
                rows[cell, VALUE] = len(kept) << SPAN_BITS | len(text)
                kept += text
            self._text, self._text_limit = kept, 2 * len(kept) + MIB
        self._text += writes.text.tobytes()
        return len(self._text) - len(writes.text)


def _traced(*shape: int) -> Traced:
    return Traced(np.empty(shape, np.int32), np.empty(shape, np.int64), np.empty(shape))


def _doubled(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate((array, np.empty_like(array)))
