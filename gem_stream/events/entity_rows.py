"""Entity events as rows of a table: one for each value written, or for an event that has none."""

from base64 import b64encode
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import Entities, Writes, text_of
from gem_stream.events.entity_dicts import distinct_fields, writes_of
from gem_stream.events.event_types import EventRows
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.tables.column import Column, floats, integers, named, objects, scattered

COLUMNS = {"index": int, "serial": int, "class": str, "field": str, "value": float, "text": str}

_EXACT = 1 << 53  # a float holds every whole number up to this


def rows_of_events(
    schema: Schema,
    entities: Entities,
    writes: Writes,
    is_wanted: NDArray[np.bool_],
    kind_of_change: Sequence[str],
) -> EventRows:
    writes, sizes = writes_of(entities, writes, is_wanted)
    counts = np.maximum(sizes, 1)
    event = np.repeat(np.flatnonzero(is_wanted), counts)
    columns = {
        "kind": named(kind_of_change, entities.change[event].astype(np.intp)),
        "index": integers(entities.index[event]),
        "serial": integers(entities.serial[event]),
        "class": named(schema.classes, entities.class_id[event].astype(np.intp)),
    }
    has_write = np.repeat(sizes > 0, counts)
    for name, column in {"field": _fields(schema, writes), **_values(writes)}.items():
        columns[name] = column if sizes.all() else scattered(column, has_write, len(event))
    return EventRows(entities.step[event], columns)


def _fields(schema: Schema, writes: Writes) -> Column:
    """A vector has a row for each component, such as `m_angRotation[1]`."""

    def name_of(field_id: int, element: int) -> str:
        field, name = schema.fields[field_id], schema.name_of(field_id, element)
        return f"{name}[{field.component}]" if field.components > 1 else name

    fields, places = distinct_fields(writes)
    return named([name_of(*each) for each in fields], places)


def _values(writes: Writes) -> dict[str, Column]:
    """A number that a float would round, such as a Steam id, is given as text."""
    kinds = writes.kind_of_field[writes.field]
    is_float, is_unsigned = kinds == FieldKind.FLOAT.value, kinds == FieldKind.UINT.value
    is_text = (kinds == FieldKind.TEXT.value) | (kinds == FieldKind.BYTES.value)
    is_wide = (writes.value > _EXACT) | (writes.value < np.where(is_unsigned, 0, -_EXACT))
    is_text |= is_wide & ~is_float
    numbers = floats(np.where(is_text, np.nan, np.where(is_float, writes.real, writes.value)))
    rows = np.flatnonzero(is_text)
    texts = objects(_text(writes, row, int(kinds[row])) for row in rows.tolist())
    return {"value": numbers, "text": scattered(texts, rows, len(kinds))}


def _text(writes: Writes, row: int, kind: int) -> str:
    if kind == FieldKind.TEXT:
        return text_of(writes, row).decode("utf-8", "replace")
    if kind == FieldKind.BYTES:
        return b64encode(text_of(writes, row)).decode()
    return str(writes.value[row].astype(np.uint64 if kind == FieldKind.UINT else np.int64))
