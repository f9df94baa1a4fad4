"""Writes a list of field paths, taking the shortest operation for each step.

The game does the same: each update of a real recording, written again, has its real length in bits.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from gem_stream.wire.bit_writer import NO_BITS, Bits, bit_varint, flag, join, path_varint, zigzag
from gem_stream.wire.path_ops import CODES, DROP_TO_TOP, END, OPS, Number, Op, Source, Target

FieldPath = tuple[int, ...]
START: FieldPath = (-1,)
_CODE_BITS = [(int(code[::-1], 2), len(code)) for code in CODES]
_SHORT_CODES_FIRST = sorted(range(END), key=lambda op: len(CODES[op]))


def encode_paths(paths: Iterable[FieldPath]) -> Bits:
    steps = [shortest_step(here, there)[1] for here, there in pairwise([START, *paths])]
    return join([*steps, _CODE_BITS[END]])


@lru_cache(maxsize=1 << 16)
def shortest_step(here: FieldPath, there: FieldPath) -> tuple[int, Bits]:
    """The operation's number, and its code and operands."""
    fitting: dict[int, Bits] = {}
    for op in _SHORT_CODES_FIRST:
        if any(size < len(CODES[op]) for _, size in fitting.values()):
            break
        if bits := encode_step(op, here, there):
            fitting[op] = bits
    best = min(fitting, key=lambda op: (fitting[op][1], -op))  # the game's choice in a tie
    return best, fitting[best]


def encode_step(op: int, here: FieldPath, there: FieldPath) -> Bits | None:
    """None where this operation cannot lead from one path to the other."""
    operands = _operands(OPS[op], here, there)
    fitting = [bits for bits in operands if bits is not None]
    return join([_CODE_BITS[op], *fitting]) if len(fitting) == len(operands) else None


def _operands(op: Op, here: FieldPath, there: FieldPath) -> list[Bits | None]:
    if op.drop.plus == DROP_TO_TOP:
        kept, drop = 1, NO_BITS if len(here) > 1 else None
    else:
        kept = len(here) - op.drop.plus if op.drop.source is Source.CONSTANT else len(there)
        drop = _number(op.drop, len(here) - kept)
    if not 1 <= kept <= min(len(here), len(there)):
        return [None]
    adds = _adds(op, [there[at] - here[at] for at in range(kept)])
    appends = [_number(op.appends, len(there) - kept)]
    middle = appends + adds if op.counts_first else adds + appends
    return [drop, *middle, *(_number(op.appended, index) for index in there[kept:])]


def _adds(op: Op, changes: list[int]) -> list[Bits | None]:
    if op.target is Target.EACH_FLAGGED:
        return [
            part
            for change in changes
            for part in (flag(change), _number(op.add, change) if change else NO_BITS)
        ]
    place = len(changes) - (1 if op.target is Target.LAST else 2)
    if place < 0 or any(change for at, change in enumerate(changes) if at != place):
        return [None]
    return [_number(op.add, changes[place])]


def _number(number: Number, wanted: int) -> Bits | None:
    value = wanted - number.plus
    match number.source:
        case Source.ZIGZAG:
            return zigzag(value)
        case Source.CONSTANT if value == 0:
            return NO_BITS
        case Source.BITS if 0 <= value < 1 << number.bits:
            return value, number.bits
        case Source.PATH_VARINT if value >= 0:
            return path_varint(value)
        case Source.BIT_VARINT if value >= 0:
            return bit_varint(value)
    return None
