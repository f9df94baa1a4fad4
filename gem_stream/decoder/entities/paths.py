"""Reads the paths of a field list, and follows each to its field."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.layout import NO_VARIANTS, Layout
from gem_stream.events.columns import ELEMENT_BITS
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ARRAY_LENGTH, MAX_LIST_FIELDS, MAX_PATH_DEPTH
from gem_stream.wire.bits import (
    Bytes,
    peek,
    read_bit_varint,
    read_bits,
    read_path_varint,
    read_zigzag,
)
from gem_stream.wire.path_ops import CODES, DROP_TO_TOP, END, OPS, Source, Target
from gem_stream.wire.send_tables import Model

Paths = NDArray[np.int32]  # a row a path: its depth, then its indexes
DEPTH = 0

_SHORT_BITS = 8  # most codes are found by one look-up in a table this wide
_LAST_PLAIN_STEP = 3  # operations up to this one add their number plus one
_CODE_BITS = np.array([len(code) for code in CODES], np.int64)
_CODE_VALUES = np.array([int(code[::-1], 2) for code in CODES], np.int64)

_DROP, _ADD, _APPENDS, _APPENDED = range(4)
_SOURCE, _BITS, _PLUS = range(3)
_NUMBERS = np.array([(op.drop, op.add, op.appends, op.appended) for op in OPS], np.int64)
_TARGETS = np.array([op.target for op in OPS], np.int64)
_COUNTS_FIRST = np.array([op.counts_first for op in OPS])


def _short_codes() -> NDArray[Any]:
    """By the next eight bits: the operation and its code's length, or 0 for a longer code."""
    table = np.zeros((1 << _SHORT_BITS, 2), np.uint8)
    for op, code in enumerate(CODES):
        if len(code) <= _SHORT_BITS:
            table[_CODE_VALUES[op] :: 1 << len(code)] = op, len(code)
    return table


_SHORT_CODES = _short_codes()


def path_buffer() -> Paths:
    return np.empty((MAX_LIST_FIELDS + 1, 1 + MAX_PATH_DEPTH), np.int32)


@kernel
def _read_op(data: Bytes, at: int) -> tuple[int, int]:
    word = peek(data, at)
    short = word & (1 << _SHORT_BITS) - 1
    op, bits = np.int64(_SHORT_CODES[short, 0]), np.int64(_SHORT_CODES[short, 1])
    if not bits:
        while word & (1 << _CODE_BITS[op]) - 1 != _CODE_VALUES[op]:  # some code always fits
            op += 1
        bits = _CODE_BITS[op]
    return op, at + bits  # type: ignore[return-value]


@kernel
def _read_number(data: Bytes, at: int, op: int, part: int) -> tuple[int, int]:
    source = _NUMBERS[op, part, _SOURCE]
    if source <= Source.BITS:
        value, at = read_bits(data, at, _NUMBERS[op, part, _BITS])
    elif source == Source.PATH_VARINT:
        value, at = read_path_varint(data, at)
    elif source == Source.BIT_VARINT:
        value, at = read_bit_varint(data, at)
    else:
        value, at = read_zigzag(data, at)
    return value + _NUMBERS[op, part, _PLUS], at


@kernel
def _add(paths: Paths, row: int, level: int, amount: int) -> None:
    """Saturates, so that an absurd step cannot wrap around to a sound index."""
    amount = max(min(amount, 2 * MAX_ARRAY_LENGTH), -2 * MAX_ARRAY_LENGTH)
    paths[row, level] += amount


@kernel
def _apply(data: Bytes, at: int, op: int, paths: Paths, row: int) -> int:
    """Change the path in `row` by one operation."""
    drop, at = _read_number(data, at, op, _DROP)
    is_to_top = _NUMBERS[op, _DROP, _PLUS] == DROP_TO_TOP
    depth = 1 if is_to_top else paths[row, DEPTH] - drop
    level = depth - 1 if _TARGETS[op] == Target.LAST_BUT_ONE else depth
    if level < 1:
        return faults.BAD_PATH
    appends = 0
    if _COUNTS_FIRST[op]:
        appends, at = read_bit_varint(data, at)
    is_flagged = _TARGETS[op] == Target.EACH_FLAGGED
    for each in range(1 if is_flagged else level, level + 1):
        flag, at = read_bits(data, at, 1) if is_flagged else (1, at)
        if flag:
            amount, at = _read_number(data, at, op, _ADD)
            _add(paths, row, each, amount)
    if not _COUNTS_FIRST[op]:
        appends, at = _read_number(data, at, op, _APPENDS)
    if depth + appends > MAX_PATH_DEPTH:
        return faults.BAD_PATH
    for each in range(depth + 1, depth + appends + 1):
        index, at = _read_number(data, at, op, _APPENDED)
        paths[row, each] = min(index, MAX_ARRAY_LENGTH)
    paths[row, DEPTH] = depth + appends
    return at


@kernel
def read_paths(data: Bytes, at: int, stop: int, paths: Paths) -> tuple[int, int]:
    """Fill `paths` from row 1 on. Return their count, and the next position or a fault."""
    paths[0, DEPTH], paths[0, 1] = 1, -1
    for row in range(1, len(paths)):
        op, at = _read_op(data, at)
        if op == END:
            return row - 1, at
        if at > stop:
            break
        for column in range(1 + MAX_PATH_DEPTH):
            paths[row, column] = paths[row - 1, column]
        if op <= _LAST_PLAIN_STEP:
            paths[row, paths[row, DEPTH]] += op + 1
        else:
            at = _apply(data, at, op, paths, row)
            if at < 0:
                return 0, at
    return 0, faults.LONG_LIST


@kernel
def _member(layout: Layout, members: int, index: int) -> int:
    place = layout.first_member[members] + index
    if index < 0 or place >= layout.first_member[members + 1]:
        return faults.NO_SUCH_FIELD
    return np.int64(layout.members[place])  # type: ignore[return-value]


@kernel
def follow(
    layout: Layout, class_id: int, variants: NDArray[np.uint8], paths: Paths, row: int
) -> tuple[int, int]:
    """The field id, or a fault, and the element. `variants` are the entity's pointers' choices."""
    field, element, level = _member(layout, class_id, paths[row, 1]), 0, 2
    while field >= 0 and level <= paths[row, DEPTH]:
        node, index = layout.nodes[field], np.int64(paths[row, level])
        level += 1
        if node.model == Model.POINTER:
            variant = 0 if node.variant_slot == NO_VARIANTS else variants[node.variant_slot]
            field = _member(layout, node.members + variant, index)  # type: ignore[arg-type]
            continue
        if node.model == Model.SIMPLE or not 0 <= index < node.capacity:
            return faults.NO_SUCH_FIELD, 0
        element = element << ELEMENT_BITS | index  # type: ignore[assignment]
        if node.model != Model.VARIABLE_TABLE:
            field += 1
        elif level <= paths[row, DEPTH]:
            field = _member(layout, node.members, paths[row, level])
            level += 1
        else:
            return faults.NO_SUCH_FIELD, 0
    return field, element
