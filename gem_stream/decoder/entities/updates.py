"""Reads the updates that the memo knows, and skips unwanted ones: nearly all of a match's records.

It finds no faults. It stops before a record that is unusual in any way, for `packet.py` to read.
"""

import numpy as np

from gem_stream.decoder.entities.memo import ELEMENT, FIELD, NOT_FOUND, find
from gem_stream.decoder.entities.state import NONE, Job
from gem_stream.decoder.entities.values import read_number
from gem_stream.decoder.entities.wanted import EVERYTHING
from gem_stream.events.columns import Change
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, peek, read_bit_varint, read_bits
from gem_stream.wire.ids import EntityCommand
from gem_stream.wire.record_arrays import ArrayRow


@kernel
def _read_short_varint(data: Bytes, at: int) -> tuple[bool, int, int]:
    """Whether it has at most two bytes; then its value, with no branch to predict, and its end."""
    word = peek(data, at)
    has_second = word >> 7 & 1
    value = word & 0x7F | (word >> 1 & 0x3F80) * has_second
    return word & 0x8080 != 0x8080, value, at + 8 + 8 * has_second


@kernel
def _read_values(job: Job, known: ArrayRow, class_id: int, at: int, row: int) -> int:
    writes, wanted = job.out.writes, job.wanted.masks[job.wanted.mask[class_id]]
    for number in range(known.count):
        field, element = known.numbers[number, FIELD], known.numbers[number, ELEMENT]
        value, at = read_number(job.data, at, job.layout.nodes[field])
        writes.field[row], writes.element[row], writes.value[row] = field, element, value
        row += wanted[field]
    return at


@kernel
def read_known_updates(
    job: Job, packet: ArrayRow, cursor: ArrayRow, at: int, index: int, left: int
) -> tuple[int, int, int]:
    """`index` is the last record's, and `left` counts those to come. Returns all three anew."""
    data, slots, memo, entities = job.data, job.slots, job.scratch.memo, job.out.entities
    sizes_at, event, row, step = cursor.sizes_at, cursor.events, cursor.writes, cursor.step
    sizes_stop, data_stop = packet.sizes_stop, packet.data_stop
    while left:
        gap, start = read_bit_varint(data, at)
        command, start = read_bits(data, start, 2)
        is_short, size, size_stop = _read_short_varint(data, sizes_at)
        entity, stop = index + gap + 1, start + size
        if command != EntityCommand.UPDATE or entity >= len(slots.class_id) or not is_short:
            break
        class_id = slots.class_id[entity]
        if class_id == NONE or size_stop > sizes_stop or stop > data_stop:
            break
        if job.wanted.need[class_id] == EVERYTHING:
            place = find(memo, data, start, np.int64(job.wanted.alike[class_id]), size)  # type: ignore[arg-type]
            if place == NOT_FOUND or slots.has_left[entity]:
                break
            known = memo.lists[place]
            if known.rows:
                if row + known.rows >= len(job.out.writes.field) or event + 2 > len(entities.step):
                    break
                if _read_values(job, known, class_id, start + known.path_bits, row) != stop:
                    break
                row += known.rows
                entities.step[event], entities.change[event] = step, Change.UPDATED.value
                entities.index[event], entities.serial[event] = entity, slots.serial[entity]
                entities.class_id[event], entities.first_write[event + 1] = class_id, row
                event += 1
        at, index, sizes_at, left = stop, entity, size_stop, left - 1
    cursor.sizes_at, cursor.events, cursor.writes = sizes_at, event, row
    return at, index, left
