"""Columns of numbers as byte planes: all their lowest bytes, then all the next ones, and so on.

A plane of zeros is left out, so small numbers take little room with no type to declare.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.jit import kernel
from gem_stream.limits import MAX_LOG_ROWS
from gem_stream.log import stored
from gem_stream.log.parts import Parts

Column = NDArray[np.int64]
Bytes = NDArray[np.uint8]

_PLANES = 8
_MOST_CELLS = 8 * MAX_LOG_ROWS  # no row has more columns


@kernel
def _split(column: Column, planes: Bytes, used: int) -> tuple[int, int]:
    """Adds to the `used` bytes of `planes`. Returns the mask, and the bytes that are used then."""
    bits = mask = 0
    for row in range(len(column)):
        bits |= column[row]
    for plane in range(_PLANES):
        if bits >> 8 * plane & 0xFF:
            mask |= 1 << plane
            target = planes[used : used + len(column)]
            for row in range(len(column)):
                target[row] = column[row] >> 8 * plane & 0xFF
            used += len(column)
    return mask, used


@kernel
def _merge(planes: Bytes, counts: Column, masks: Bytes, cells: Column) -> None:
    start = used = 0
    for place in range(len(counts)):
        column = cells[start : start + counts[place]]
        for plane in range(_PLANES):
            if masks[place] >> plane & 1:
                source = planes[used : used + len(column)]
                for row in range(len(column)):
                    column[row] |= np.int64(source[row]) << 8 * plane
                used += len(column)
        start += len(column)


def pack_block(columns: Sequence[NDArray[Any]], text: bytes = b"") -> stored.Block:
    counts = [len(column) for column in columns]
    masks, planes, used = bytearray(), np.empty(_PLANES * sum(counts), np.uint8), 0
    for column in columns:
        mask, used = _split(np.require(column, np.int64, ("C", "W")), planes, used)
        masks.append(mask)
    return stored.Block(counts, bytes(masks), planes[:used].data, memoryview(text))


class Blocks:
    """The blocks of one record. Planes of zeros cost no bytes, so cells have a limit too."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._room = parts, _MOST_CELLS

    def read(self, section: stored.Section) -> stored.Block:
        return self._parts.read(section.part, stored.Block)

    def columns(self, block: stored.Block, wanted: int) -> list[Column]:
        """The first `wanted` columns: a later writer may add more."""
        counts, masks = block.counts, block.masks
        if not wanted <= len(counts) == len(masks):
            raise DamageError("a block lacks columns")
        size = sum(count * mask.bit_count() for count, mask in zip(counts, masks, strict=True))
        if size != len(block.planes):
            raise DamageError("a block's planes do not fit its columns")
        bounds = [0, *accumulate(counts[:wanted])]
        self._room -= bounds[-1]
        if self._room < 0:
            raise too_many_rows()
        cells = np.zeros(bounds[-1], np.int64)
        planes, kept = np.frombuffer(block.planes, np.uint8), np.array(counts[:wanted], np.int64)
        _merge(planes, kept, np.frombuffer(masks, np.uint8), cells)
        return [cells[start:stop] for start, stop in pairwise(bounds)]


def too_many_rows() -> DamageError:
    return DamageError(f"it is past the limit of {MAX_LOG_ROWS} rows")


def differences(column: NDArray[Any]) -> Column:
    """Each number less the one before. `np.cumsum` undoes it."""
    changes = column.astype(np.int64)
    changes[1:] -= column[:-1]
    return changes


def is_within(column: Column, stop: int) -> bool:
    """Whether all are from 0 up to, but not including, `stop`."""
    return not len(column) or int(column.view(np.uint64).max()) < stop
