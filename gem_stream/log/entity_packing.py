"""Entity events to sections. An entity's events lie together, as they resemble each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Entities, Writes
from gem_stream.events.squash import is_text
from gem_stream.jit import kernel
from gem_stream.log import stored
from gem_stream.log.blocks import Column, pack_block
from gem_stream.log.sections import group_by_key
from gem_stream.log.values import stored_kinds, to_number, zigzag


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
    value: Column  # by write too, but in the order of their fields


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
def _sort_writes(
    first_write: NDArray[np.int32],
    writes: Writes,
    order: NDArray[np.intp],
    places: NDArray[np.int32],
    out: NDArray[np.int64],
) -> None:
    """Into rows of field, element and value. Reading in their own order misses the cache less."""
    count = 0
    for row in order:
        places[row] = count
        count += first_write[row + 1] - first_write[row]
    for row in range(len(order)):
        shift = places[row] - first_write[row]
        for write in range(first_write[row], first_write[row + 1]):
            place = write + shift
            out[0, place], out[1, place] = writes.field[write], writes.element[write]
            out[2, place] = writes.value[write]


@kernel
def _pack_values(
    values: Column, kinds: NDArray[np.uint8], places: Column, last: Column, out: EntityColumns
) -> int:
    """`places` is where each field's values start. Moves the texts' spans up, and counts them."""
    texts = 0
    for write in range(len(values)):
        field, value = out.field[write], values[write]
        if is_text(kinds[field]):
            values[texts], value = value, value & SPAN_MASK
            texts += value > 0
        number = to_number(value, kinds[field])
        out.value[places[field]], last[field] = zigzag(number - last[field]), number
        places[field] += 1
    return texts


def pack_entities(batch: Batch) -> Iterator[tuple[bytes, stored.Block]]:
    """Each section's class ids and block."""
    entities, writes = batch.entities, batch.writes
    sizes, by_entity = np.diff(entities.first_write), np.argsort(entities.index, kind="stable")
    kinds, text = stored_kinds(batch.schema), writes.text.tobytes()
    sections = list(group_by_key(entities.class_id, sizes, by_entity))
    order = np.concatenate([by_entity[:0], *(rows for _, rows in sections)])
    unpacked = np.empty((4, len(writes.field)), np.int64)
    _sort_writes(entities.first_write, writes, order, np.empty(len(order), np.int32), unpacked)
    for class_ids, rows in sections:
        by_event = np.empty((7, len(rows)), np.int64)
        (field, element, values, packed), unpacked = np.hsplit(unpacked, [sizes.take(rows).sum()])
        by_write = field, element, packed
        out = EntityColumns._make([*by_event, *by_write])
        per_field, last = np.bincount(field, minlength=len(kinds)), np.zeros(len(kinds), np.int64)
        runs = _pack_events(entities, rows, out)
        texts = _pack_values(values, kinds, per_field.cumsum() - per_field, last, out)
        spans = ((span >> SPAN_BITS, span & SPAN_MASK) for span in values[:texts].tolist())
        used = b"".join(text[start : start + size] for start, size in spans)
        yield class_ids, pack_block([*by_event[:4, :runs], *by_event[4:], *by_write], used)
