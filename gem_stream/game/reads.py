"""Kernels that read the cells at any moment of the latest batch."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.schema import FieldKind
from gem_stream.game.cells import (
    ELEMENT,
    FIELD,
    FIRST,
    IDENTITY,
    INDEX,
    NAME,
    NEXT_OF_ENTITY,
    NONE,
    OUT_OF_VIEW,
    SERIAL_SHIFT,
    STOP,
    VALUE,
    Integers,
    Places,
    find,
)
from gem_stream.jit import kernel

Floats = NDArray[np.float64]
# A store's cells, buckets, saved values and order, and each field's kind. A plain tuple is passed
# to a kernel several times sooner than a named one, which counts for a single read.
Past = tuple[Integers, Places, Integers, Places, NDArray[np.uint8]]

WORLD_SIZE = 1 << 16  # twice the map's; a coordinate outside it is damage
POINT_KEYS = 5  # a position is made of the cell's x and y, the offset's x and y, and the identity
_CELL_SIZE = 128


class Traced(NamedTuple):
    """Values of the same shape, three ways."""

    field: Places  # NONE where the value is unknown
    value: Integers  # as in `Writes.value`
    number: Floats  # NaN where it is unknown or is text


@kernel
def _next_write(order: Places | Integers, low: int, high: int, moment: int) -> int:
    """The first place from `low` of a write at or after the moment. It is often near `low`."""
    for _ in range(2):
        if low == high or order[low] >= moment:
            return low
        low += 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if order[middle] < moment else (low, middle)
    return low


@kernel
def _replaced_at(past: Past, cell: int, place: int) -> tuple[int, int]:
    """The field and value before the write at a place. After the last write, the cell's own."""
    cells, _, saved, order, _ = past
    if cell == NONE:
        return NONE, 0
    if place == cells[cell, STOP]:
        return int(cells[cell, FIELD]), int(cells[cell, VALUE])  # NumPy's own overflow without JIT
    return int(saved[order[place], FIELD]), int(saved[order[place], VALUE])


@kernel
def _writes_of(past: Past, cell: int) -> tuple[int, int]:
    return (0, 0) if cell == NONE else (past[0][cell, FIRST], past[0][cell, STOP])


@kernel
def _value_at(past: Past, cell: int, moment: int) -> tuple[int, int]:
    first, stop = _writes_of(past, cell)
    return _replaced_at(past, cell, _next_write(past[3], first, stop, moment))


@kernel
def read(past: Past, index: int, name: int, element: int, moment: int) -> tuple[int, int]:
    """The field, which is NONE if the value is unknown, and the value."""
    return _value_at(past, find(past[0], past[1], index, name, element), moment)


@kernel
def _as_number(past: Past, field: int, value: int) -> float:
    if field < 0:
        return math.nan
    kind = past[4][field]
    if kind == FieldKind.FLOAT:
        return float(np.int64(value).view(np.float64))
    return float(value) if kind <= FieldKind.BOOL or kind == FieldKind.LENGTH else math.nan


@kernel
def _put(past: Past, out: Traced, row: int, column: int, found: tuple[int, int]) -> None:
    out.field[row, column], out.value[row, column] = found
    out.number[row, column] = _as_number(past, found[0], found[1])


@kernel
def trace(past: Past, keys: Integers, moments: Integers, out: Traced) -> None:
    """Reads each key at each moment. The moments rise, so a search goes on from the last."""
    for row in range(len(keys)):
        cell = find(past[0], past[1], keys[row, 0], keys[row, 1], keys[row, 2])
        place, stop = _writes_of(past, cell)
        for at in range(len(moments)):
            place = _next_write(past[3], place, stop, moments[at])
            _put(past, out, row, at, _replaced_at(past, cell, place))


@kernel
def read_each(
    past: Past, indexes: Integers, moments: Integers, keys: Integers, out: Traced
) -> None:
    """Reads each key, a name and an element, of each entity at that entity's own moment."""
    for row in range(len(keys)):
        for at in range(len(indexes)):
            _put(
                past, out, row, at, read(past, indexes[at], keys[row, 0], keys[row, 1], moments[at])
            )


