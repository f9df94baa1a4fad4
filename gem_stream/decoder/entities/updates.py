"""Reads the updates that the memo knows, and skips unwanted ones: nearly all of a match's records.

It finds no faults. It stops before a record that is unusual in any way, for `packet.py` to read.
"""

from gem_stream.decoder.entities.memo import ELEMENT, FIELD, NOT_FOUND, fetch, find, first_slot
from gem_stream.decoder.entities.state import NONE, Job
from gem_stream.decoder.entities.values import read_number
from gem_stream.decoder.entities.wanted import EVERYTHING
from gem_stream.events.columns import Change
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, peek, read_bit_varint, read_bits
from gem_stream.wire.ids import EntityCommand
from gem_stream.wire.record_arrays import ArrayRow

# Between two records: the bit, the last entity's index, the bit of the next size, the records left
Place = tuple[int, int, int, int]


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
def _list_updates(job: Job, packet: ArrayRow, place: Place) -> tuple[int, Place]:
    """Fills `scratch.updates`. Returns their count, and the place after them."""
    data, class_ids, updates = job.data, job.slots.class_id, job.scratch.updates
    at, index, sizes_at, left = place
    sizes_stop, data_stop, count = packet.sizes_stop, packet.data_stop, 0
    while left and count < len(updates):
        gap, start = read_bit_varint(data, at)
        command, start = read_bits(data, start, 2)
        is_short, size, size_stop = _read_short_varint(data, sizes_at)
        entity = index + gap + 1
        if command != EntityCommand.UPDATE or entity >= len(class_ids) or not is_short:
            break
        class_id = class_ids[entity]
        if class_id == NONE or size_stop > sizes_stop or start + size > data_stop:
            break
        if job.wanted.need[class_id] == EVERYTHING:
            update, alike = updates[count], job.wanted.alike[class_id]
            update.at, update.index, update.sizes_at, update.left = at, index, sizes_at, left
            update.entity, update.start, update.bits = entity, start, size
            update.slot = first_slot(job.scratch.memo, data, start, alike, size)
            count += 1
        at, index, sizes_at, left = start + size, entity, size_stop, left - 1
    return count, (at, index, sizes_at, left)


@kernel
def _read_updates(job: Job, cursor: ArrayRow, count: int) -> int:
    """Returns how many of those listed it could read."""
    slots, memo, entities = job.slots, job.scratch.memo, job.out.entities
    event, row, step, done = cursor.events, cursor.writes, cursor.step, 0
    while done < count:
        update = job.scratch.updates[done]
        entity, start, size = update.entity, update.start, update.bits
        class_id = slots.class_id[entity]
        place = find(memo, update.slot, job.data, start, job.wanted.alike[class_id], size)
        if place == NOT_FOUND or slots.has_left[entity]:
            break
        known = memo.lists[place]
        if known.rows:
            if row + known.rows >= len(job.out.writes.field) or event + 2 > len(entities.step):
                break
            if _read_values(job, known, class_id, start + known.path_bits, row) != start + size:
                break
            row += known.rows
            entities.step[event], entities.change[event] = step, Change.UPDATED.value
            entities.index[event], entities.serial[event] = entity, slots.serial[entity]
            entities.class_id[event], entities.first_write[event + 1] = class_id, row
            event += 1
        done += 1
    cursor.events, cursor.writes = event, row
    return done


@kernel
def read_known_updates(job: Job, packet: ArrayRow, cursor: ArrayRow, place: Place) -> Place:
    """Returns the place before the first record that it leaves, or the end."""
    updates, count = job.scratch.updates, len(job.scratch.updates)
    while count == len(updates):
        count, place = _list_updates(job, packet, place)
        # The memo is seldom in the cache. In a loop this short, the waits for it overlap.
        for each in range(count):
            updates[each].fetched = fetch(job.scratch.memo, updates[each].slot)
        done = _read_updates(job, cursor, count)
        if done < count:
            return updates[done].at, updates[done].index, updates[done].sizes_at, updates[done].left
    return place
