"""Entity events to sections. An entity's events lie together, as they resemble each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Entities, Writes
from gem_stream.events.schema import FieldKind
from gem_stream.events.squash import is_text
from gem_stream.jit import kernel
from gem_stream.log import stored
from gem_stream.log.blocks import Column, pack_block
from gem_stream.log.sections import group_by_key


class EntityColumns(NamedTuple):
    """A section's block. A run is some events of one entity."""

    class_id: Column  # by run
    index: Column  # type: ignore[assignment]
    serial: Column
    events: Column
    row: Column  # by event: its place in the record, less that of the one before in its run
    change: Column
    writes: Column
    field: Column  # by write
    element: Column
    whole: Column  # by write that is no float: the zigzag of its XOR with the field's last
    real: Column  # by write that is a float: the XOR of its bits with the field's last


@kernel
def _pack_events(entities: Entities, rows: NDArray[np.intp], out: EntityColumns) -> int:
    """Returns the count of runs."""
    run, before = -1, 0
    for event in range(len(rows)):
        row = rows[event]
        class_id, index, serial = entities.class_id[row], entities.index[row], entities.serial[row]
        if (
            run < 0
            or out.index[run] != index
            or out.serial[run] != serial
            or out.class_id[run] != class_id
        ):
            run, before = run + 1, 0
            out.class_id[run], out.index[run], out.serial[run] = class_id, index, serial
            out.events[run] = 0
        out.events[run] += 1
        out.row[event], before = row - before, row
        out.change[event] = entities.change[row]
        out.writes[event] = entities.first_write[row + 1] - entities.first_write[row]
    return run + 1


@kernel
def _pack_writes(
    first_write: NDArray[np.int32],
    writes: Writes,
    rows: NDArray[np.intp],
    last: Column,
    out: EntityColumns,
    spans: Column,
) -> tuple[int, int, int]:
    """Returns the counts of whole numbers, of floats and of texts."""
    wholes = reals = texts = 0
    for row in rows:
        for write in range(first_write[row], first_write[row + 1]):
            field, value = writes.field[write], writes.value[write]
            kind = writes.kind_of_field[field]
            out.field[wholes + reals], out.element[wholes + reals] = field, writes.element[write]
            if is_text(kind):
                spans[texts], value = value, value & SPAN_MASK
                texts += 1
            changed, last[field] = value ^ last[field], value
            if kind == FieldKind.FLOAT:
                out.real[reals] = changed
                reals += 1
            else:
                out.whole[wholes] = changed << 1 ^ changed >> 63
                wholes += 1
    return wholes, reals, texts


def pack_entities(entities: Entities, writes: Writes) -> Iterator[tuple[bytes, stored.Block]]:
    """Each section's class ids and block."""
    sizes, by_entity = np.diff(entities.first_write), np.argsort(entities.index, kind="stable")
    text = writes.text.tobytes()
    for class_ids, rows in group_by_key(entities.class_id, sizes, by_entity):
        by_event = np.empty((7, len(rows)), np.int64)
        *by_write, spans = np.empty((5, sizes.take(rows).sum()), np.int64)
        out = EntityColumns(*by_event, *by_write)
        last = np.zeros(len(writes.kind_of_field), np.int64)
        runs = _pack_events(entities, rows, out)
        wholes, reals, texts = _pack_writes(entities.first_write, writes, rows, last, out, spans)
        columns = *by_event[:4, :runs], *out[4:-2], out.whole[:wholes], out.real[:reals]
        used = spans[:texts][spans[:texts] & SPAN_MASK > 0]
        starts = used >> SPAN_BITS
        bounds = zip(starts.tolist(), (starts + (used & SPAN_MASK)).tolist(), strict=True)
        yield class_ids, pack_block(columns, b"".join(text[start:stop] for start, stop in bounds))
