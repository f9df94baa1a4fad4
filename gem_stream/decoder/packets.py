"""Splits packets into their messages, and reads the envelopes of the common ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.jit import kernel
from gem_stream.limits import MAX_PACKET_MESSAGES
from gem_stream.sources.frames import Frames
from gem_stream.wire.bits import Bytes, read_bit_varint, read_varint
from gem_stream.wire.ids import Command, Message
from gem_stream.wire.protobuf import MALFORMED, as_int32, find_field, read_field
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

ABSENT = -1

# One a frame. All but the first five fields come from its PacketEntities; positions are in bits.
PACKET = record_type(
    "step net_tick messages_start messages_stop message_count "
    "has_entities start stop records is_delta delta_from update_baseline baseline "
    "has_alternates has_visibility data_start data_stop sizes_start sizes_stop"
)
# The other messages that we use. `table` is the id of the string table that one updates.
MESSAGE = record_type("frame type start stop table")

_REFUSED = -1
_PACKET_DATA, _FULL_PACKET_PACKET, _TICK, _TABLE_ID = 3, 2, 1, 1  # protobuf field numbers
ALTERNATE_BASELINE = 15

_IS_USED = np.isin(np.arange(max(Message) + 1), list(Message))


class Split(NamedTuple):
    packets: RecordArray
    messages: RecordArray


@dataclass
class SplitFrames:
    """Some frames, split into messages, and how far they have been read."""

    frames: Frames
    packets: RecordArray
    is_step: NDArray[np.bool_]  # by frame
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
def read_message_header(data: Bytes, at: int) -> tuple[int, int, int]:
    """A message's id, its size in bytes, and where those start."""
    kind, at = read_bit_varint(data, at)
    size, start = read_varint(data, at)
    return kind, size, start


@kernel
def _split_packet(data: Bytes, at: int, stop: int, frame: int, found: Split, count: int) -> int:
    packet = found.packets[frame]
    packet.messages_start, packet.messages_stop = at, stop
    while stop - at >= 8:
        kind, size, start = read_message_header(data, at)
        packet.message_count += 1
        if not 0 <= size <= (stop - start) >> 3 or packet.message_count > MAX_PACKET_MESSAGES:
            return _REFUSED
        at = start + 8 * size
        if kind >= len(_IS_USED) or not _IS_USED[kind]:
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
def _split_frames(data: Bytes, rows: RecordArray, bare: bool, found: Split) -> tuple[int, int]:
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
        reached = _split_packet(data, start, stop, frame, found, count) if is_sound else _REFUSED
        if reached < 0:
            return frame, count
        count = reached
    return len(rows), count


def split(frames: Frames) -> Split:
    """Stops before a malformed packet, or one whose messages there is no more room for."""
    found = Split(np.zeros(len(frames.rows), PACKET), np.empty(MAX_PACKET_MESSAGES, MESSAGE))
    sound, count = _split_frames(frames.data, frames.rows, frames.bare_packets, found)
    return Split(found.packets[:sound], found.messages[:count])
