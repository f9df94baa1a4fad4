"""The 40 operations that lead from one field path to the next, and their Huffman codes.

Each operation is a row of one table, read left to right: drop indexes, adjust those that are
left, then append new ones. A list of paths starts from [-1].
"""

import heapq
from enum import IntEnum
from typing import NamedTuple


class Source(IntEnum):
    """Where a number comes from."""

    CONSTANT = 0  # nothing is read
    BITS = 1  # `Number.bits` bits
    PATH_VARINT = 2  # up to four flags, then 2, 4, 10, 17 or 31 bits
    BIT_VARINT = 3  # six bits, two of which say how many more follow
    ZIGZAG = 4


class Number(NamedTuple):
    source: Source = Source.CONSTANT
    bits: int = 0
    plus: int = 0


class Target(IntEnum):
    """Which indexes an operation adds to."""

    LAST = 0
    LAST_BUT_ONE = 1
    EACH_FLAGGED = 2  # a flag an index, first to last; a number follows each flag that is set


DROP_TO_TOP = 1 << 20  # as `drop`: keep only the first index


class Op(NamedTuple):
    weight: int
    add: Number = Number()
    target: Target = Target.LAST
    drop: Number = Number()
    appends: Number = Number()  # how many indexes
    appended: Number = Number()  # each of them
    counts_first: bool = False  # `appends` is read before `add`


def _const(value: int) -> Number:
    return Number(plus=value)


def _bits(count: int, plus: int = 0) -> Number:
    return Number(Source.BITS, count, plus)


def _path(plus: int = 0) -> Number:
    return Number(Source.PATH_VARINT, plus=plus)


def _ubit(plus: int = 0) -> Number:
    return Number(Source.BIT_VARINT, plus=plus)


def _zigzag(plus: int = 0) -> Number:
    return Number(Source.ZIGZAG, plus=plus)


def _pushes(add: Number) -> list[Op]:
    """Four operations that append two or three indexes, in either of two codings."""
    return [
        Op(0, add, appends=_const(count), appended=index)
        for count in (2, 3)
        for index in (_path(), _bits(5))
    ]


_ZERO, _ONE, _TOP, _EACH = _const(0), _const(1), _const(DROP_TO_TOP), Target.EACH_FLAGGED

OPS = [
    Op(36271, _ONE),  # 0
    Op(10334, _const(2)),
    Op(1375, _const(3)),
    Op(646, _const(4)),
    Op(4128, _path(5)),
    Op(35, appends=_ONE),  # 5
    Op(3, appends=_ONE, appended=_path()),
    Op(521, _ONE, appends=_ONE),
    Op(2942, _ONE, appends=_ONE, appended=_path()),
    Op(560, _path(), appends=_ONE),
    Op(471, _path(2), appends=_ONE, appended=_path(1)),  # 10
    Op(10530, _bits(3, 2), appends=_ONE, appended=_bits(3, 1)),
    Op(251, _bits(4, 2), appends=_ONE, appended=_bits(4, 1)),
    *_pushes(_ZERO),  # 13 to 16
    *_pushes(_ONE),  # 17 to 20
    *_pushes(_ubit(2)),  # 21 to 24
    Op(0, _ubit(), appends=_ubit(), appended=_path(), counts_first=True),  # 25
    Op(310, _zigzag(1), _EACH, appends=_ubit(), appended=_path()),
    Op(2, _ONE, drop=_ONE),
    Op(0, _path(1), drop=_ONE),
    Op(1837, _ONE, drop=_TOP),
    Op(149, _path(1), drop=_TOP),  # 30
    Op(300, _bits(3, 1), drop=_TOP),
    Op(634, _bits(6, 1), drop=_TOP),
    Op(0, _ONE, drop=_path()),
    Op(0, _zigzag(), drop=_path()),
    Op(1, _zigzag(), _EACH, drop=_path()),  # 35
    Op(76, _zigzag(), _EACH),
    Op(271, _ONE, Target.LAST_BUT_ONE),
    Op(99, _bits(4, -7), _EACH),
    Op(25474),  # 39
]
END = 39


def _huffman_codes() -> list[str]:
    """Join the two lightest nodes until one is left. On a tie the higher number goes first."""
    codes = [""] * len(OPS)
    heap = [(max(op.weight, 1), -number, [number]) for number, op in enumerate(OPS)]
    heapq.heapify(heap)
    for parent in range(len(OPS), 2 * len(OPS) - 1):
        pair = heapq.heappop(heap), heapq.heappop(heap)
        for bit, (_, _, leaves) in zip("01", pair, strict=True):
            for leaf in leaves:
                codes[leaf] = bit + codes[leaf]
        heapq.heappush(heap, (pair[0][0] + pair[1][0], -parent, pair[0][2] + pair[1][2]))
    return codes


CODES = _huffman_codes()  # of each operation, in reading order
