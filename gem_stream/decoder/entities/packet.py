"""Reads the entity records of many packets in one call.

A packet is read whole and then applied, so a fault leaves no trace of it in the output or slots.
"""

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.field_list import note_variant, read_field_list
from gem_stream.decoder.entities.memo import remember
from gem_stream.decoder.entities.state import NONE, UNREADABLE, Baselines, Job
from gem_stream.decoder.entities.updates import read_known_updates
from gem_stream.decoder.entities.wanted import EVERYTHING, LIFETIME
from gem_stream.decoder.packets import ALTERNATE_BASELINE
from gem_stream.events.columns import Change
from gem_stream.events.squash import append_writes, keep_wanted, squash
from gem_stream.jit import kernel
from gem_stream.wire.bits import read_bit_varint, read_bits, read_varint
from gem_stream.wire.ids import SERIAL_BITS, EntityCommand
from gem_stream.wire.protobuf import find_field, read_field
from gem_stream.wire.record_arrays import ArrayRow, RecordArray

_NO_LIST, _VISIBLE = 1, 2  # the visibility bits of an update
_DELETION_LIST_BITS = 12  # the least that a list with one deletion takes; padding takes less


@kernel
def has_sizes(packet: ArrayRow) -> bool:
    """Whether the packet gives each field list's length.

    Beside visibility bits the lengths are not used, for no real bytes show what they span there.
    """
    return bool(packet.sizes_stop > packet.sizes_start and not packet.has_visibility)


@kernel
def _emit(job: Job, cursor: ArrayRow, change: int, least_wanted: int) -> None:
    if job.wanted.need[cursor.class_id] >= least_wanted:
        entities, row = job.out.entities, cursor.events
        entities.step[row], entities.change[row] = cursor.step, change
        entities.index[row], entities.serial[row] = cursor.index, cursor.serial
        entities.class_id[row] = cursor.class_id
        cursor.events += 1
        entities.first_write[cursor.events] = cursor.writes


@kernel
def _hold_slot_change(job: Job, cursor: ArrayRow, class_id: int) -> None:
    change = job.scratch.changes[cursor.changes]
    change.index, change.class_id, change.serial = cursor.index, class_id, cursor.serial
    cursor.changes += 1


@kernel
def _baseline_span(baselines: Baselines, packet: ArrayRow, cursor: ArrayRow) -> tuple[int, int]:
    """The alternate that the entity was given, else its own baseline, else its class's."""
    alternate = baselines.alternate_row[cursor.index]
    own = baselines.of_entity[packet.baseline, cursor.index]
    if alternate == NONE and packet.is_delta and own.class_id == cursor.class_id:
        return own.start, own.stop
    for row in (alternate, baselines.row_of_class[cursor.class_id]):
        if 0 <= row < len(baselines.of_row) and baselines.of_row[row].class_id == cursor.class_id:
            return baselines.of_row[row].start, baselines.of_row[row].stop
    return 0, 0


@kernel
def _copy_baseline(job: Job, packet: ArrayRow, cursor: ArrayRow) -> tuple[int, int]:
    """Return the next row or a fault, and the text used."""
    pool, writes, variants = job.baselines.pool, job.out.writes, job.slots.variants[cursor.index]
    start, stop = _baseline_span(job.baselines, packet, cursor)
    if start == UNREADABLE:
        return faults.BAD_BASELINE, 0
    has_room = cursor.writes + stop - start <= len(writes.field)
    if not has_room or cursor.text + len(pool.text) > len(writes.text):
        return faults.NO_ROOM, 0
    for pointer in range(len(variants)):
        variants[pointer] = 0
    for row in range(start, stop):
        note_variant(job.layout.nodes[pool.field[row]], pool.value[row], variants)
    return append_writes(pool, start, stop, writes, cursor.writes, cursor.text)


