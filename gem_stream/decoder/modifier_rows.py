"""Kernels that apply changes to the rows of `ActiveModifiers`, and say what began and ended.

A row holds one modifier until it is marked as removed, or is given to another. Nothing promises
that a modifier stays in its row, so one is also looked for by its serial.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.string_tables import ENTRY, NOT_FIXED, read_entry
from gem_stream.events import modifiers
from gem_stream.events.modifiers import (
    ABSENT,
    BEARER,
    CHANGE,
    DURATION,
    NAME,
    SERIAL,
    STEP,
    WIDTH,
    Cells,
    ModifierChange,
)
from gem_stream.jit import kernel
from gem_stream.limits import MAX_TABLE_ROWS
from gem_stream.wire.bits import Bytes
from gem_stream.wire.protobuf import MALFORMED, as_int32, find_field, read_field
from gem_stream.wire.record_arrays import RecordArray

FAULT = -1  # in place of a count of events
_COUNT, _DATA = 2, 3  # protobuf field numbers of a table update
_ENTRY_TYPE, _REMOVED = 1, 2  # a field number of a row's value, and one of its values
_COLUMNS = {
    2: BEARER,
    4: SERIAL,
    5: NAME,
    6: modifiers.ABILITY_LEVEL,
    7: modifiers.STACKS,
    8: modifiers.APPLIED,
    9: DURATION,
    10: modifiers.CASTER,
    11: modifiers.ABILITY,
    23: modifiers.IS_AURA,
    34: modifiers.AURA_OWNER,
}
_COLUMN_OF_NUMBER = np.array([_COLUMNS.get(number, -1) for number in range(max(_COLUMNS) + 1)])
_SERIAL_SLOTS = 1 << 18
_NO_ROW = -1


class ActiveRows(NamedTuple):
    cells: Cells  # by row
    is_active: NDArray[np.bool_]
    row_of_serial: NDArray[np.int32]  # by its low bits; only a hint, as serials can collide
    sent: NDArray[np.int32]  # room for the value that is being read
    entry: RecordArray  # and for its place in the update


def empty_rows() -> ActiveRows:
    return ActiveRows(
        np.zeros((MAX_TABLE_ROWS, WIDTH), np.int32),
        np.zeros(MAX_TABLE_ROWS, np.bool_),
        np.zeros(_SERIAL_SLOTS, np.int32),
        ABSENT.copy(),
        np.zeros(1, ENTRY),
    )


def copy_rows(rows: ActiveRows) -> ActiveRows:
    """Touches only the active rows, as the others then take no memory."""
    made, active = empty_rows(), np.flatnonzero(rows.is_active)
    made.cells[active], made.is_active[active] = rows.cells[active], True
    made.row_of_serial[:] = rows.row_of_serial
    return made


@kernel
def _read_value(data: Bytes, at: int, stop: int, sent: NDArray[np.int32]) -> tuple[bool, bool]:
    """Whether it is sound, and whether it is active. An empty value clears its row."""
    is_active = at < stop
    for column in range(WIDTH):
        sent[column] = ABSENT[column]
    while at < stop:
        number, value, _, at = read_field(data, at, stop)
        if number == MALFORMED:
            return False, False
        if number == _ENTRY_TYPE:
            is_active = value != _REMOVED
        elif 0 <= number < len(_COLUMN_OF_NUMBER) and _COLUMN_OF_NUMBER[number] >= 0:
            sent[_COLUMN_OF_NUMBER[number]] = as_int32(value)
    if sent[DURATION] < 0:  # a float with its sign bit set, as -1 is for no end
        sent[DURATION] = ABSENT[DURATION]
    return True, is_active


@kernel
def _holds_sent(rows: ActiveRows, row: int) -> bool:
    cells, sent = rows.cells, rows.sent
    is_same = cells[row, SERIAL] == sent[SERIAL] and cells[row, BEARER] == sent[BEARER]
    return rows.is_active[row] and is_same  # type: ignore[no-any-return]


@kernel
def _differs_from_sent(rows: ActiveRows, row: int) -> bool:
    differs = False
    for column in range(NAME, WIDTH):
        differs |= rows.cells[row, column] != rows.sent[column]
    return differs


@kernel
def _tell(rows: ActiveRows, row: int, change: int, frame: int, out: Cells, count: int) -> int:
    for column in range(WIDTH):
        out[count, column] = rows.cells[row, column]
    out[count, STEP], out[count, CHANGE] = frame, change
    rows.is_active[row] = change != ModifierChange.ENDED
    return count + 1


@kernel
def _set_row(
    data: Bytes, at: int, stop: int, row: int, frame: int, rows: ActiveRows, out: Cells, count: int
) -> int:
    """Adds up to three events to the `count` in `out`, and returns how many it has then."""
    is_sound, is_active = _read_value(data, at, stop, rows.sent)
    if not is_sound or count + 3 > len(out):
        return FAULT
    slot = rows.sent[SERIAL] & _SERIAL_SLOTS - 1
    earlier = row if _holds_sent(rows, row) else np.int64(rows.row_of_serial[slot])
    earlier = earlier if _holds_sent(rows, earlier) else _NO_ROW  # type: ignore[arg-type]
    if rows.is_active[row] and earlier != row:
        count = _tell(rows, row, ModifierChange.ENDED.value, frame, out, count)
    if earlier != _NO_ROW and not (is_active and rows.cells[earlier, NAME] == rows.sent[NAME]):
        count = _tell(rows, earlier, ModifierChange.ENDED.value, frame, out, count)  # type: ignore[arg-type]
        earlier = _NO_ROW
    if not is_active:
        return count
    is_news, change = True, ModifierChange.BEGUN.value
    if earlier != _NO_ROW:
        is_news, change = _differs_from_sent(rows, earlier), ModifierChange.CHANGED.value  # type: ignore[arg-type]
        rows.is_active[earlier] = False
    for column in range(WIDTH):
        rows.cells[row, column] = rows.sent[column]
    rows.is_active[row], rows.row_of_serial[slot] = True, row
    return _tell(rows, row, change, frame, out, count) if is_news else count


@kernel
def set_rows(
    data: Bytes, values: NDArray[np.int64], frame: int, rows: ActiveRows, out: Cells
) -> int:
    """Each of `values` is a row, and the bits at which its value starts and stops."""
    count = 0
    for place in range(len(values)):
        row, start, stop = values[place, 0], values[place, 1], values[place, 2]
        count = _set_row(data, start, stop, row, frame, rows, out, count)
        if count == FAULT:
            break
    return count


@kernel
def count_entries(data: Bytes, updates: RecordArray) -> int:
    total = 0
    for update in updates:
        entries = find_field(data, update.start, update.stop, _COUNT)[1]
        total += min(max(entries, 0), MAX_TABLE_ROWS)
    return total


@kernel
def apply_updates(
    data: Bytes, updates: RecordArray, varint_sizes: bool, rows: ActiveRows, out: Cells
) -> tuple[int, int]:
    """Returns how many of the updates are sound, and how many events those made."""
    count, entry = 0, rows.entry[0]
    for place in range(len(updates)):
        update, before = updates[place], count
        entries = find_field(data, update.start, update.stop, _COUNT)[1]
        _, _, at, stop = find_field(data, update.start, update.stop, _DATA)
        if not 0 <= entries <= MAX_TABLE_ROWS:
            return place, before
        row = -1
        for _ in range(entries):
            is_sound, at = read_entry(data, at, stop, row, NOT_FIXED, False, varint_sizes, entry)
            if not is_sound:
                return place, before
            row, start, end = entry.row, entry.value_start, entry.value_stop
            count = _set_row(data, start, end, row, update.frame, rows, out, count)
            if count == FAULT:
                return place, before
    return len(updates), count
