"""Splits packets into their messages, and reads the envelopes of the common ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.messages import ID_SLOTS
from gem_stream.jit import kernel
from gem_stream.limits import MAX_PACKET_MESSAGES
from gem_stream.sources.frames import Frames
from gem_stream.wire.bits import Bytes, read_bit_varint, read_varint
from gem_stream.wire.ids import Command, Message
from gem_stream.wire.protobuf import MALFORMED, as_int32, find_field, read_field
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

ABSENT = -1

# One a frame. All but the first two fields come from its PacketEntities; positions are in bits.
PACKET = record_type(
    "step net_tick has_entities start stop records is_delta delta_from update_baseline baseline "
    "has_alternates has_visibility data_start data_stop sizes_start sizes_stop"
)
# The other messages that we use or pass on. `table` is the id of the string table that one updates.
MESSAGE = record_type("frame type start stop table")

_REFUSED = -1
_PACKET_DATA, _FULL_PACKET_PACKET, _TICK, _TABLE_ID = 3, 2, 1, 1  # protobuf field numbers
ALTERNATE_BASELINE = 15

_IS_USED = np.isin(np.arange(ID_SLOTS), list(Message))


class Split(NamedTuple):
    packets: RecordArray
    messages: RecordArray


@dataclass
class SplitFrames:
    """Some frames, split into messages, and how far they have been read."""

    frames: Frames
    packets: RecordArray
    is_step: NDArray[np.bool_]  # by frame
    messages: RecordArray  # of the steps
    combat_messages: RecordArray
    table_updates: RecordArray
    read: int = 0  # the entities of the frames before this are decoded
    batched: int = 0  # the frames before this are in batches


@kernel
def _read_entities_envelope(data: Bytes, at: int, stop: int, packet: ArrayRow) -> bool:
    packet.has_entities, packet.start, packet.stop = True, at, stop
    while at < stop:
        number, value, start, at = read_field(data, at, stop)
        if number == MALFORMED:
            return False
        if number == 2:
            packet.records = as_int32(value)
        elif number == 3:
            packet.is_delta = value != 0
        elif number == 4:
            packet.update_baseline = value != 0
        elif number == 5:
            packet.baseline = value & 1
        elif number == 6:
            packet.delta_from = as_int32(value)
        elif number == 7:
            packet.data_start, packet.data_stop = start, at
        elif number == 13:
            packet.sizes_start, packet.sizes_stop = start, at
        elif number == ALTERNATE_BASELINE:
            packet.has_alternates = True
        elif number == 16:
            packet.has_visibility = value != 0
    return True


@kernel
def _split_packet(
    data: Bytes, at: int, stop: int, frame: int, wanted: NDArray[np.bool_], found: Split, count: int
) -> int:
    packet, seen = found.packets[frame], 0
    while stop - at >= 8:
        kind, at = read_bit_varint(data, at)
        size, start = read_varint(data, at)
        seen += 1
        if not 0 <= size <= (stop - start) >> 3 or seen > MAX_PACKET_MESSAGES:
            return _REFUSED
        at = start + 8 * size
        if not wanted[min(kind, ID_SLOTS - 1)]:
            continue
        is_sound, table = True, 0
        if kind == Message.PACKET_ENTITIES:
            is_sound = not packet.has_entities and _read_entities_envelope(data, start, at, packet)
        elif kind == Message.TICK:
            is_sound, tick, _, _ = find_field(data, start, at, _TICK)
            packet.net_tick = tick & 0xFFFF_FFFF
        elif count == len(found.messages):
            return _REFUSED
        else:
            if kind == Message.UPDATE_STRING_TABLE:
                is_sound, table, _, _ = find_field(data, start, at, _TABLE_ID)
            message = found.messages[count]
            message.frame, message.type, message.table = frame, kind, table
            message.start, message.stop = start, at
            count += 1
        if not is_sound:
            return _REFUSED
    return count


@kernel
def _split_frames(
    data: Bytes, rows: RecordArray, bare: bool, wanted: NDArray[np.bool_], found: Split
) -> tuple[int, int]:
    """Return how many frames are sound, and how many messages they hold."""
    count = 0
    for frame in range(len(rows)):
        command, start, stop = rows[frame].command, 8 * rows[frame].start, 8 * rows[frame].stop
        found.packets[frame].net_tick = ABSENT
        is_sound = True
        if command == Command.FULL_PACKET:
            is_sound, _, start, stop = find_field(data, start, stop, _FULL_PACKET_PACKET)
        elif command != Command.PACKET and command != Command.SIGNON_PACKET:
            continue
        if is_sound and (command == Command.FULL_PACKET or not bare):
            is_sound, _, start, stop = find_field(data, start, stop, _PACKET_DATA)
        if not is_sound:
            return frame, count
        reached = _split_packet(data, start, stop, frame, wanted, found, count)
        if reached == _REFUSED:
            return frame, count
        count = reached
    return len(rows), count


def split(frames: Frames, passed_on: NDArray[np.bool_] = _IS_USED) -> Split:
    """Stops before a malformed packet, or one whose messages there is no more room for.

    `passed_on` is a mask by id, of the messages to find besides those that the decoder uses.
    """
    found = Split(np.zeros(len(frames.rows), PACKET), np.empty(MAX_PACKET_MESSAGES, MESSAGE))
    wanted = _IS_USED | passed_on
    sound, count = _split_frames(frames.data, frames.rows, frames.bare_packets, wanted, found)
    return Split(found.packets[:sound], found.messages[:count])


def of_frames(messages: RecordArray, start: int, stop: int) -> RecordArray:
    first, last = messages["frame"].searchsorted((start, stop))
    return messages[first:last]
