"""Reads combat entries: message 554, or in 2015 the game event `dota_combatlog`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.combat import TYPE_SLOTS, Details
from gem_stream.events.combat_fields import DETAIL_NUMBERS, DETAILS, UNKNOWN
from gem_stream.jit import kernel
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.bits import Bytes, read_bits, read_varint
from gem_stream.wire.ids import Message
from gem_stream.wire.protobuf import MALFORMED, as_int32, find_field, read_field
from gem_stream.wire.record_arrays import RecordArray

NOWHERE = -1
_UNWANTED, _DAMAGED = -1, -2  # in place of a row count
_TYPE, _ASSISTS = DETAIL_NUMBERS["type"], DETAIL_NUMBERS["assist_players"]
_TIMESTAMP = DETAIL_NUMBERS["timestamp"]
_LAST_NUMBER = max(DETAILS)
_EVENT_ID, _EVENT_KEY, _KEY_FIRST_NUMBER = 2, 3, 3  # protobuf field numbers

_LEGACY_EVENT = b"dota_combatlog"
_LEGACY_KEYS = {
    "sourcename": "damage_source",
    "targetname": "target",
    "attackername": "attacker",
    "inflictorname": "inflictor",
    "targetsourcename": "target_source",
    "attackerillusion": "is_attacker_illusion",
    "targetillusion": "is_target_illusion",
    "attackerhero": "is_attacker_hero",
    "targethero": "is_target_hero",
    "timestampraw": "timestamp_raw",
    "ability_toggle_on": "is_ability_toggle_on",
    "ability_toggle_off": "is_ability_toggle_off",
}


class LegacyEvent(NamedTuple):
    event_id: int
    numbers: NDArray[np.int64]  # by key: the field that holds it in the newer form, or 0


NO_LEGACY_EVENT = LegacyEvent(-1, np.zeros(0, np.int64))


def find_legacy_event(listing: valve.GameEventList) -> LegacyEvent:
    for event in listing.events:
        if event.name == _LEGACY_EVENT:
            keys = [key.name.decode("ascii", "replace") for key in event.keys]
            numbers = [DETAIL_NUMBERS.get(_LEGACY_KEYS.get(key, key), 0) for key in keys]
            return LegacyEvent(event.id, np.array(numbers, np.int64))
    return NO_LEGACY_EVENT


class Entries(NamedTuple):
    frames: NDArray[np.int32]
    details: Details
    first_frame: int  # with an entry of any type, wanted or not
    damaged_frame: int  # the entries end before it


@kernel
def _put(out: Details, row: int, number: int, value: int, wanted: NDArray[np.bool_]) -> int:
    value = as_int32(value)
    if number == _TYPE and not wanted[value if 0 <= value < TYPE_SLOTS else TYPE_SLOTS - 1]:
        return _UNWANTED
    if not 0 < number <= _LAST_NUMBER:
        return row
    out.number[row], out.value[row] = number, value
    return row + 1


@kernel
def _put_unknown(data: Bytes, at: int, stop: int, out: Details, row: int) -> int:
    """A field with a new number is kept as it was sent, as nothing tells its type."""
    while at < stop:
        out.number[row] = UNKNOWN
        out.value[row], at = read_bits(data, at, 8)
        row += 1
    return row


@kernel
def _read_entry(
    data: Bytes, at: int, stop: int, wanted: NDArray[np.bool_], out: Details, row: int
) -> int:
    while at < stop and row >= 0:
        tag_start = at
        number, value, start, at = read_field(data, at, stop)
        if number == MALFORMED:
            return _DAMAGED
        if number > _LAST_NUMBER:
            row = _put_unknown(data, tag_start, at, out, row)
        elif start == at:
            row = _put(out, row, number, value, wanted)
        while number == _ASSISTS and start < at:  # the packed form of a repeated field
            value, start = read_varint(data, start)
            row = _put(out, row, number, value, wanted)
    return row


@kernel
def _read_key(data: Bytes, at: int, stop: int) -> int:
    """A game event's key holds its value in the field that its type names."""
    found = 0
    while at < stop:
        number, value, _, at = read_field(data, at, stop)
        if number >= _KEY_FIRST_NUMBER:
            found = value
    return found


@kernel
def _read_legacy_entry(
    data: Bytes,
    at: int,
    stop: int,
    numbers: NDArray[np.int64],
    wanted: NDArray[np.bool_],
    out: Details,
    row: int,
) -> int:
    key = 0
    while at < stop and row >= 0 and key < len(numbers):
        number, _, start, at = read_field(data, at, stop)
        if number == _EVENT_KEY:
            row = _put(out, row, numbers[key], _read_key(data, start, at), wanted)
            key += 1
    return row


@kernel
def _read_entries(
    data: Bytes,
    messages: RecordArray,
    legacy: LegacyEvent,
    wanted: NDArray[np.bool_],
    frames: NDArray[np.int32],
    out: Details,
) -> tuple[int, int, int]:
    count, first_frame = 0, NOWHERE
    for message in messages:
        at, stop, row = message.start, message.stop, np.int64(out.first[count])
        if message.type == Message.COMBAT_LOG_ENTRY:
            end = _read_entry(data, at, stop, wanted, out, row)  # type: ignore[arg-type]
        elif find_field(data, at, stop, _EVENT_ID)[1] == legacy.event_id:
            end = _read_legacy_entry(data, at, stop, legacy.numbers, wanted, out, row)  # type: ignore[arg-type]
        else:
            continue
        if end == _DAMAGED:
            return count, first_frame, message.frame
        if first_frame == NOWHERE:
            first_frame = message.frame
        if end != _UNWANTED:
            frames[count], out.first[count + 1] = message.frame, end
            count += 1
    return count, first_frame, NOWHERE


@kernel
def _find_timestamps(data: Bytes, messages: RecordArray, bits: NDArray[np.int32]) -> None:
    for place in range(len(messages) - 1, -1, -1):
        message = messages[place]
        if message.type == Message.COMBAT_LOG_ENTRY and not bits[message.frame]:
            bits[message.frame] = as_int32(
                find_field(data, message.start, message.stop, _TIMESTAMP)[1]
            )


def read_timestamps(data: Bytes, messages: RecordArray, frames: int) -> NDArray[np.float32]:
    """By frame: the raw time that its last entry states, wanted or not. It is 0 if none does."""
    bits = np.zeros(frames, np.int32)
    _find_timestamps(data, messages, bits)
    return bits.view(np.float32)


def read_combat_log(
    data: Bytes, messages: RecordArray, legacy: LegacyEvent, wanted: NDArray[np.bool_]
) -> Entries:
    """`messages` are combat entries and game events; `wanted` is a mask by type."""
    most_rows = int((messages["stop"] - messages["start"]).sum()) // 8  # each takes a byte or more
    frames, first = np.empty(len(messages), np.int32), np.zeros(len(messages) + 1, np.int32)
    out = Details(first, np.empty(most_rows, np.uint8), np.empty(most_rows, np.int32))
    count, first_frame, damaged = _read_entries(data, messages, legacy, wanted, frames, out)
    if damaged != NOWHERE:
        count = int(np.searchsorted(frames[:count], damaged))
    details = Details(first[: count + 1], out.number[: first[count]], out.value[: first[count]])
    return Entries(frames[:count], details, first_frame, damaged)