@kernel
def read_elements(past: Past, cell: int, name: int, moment: int, out: Integers) -> int:
    """An array of the entity whose first cell is given, as rows of element, field and value."""
    count, cells = 0, past[0]
    while cell != NONE:
        if cells[cell, NAME] == name:
            field, value = _value_at(past, cell, moment)
            out[count, 0], out[count, 1], out[count, 2] = cells[cell, ELEMENT], field, value
            count += int(field != NONE)
        cell = cells[cell, NEXT_OF_ENTITY]
    return count


@kernel
def _point(cell_x: float, cell_y: float, x: float, y: float, identity: int) -> tuple[float, float]:
    x, y = cell_x * _CELL_SIZE + x, cell_y * _CELL_SIZE + y
    if identity & OUT_OF_VIEW or not (0 <= x < WORLD_SIZE - 1 and 0 <= y < WORLD_SIZE - 1):
        return math.nan, math.nan
    return float(np.float32(x)), float(np.float32(y))


@kernel
def _number(past: Past, index: int, name: int, moment: int) -> float:
    field, value = read(past, index, name, 0, moment)
    return _as_number(past, field, value)


@kernel
def read_point(past: Past, index: int, names: Integers, moment: int) -> tuple[float, float]:
    return _point(
        _number(past, index, names[0], moment),
        _number(past, index, names[1], moment),
        _number(past, index, names[2], moment),
        _number(past, index, names[3], moment),
        read(past, index, IDENTITY, 0, moment)[1],
    )


@kernel
def locate(found: Traced, points: NDArray[np.float32]) -> None:
    """Makes `points` by moment, entity and axis, of POINT_KEYS rows for each entity."""
    for entity in range(points.shape[1]):
        row, number = entity * POINT_KEYS, found.number
        for at in range(len(points)):
            points[at, entity, 0], points[at, entity, 1] = _point(
                number[row, at],
                number[row + 1, at],
                number[row + 2, at],
                number[row + 3, at],
                found.value[row + 4, at],
            )


@kernel
def last_moment_of(past: Past, index: int, serial: int, start: int, stop: int) -> int:
    """The last moment from `start` to `stop` at which this entity had the index, or NONE."""
    cell = find(past[0], past[1], index, IDENTITY, 0)
    first, last = _writes_of(past, cell)
    place, moment = _next_write(past[3], first, last, stop), stop
    while True:
        field, identity = _replaced_at(past, cell, place)
        if field != NONE and identity >> SERIAL_SHIFT == serial:
            return moment
        if place == first or past[3][place - 1] < start:
            return NONE
        place -= 1
        moment = int(past[3][place])


# The columns of a change. Its values are in rows 0 and 1 of a `Traced`: before and after.
STEP, OF_INDEX, OF_ELEMENT, OF_IDENTITY, CHANGE_WIDTH = range(5)


@kernel
def find_changes(
    past: Past, touched: Places, moments: Integers, changes: Integers, out: Traced
) -> int:
    """Each step in which one of the cells comes to hold another value. Returns their count."""
    count, cells, order = 0, past[0], past[3]
    for cell in touched:
        index, (place, stop), step = cells[cell, INDEX], _writes_of(past, cell), 0
        place = _next_write(order, place, stop, moments[0])
        while place < stop and order[place] < moments[-1]:  # a cut batch has later writes
            step = _next_write(moments, step + 1, len(moments), order[place] + 1) - 1
            before = _replaced_at(past, cell, place)
            place = _next_write(order, place, stop, moments[step + 1])
            after = _replaced_at(past, cell, place)
            was_there, earlier = read(past, index, IDENTITY, 0, moments[step])
            is_there, identity = read(past, index, IDENTITY, 0, moments[step + 1])
            if is_there == NONE:
                identity = earlier
            elif was_there == NONE or (earlier ^ identity) & ~OUT_OF_VIEW:
                before = NONE, 0  # it was another entity's
            if (before[0] == NONE) != (after[0] == NONE) or before[1] != after[1]:
                changes[STEP, count], changes[OF_INDEX, count] = step, index
                changes[OF_ELEMENT, count], changes[OF_IDENTITY, count] = (
                    cells[cell, ELEMENT],
                    identity,
                )
                _put(past, out, 0, count, before)
                _put(past, out, 1, count, after)
                count += 1
    return count