@kernel
def _read_fields(job: Job, packet: ArrayRow, cursor: ArrayRow, at: int, is_create: bool) -> int:
    """Read or skip the field list of a create or an update."""
    is_wanted = job.wanted.need[cursor.class_id] >= (LIFETIME if is_create else EVERYTHING)
    is_sized, stop = has_sizes(packet), packet.data_stop
    if is_sized:
        size, cursor.sizes_at = read_varint(job.data, cursor.sizes_at)
        if cursor.sizes_at > packet.sizes_stop or not 0 <= size <= stop - at:
            return faults.OVERRUN
        stop = at + size
        if not is_wanted:
            return int(stop)
    tally, start = job.out.tally[0], at
    tally.class_id, tally.listed = cursor.class_id, 0
    row, text = _copy_baseline(job, packet, cursor) if is_create else (cursor.writes, cursor.text)
    if row < 0:
        return row
    at, row, text = read_field_list(
        job.data, at, stop, is_sized or job.trusts_guesses, job.layout, cursor.class_id,
        job.slots.variants[cursor.index], job.scratch, job.out, row, text,
    )  # fmt: skip
    if at >= 0 and (at > stop or (is_sized and at < stop)):
        return faults.WRONG_LENGTH
    if at < 0 or not is_wanted:
        return at
    wanted = job.wanted.masks[job.wanted.mask[cursor.class_id]]
    row = keep_wanted(job.out.writes, cursor.writes, row, wanted)
    if is_create:
        if 4 * (row - cursor.writes) > len(job.scratch.squasher.table):
            return faults.LONG_LIST
        row = squash(job.scratch.squasher, job.out.writes, cursor.writes, row)
    elif is_sized and not job.slots.has_left[cursor.index]:
        remember(
            job.scratch.memo, job.data, (start, tally.values_at, stop),
            job.wanted.alike[cursor.class_id],
            job.scratch.listed[: tally.listed], job.layout, wanted,
        )  # fmt: skip
    cursor.writes, cursor.text = row, text
    return at


@kernel
def _move_to(job: Job, cursor: ArrayRow, index: int) -> int:
    """Make the entity in a slot the current one. Return 0 or a fault."""
    job.out.tally[0].index = index
    if not 0 <= index < len(job.slots.class_id):
        return faults.BAD_INDEX
    if cursor.events + 2 > len(job.out.entities.step):
        return faults.NO_ROOM
    cursor.index = index
    cursor.class_id, cursor.serial = job.slots.class_id[index], job.slots.serial[index]
    return 0


@kernel
def _leave(job: Job, cursor: ArrayRow) -> None:
    job.slots.has_left[cursor.index] = True
    _emit(job, cursor, Change.LEFT.value, EVERYTHING)


@kernel
def _remove(job: Job, cursor: ArrayRow, command: int) -> None:
    if cursor.class_id == NONE:
        return
    if command == EntityCommand.DELETE:
        _hold_slot_change(job, cursor, NONE)
        _emit(job, cursor, Change.DELETED.value, LIFETIME)
    else:
        _leave(job, cursor)


@kernel
def _read_record(job: Job, packet: ArrayRow, cursor: ArrayRow, at: int) -> int:
    data = job.data
    command, at = read_bits(data, at, 2)
    if command == EntityCommand.LEAVE or command == EntityCommand.DELETE:
        _remove(job, cursor, command)
        return at
    is_create, visibility = command == EntityCommand.CREATE, _VISIBLE
    if is_create:
        class_id, at = read_bits(data, at, job.layout.class_bits)
        if class_id >= job.layout.class_count:
            return faults.BAD_CLASS
        if cursor.class_id != NONE and cursor.class_id != class_id:
            _emit(job, cursor, Change.REPLACED.value, LIFETIME)
        cursor.class_id = class_id
        cursor.serial, at = read_bits(data, at, SERIAL_BITS)
        _spawn_group, at = read_varint(data, at)
        _hold_slot_change(job, cursor, cursor.class_id)
    elif cursor.class_id == NONE:
        return faults.NO_ENTITY
    elif packet.has_visibility:
        visibility, at = read_bits(data, at, 2)
    if not visibility & _NO_LIST:
        at = _read_fields(job, packet, cursor, at, is_create)
    if is_create:
        _emit(job, cursor, Change.CREATED.value, LIFETIME)
    elif visibility != _NO_LIST:
        _emit(job, cursor, Change.UPDATED.value, EVERYTHING)
    if not visibility & _VISIBLE:
        _leave(job, cursor)
    return at


