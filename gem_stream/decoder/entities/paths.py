"""Reads a field path, and follows it to its field."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.layout import NO_VARIANTS, Layout
from gem_stream.events.columns import ELEMENT_BITS
from gem_stream.jit import kernel
from gem_stream.limits import MAX_PATH_DEPTH
from gem_stream.wire.bits import (
    Bytes,
    peek,
    read_bit_varint,
    read_bits,
    read_path_varint,
    read_zigzag,
)
from gem_stream.wire.path_ops import CODES, DROP_TO_TOP, END, OPS, Number, Op, Source, Target
from gem_stream.wire.send_tables import Model

Path = NDArray[np.int64]  # MAX_PATH_DEPTH indexes, of which the first `depth` count
Members = tuple[int, int]  # where a class's or a table's fields start and stop in `Layout.members`

_SHORT_BITS = 12  # all but the rarest codes are found by one look-up in a table this wide
_LAST_PLAIN_STEP = 3  # operations up to this one add their number plus one
_CODE_BITS = np.array([len(code) for code in CODES], np.int64)
_CODE_VALUES = np.array([int(code[::-1], 2) for code in CODES], np.int64)

_DROP, _ADD, _APPENDS, _APPENDED = range(4)
_SOURCE, _BITS, _PLUS = range(3)
_NUMBERS = np.array([(op.drop, op.add, op.appends, op.appended) for op in OPS], np.int64)
_TARGETS = np.array([op.target for op in OPS], np.int64)
_COUNTS_FIRST = np.array([op.counts_first for op in OPS])


def _is_simple(op: Op) -> bool:
    """Nearly all that the game sends: stay or go to the top, add, and perhaps append one index."""
    return (
        op.target is Target.LAST
        and op.drop in (Number(), Number(plus=DROP_TO_TOP))
        and op.appends in (Number(), Number(plus=1))
        and max(op.add.source, op.appended.source) <= Source.PATH_VARINT
    )


_IS_SIMPLE = np.array([_is_simple(op) for op in OPS])


def _short_codes() -> NDArray[Any]:
    """By the next bits: the operation and its code's length, or 0 for a longer code."""
    table = np.zeros((1 << _SHORT_BITS, 2), np.uint8)
    for op, code in enumerate(CODES):
        if len(code) <= _SHORT_BITS:
            table[_CODE_VALUES[op] :: 1 << len(code)] = op, len(code)
    return table


_SHORT_CODES = _short_codes()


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
def _read_simple_number(data: Bytes, at: int, op: int, part: int) -> tuple[int, int]:
    if _NUMBERS[op, part, _SOURCE] == Source.PATH_VARINT:
        value, at = read_path_varint(data, at)
    else:
        value, at = read_bits(data, at, _NUMBERS[op, part, _BITS])
    return value + _NUMBERS[op, part, _PLUS], at


@kernel
def _read_number(data: Bytes, at: int, op: int, part: int) -> tuple[int, int]:
    source = _NUMBERS[op, part, _SOURCE]
    if source <= Source.PATH_VARINT:
        return _read_simple_number(data, at, op, part)
    value, at = read_bit_varint(data, at) if source == Source.BIT_VARINT else read_zigzag(data, at)
    return value + _NUMBERS[op, part, _PLUS], at


@kernel
def _apply_simple(data: Bytes, at: int, op: int, path: Path, depth: int) -> tuple[int, int]:
    """What `_apply` does, in a third of the time."""
    depth = 1 if _NUMBERS[op, _DROP, _PLUS] else depth
    amount, at = _read_simple_number(data, at, op, _ADD)
    path[depth - 1] += amount
    if not _NUMBERS[op, _APPENDS, _PLUS]:
        return depth, at
    if depth == MAX_PATH_DEPTH:
        return depth, faults.BAD_PATH
    path[depth], at = _read_simple_number(data, at, op, _APPENDED)
    return depth + 1, at


@kernel
def _apply(data: Bytes, at: int, op: int, path: Path, depth: int) -> tuple[int, int]:
    drop, at = _read_number(data, at, op, _DROP)
    depth = 1 if _NUMBERS[op, _DROP, _PLUS] == DROP_TO_TOP else depth - drop
    level = depth - 2 if _TARGETS[op] == Target.LAST_BUT_ONE else depth - 1
    if level < 0:
        return depth, faults.BAD_PATH
    appends = 0
    if _COUNTS_FIRST[op]:
        appends, at = read_bit_varint(data, at)
    if _TARGETS[op] == Target.EACH_FLAGGED:
        for each in range(depth):
            flag, at = read_bits(data, at, 1)
            amount, at = _read_number(data, at, op, _ADD) if flag else (0, at)
            path[each] += amount
    else:
        amount, at = _read_number(data, at, op, _ADD)
        path[level] += amount
    if not _COUNTS_FIRST[op]:
        appends, at = _read_number(data, at, op, _APPENDS)
    if depth + appends > MAX_PATH_DEPTH:
        return depth, faults.BAD_PATH
    for each in range(depth, depth + appends):
        path[each], at = _read_number(data, at, op, _APPENDED)
    return depth + appends, at


@kernel
def next_path(data: Bytes, at: int, path: Path, depth: int) -> tuple[int, int]:
    """Change `path` by one operation. Return its depth, 0 at the end, and a position or fault."""
    op, at = _read_op(data, at)
    if op == END:
        return 0, at
    if op <= _LAST_PLAIN_STEP:
        path[depth - 1] += op + 1
        return depth, at
    if _IS_SIMPLE[op]:
        return _apply_simple(data, at, op, path, depth)
    return _apply(data, at, op, path, depth)


@kernel
def members_of(layout: Layout, list_id: int) -> Members:
    return layout.first_member[list_id], layout.first_member[list_id + 1]


@kernel
def _member(layout: Layout, members: Members, index: int) -> int:
    first, stop = members
    if not 0 <= index < stop - first:
        return faults.NO_SUCH_FIELD
    return np.int64(layout.members[first + index])  # type: ignore[return-value]


@kernel
def follow(
    layout: Layout, top: Members, variants: NDArray[np.uint8], path: Path, depth: int
) -> tuple[int, int]:
    """The field id, or a fault, and the element.

    `top` are the members of the entity's class, and `variants` its pointers' choices.
    """
    field, element, level = _member(layout, top, path[0]), 0, 1
    while level < depth and field >= 0:
        node, index = layout.nodes[field], path[level]
        level += 1
        if node.model == Model.POINTER:
            variant = 0 if node.variant_slot == NO_VARIANTS else variants[node.variant_slot]
            field = _member(layout, members_of(layout, node.members + variant), index)
            continue
        if node.model == Model.SIMPLE or not 0 <= index < node.capacity:
            return faults.NO_SUCH_FIELD, 0
        element = element << ELEMENT_BITS | index
        if node.model != Model.VARIABLE_TABLE:
            field += 1
        elif level < depth:
            field = _member(layout, members_of(layout, node.members), path[level])
            level += 1
        else:
            return faults.NO_SUCH_FIELD, 0
    return field, element
