"""Turns a batch's writes into dicts of Python values, a column at a time where it can."""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import ELEMENT_BITS, Entities, Writes, text_of
from gem_stream.events.event_types import EMPTY, FrozenDict
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.limits import MAX_ARRAY_NESTING

_KEY_SHIFT = ELEMENT_BITS * MAX_ARRAY_NESTING  # a key is a field id, then its element


def dicts_of_events(
    schema: Schema, entities: Entities, writes: Writes, is_wanted: NDArray[np.bool_]
) -> Iterator[tuple[FrozenDict, FrozenDict, FrozenDict]]:
    """For each wanted event: its fields, its lengths and its pointers."""
    writes, sizes = writes_of(entities, writes, is_wanted)
    first_write = np.append(0, sizes.cumsum())
    kinds, components = schema.kinds[writes.field], schema.components[writes.field]
    names, values = _names(schema, writes), _values(writes, kinds, components)

    def dicts(keep: NDArray[np.bool_]) -> Iterator[FrozenDict]:
        rows = np.flatnonzero(keep)
        if not len(rows):
            return repeat(EMPTY, len(first_write) - 1)
        keys, kept = names[rows].tolist(), values[rows].tolist()
        return (
            FrozenDict(zip(keys[start:stop], kept[start:stop], strict=True))
            if start < stop
            else EMPTY
            for start, stop in pairwise(np.searchsorted(rows, first_write).tolist())
        )

    is_length, is_pointer = kinds == FieldKind.LENGTH.value, kinds == FieldKind.POINTER.value
    is_field = (components > 0) & ~is_length & ~is_pointer
    return zip(dicts(is_field), dicts(is_length), dicts(is_pointer), strict=True)


def writes_of(
    entities: Entities, writes: Writes, is_wanted: NDArray[np.bool_]
) -> tuple[Writes, NDArray[np.int32]]:
    """The wanted events' writes, and how many each of those events has."""
    sizes = np.diff(entities.first_write)
    taken = np.repeat(is_wanted, sizes)
    return Writes._make([*(column[taken] for column in writes[:4]), *writes[4:]]), sizes[is_wanted]


def distinct_fields(writes: Writes) -> tuple[list[tuple[int, int]], NDArray[np.intp]]:
    """Each field id and element that is written, and for each write its place among them."""
    keys = writes.field.astype(np.int64) << _KEY_SHIFT | writes.element & (1 << _KEY_SHIFT) - 1
    distinct, places = np.unique(keys, return_inverse=True)
    return [divmod(key, 1 << _KEY_SHIFT) for key in distinct.tolist()], places


def _names(schema: Schema, writes: Writes) -> NDArray[Any]:
    fields, places = distinct_fields(writes)
    return np.array([schema.name_of(*each) for each in fields], object)[places]


def _values(
    writes: Writes, kinds: NDArray[np.uint8], components: NDArray[np.uint8]
) -> NDArray[Any]:
    values = np.empty(len(kinds), object)
    as_bool = writes.value != 0
    for kind, typed in (
        (FieldKind.INT, writes.value),
        (FieldKind.LENGTH, writes.value),
        (FieldKind.UINT, writes.value.view(np.uint64)),
        (FieldKind.FLOAT, writes.real),
        (FieldKind.BOOL, as_bool),
        (FieldKind.POINTER, as_bool),
    ):
        rows = np.flatnonzero(kinds == kind.value)
        values[rows] = typed[rows]
    for row in np.flatnonzero(components > 1).tolist():
        values[row] = tuple(values[row : row + int(components[row])])
    for row in np.flatnonzero(kinds == FieldKind.TEXT.value).tolist():
        values[row] = text_of(writes, row).decode("utf-8", "replace")
    for row in np.flatnonzero(kinds == FieldKind.BYTES.value).tolist():
        values[row] = text_of(writes, row)
    return values