@kernel
def _read_deletions(job: Job, packet: ArrayRow, cursor: ArrayRow, at: int) -> int:
    """The list that ends a delta in builds before April 2024."""
    count, at = read_bit_varint(job.data, at)
    if count > len(job.slots.class_id):
        return faults.BAD_INDEX
    if cursor.events + count + 2 > len(job.out.entities.step):
        return faults.NO_ROOM  # now, as the packet cannot be read again once slots have changed
    _apply_slot_changes(job, cursor)  # the list may name an entity that the packet has deleted
    index = -1
    for _ in range(count):
        step, at = read_bit_varint(job.data, at)
        index += step
        fault = _move_to(job, cursor, index) if at <= packet.data_stop else faults.OVERRUN
        if fault:
            return fault
        _remove(job, cursor, EntityCommand.DELETE.value)
        _apply_slot_changes(job, cursor)
    return at


@kernel
def _read_alternates(job: Job, packet: ArrayRow) -> None:
    at = packet.start
    while at < packet.stop:
        number, _, start, at = read_field(job.data, at, packet.stop)
        if number == ALTERNATE_BASELINE:
            index, row = (
                find_field(job.data, start, at, 1)[1],
                find_field(job.data, start, at, 2)[1],
            )
            if 0 <= index < len(job.baselines.alternate_row):
                job.baselines.alternate_row[index] = row if 0 <= row < 1 << 31 else NONE


@kernel
def _apply_slot_changes(job: Job, cursor: ArrayRow) -> None:
    for change in job.scratch.changes[: cursor.changes]:
        job.slots.class_id[change.index] = change.class_id
        job.slots.serial[change.index] = change.serial
        job.slots.has_left[change.index] = False
        if change.class_id == NONE:
            job.baselines.alternate_row[change.index] = NONE
            job.baselines.of_entity[0, change.index].class_id = NONE
            job.baselines.of_entity[1, change.index].class_id = NONE
    cursor.changes = 0


@kernel
def _read_packet(job: Job, packet: ArrayRow, cursor: ArrayRow) -> int:
    """Return 0 or a fault."""
    if packet.has_alternates:
        _read_alternates(job, packet)
    at, index, left = packet.data_start, -1, packet.records
    while left > 0:
        if has_sizes(packet):
            place = at, index, cursor.sizes_at, left
            at, index, cursor.sizes_at, left = read_known_updates(job, packet, cursor, place)
            if not left:
                break
        left -= 1
        step, at = read_bit_varint(job.data, at)
        index += step + 1
        at = _move_to(job, cursor, index) or _read_record(job, packet, cursor, at)
        if not 0 <= at <= packet.data_stop:
            return min(at, 0) or faults.OVERRUN
    if packet.is_delta and packet.data_stop - at >= _DELETION_LIST_BITS:
        at = _read_deletions(job, packet, cursor, at)
    if at < 0:
        return at  # type: ignore[no-any-return]
    return faults.LEFTOVER if packet.data_stop - at >= _DELETION_LIST_BITS else 0


@kernel
def read_packets(job: Job, packets: RecordArray, start: int, stop: int) -> tuple[int, int]:
    """Return the frame that was reached, and 0 or the fault in it."""
    cursor, tally = job.cursor[0], job.out.tally[0]
    for frame in range(start, stop):
        packet = packets[frame]
        if not packet.has_entities:
            continue
        cursor.events, cursor.writes, cursor.text = tally.events, tally.writes, tally.text
        cursor.step, cursor.changes, cursor.sizes_at = packet.step, 0, packet.sizes_start
        fault = _read_packet(job, packet, cursor)
        if fault:
            return frame, fault
        _apply_slot_changes(job, cursor)
        tally.events, tally.writes, tally.text = cursor.events, cursor.writes, cursor.text
    return stop, 0
