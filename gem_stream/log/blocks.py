"""Columns of numbers as byte planes: all their lowest bytes, then all the next ones, and so on.

A plane of zeros is left out, so small numbers take little room with no type to declare. A record
has hundreds of blocks, so each function here takes many at once. Where one has `changing`, that
many columns at the start hold each number's change from the one before it, in zigzag.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.jit import kernel
from gem_stream.limits import MAX_LOG_ROWS
from gem_stream.log import stored

Column = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Cut = tuple[NDArray[Any], Column]  # an array, and the bounds between the blocks' shares of it

MAX_INT64 = (1 << 63) - 1
_PLANES = 8
_MOST_CELLS = 8 * MAX_LOG_ROWS  # no row has more columns


@kernel
def zigzag(change: int) -> int:
    return change << 1 ^ change >> 63


@kernel
def unzigzag(cell: int) -> int:
    return cell >> 1 & MAX_INT64 ^ -(cell & 1)


@kernel
def _to_changes(column: Column, bounds: Column, out: Column) -> None:
    for block in range(len(bounds) - 1):
        last = 0
        for row in range(bounds[block], bounds[block + 1]):
            out[row], last = zigzag(column[row] - last), column[row]


@kernel
def _from_changes(column: Column) -> None:
    last = 0
    for row in range(len(column)):
        last = column[row] = last + unzigzag(column[row])


@kernel
def _split(column: Column, bounds: Column, planes: Bytes, masks: Column, stops: Column) -> None:
    """Gives each block's mask, and where its planes stop."""
    used = 0
    for block in range(len(masks)):
        cells, bits, mask = column[bounds[block] : bounds[block + 1]], 0, 0
        for row in range(len(cells)):
            bits |= cells[row]
        for plane in range(_PLANES):
            if bits >> 8 * plane & 0xFF:
                mask |= 1 << plane
                target = planes[used : used + len(cells)]
                for row in range(len(cells)):
                    target[row] = cells[row] >> 8 * plane & 0xFF
                used += len(cells)
        masks[block], stops[block] = mask, used


def _split_column(
    column: NDArray[Any], bounds: Column, is_changing: bool
) -> Iterator[tuple[int, int, memoryview]]:
    """Each block's count, mask and planes."""
    cells = np.require(column, np.int64, ("C", "W"))
    if is_changing:
        _to_changes(cells, bounds, changes := np.empty_like(cells))
        cells = changes
    planes = np.empty(_PLANES * len(cells), np.uint8)
    masks, stops = np.empty((2, len(bounds) - 1), np.int64)
    _split(cells, bounds, planes, masks, stops)
    return zip(np.diff(bounds).tolist(), masks.tolist(), _shares(planes, [0, *stops]), strict=True)


def _shares(data: Bytes, bounds: Sequence[int] | Column) -> Iterator[memoryview]:
    whole = data.data
    return (whole[start:stop] for start, stop in pairwise(bounds))


def pack_blocks(
    columns: Sequence[Cut], text: Cut | None = None, changing: int = 0
) -> Iterator[stored.Block]:
    texts = _shares(*text or (np.empty(0, np.uint8), [0] * len(columns[0][1])))
    split = (_split_column(*each, number < changing) for number, each in enumerate(columns))
    for own_text, *shares in zip(texts, *split, strict=True):
        counts, masks, planes = zip(*shares, strict=True)
        yield stored.Block(list(counts), bytes(masks), memoryview(b"".join(planes)), own_text)


def pack_block(columns: Sequence[NDArray[Any]], text: bytes = b"") -> stored.Block:
    whole = [(each, np.array([0, len(each)])) for each in (*columns, np.frombuffer(text, np.uint8))]
    return next(pack_blocks(whole[:-1], whole[-1]))


@kernel
def _merge(
    planes: Bytes,
    stops: Column,
    counts: Column,
    masks: Bytes,
    places: Column,
    changing: int,
    cells: Column,
) -> bool:
    """Returns False if a block lacks planes. `places` is where each column starts in `cells`."""
    used, width = 0, len(places)
    for block in range(len(stops)):
        for number in range(width):
            count, mask = counts[block * width + number], masks[block * width + number]
            column = cells[places[number] : places[number] + count]
            places[number] += count
            for row in range(len(column)):
                column[row] = 0
            for plane in range(_PLANES):
                if mask >> plane & 1:
                    if used + count > stops[block]:
                        return False
                    source = planes[used : used + count]
                    for row in range(len(column)):
                        column[row] |= np.int64(source[row]) << 8 * plane
                    used += count
            if number < changing:
                _from_changes(column)
        used = stops[block]
    return True


def columns_of(blocks: Sequence[stored.Block], width: int, changing: int = 0) -> list[Column]:
    """The first `width` columns, each with every block's cells. A later writer may add more."""
    counts = [count for block in blocks for count in block.counts[:width]]
    masks = b"".join([block.masks[:width] for block in blocks])
    if not len(counts) == len(masks) == width * len(blocks):
        raise DamageError("a block lacks columns")
    lengths = [sum(counts[number::width]) for number in range(width)]
    if max(lengths) > MAX_LOG_ROWS or sum(lengths) > _MOST_CELLS:  # zeros cost a file no bytes
        raise too_many_rows()
    planes, bounds = [block.planes for block in blocks], [0, *accumulate(lengths)]
    cells = np.empty(bounds[-1], np.int64)
    is_sound = _merge(
        np.frombuffer(b"".join(planes), np.uint8),
        np.array([*accumulate(map(len, planes))], np.int64),
        np.array(counts, np.int64),
        np.frombuffer(masks, np.uint8),
        np.array(bounds[:-1], np.int64),
        changing,
        cells,
    )
    if not is_sound:
        raise DamageError("a block's planes do not fit its columns")
    return [cells[start:stop] for start, stop in pairwise(bounds)]


def text_of(blocks: Sequence[stored.Block]) -> bytes:
    return b"".join([block.text for block in blocks])


def too_many_rows() -> DamageError:
    return DamageError(f"it is past the limit of {MAX_LOG_ROWS} rows")


def differences(column: NDArray[Any]) -> Column:
    """Each number less the one before. `np.cumsum` undoes it."""
    changes = column.astype(np.int64)
    changes[1:] -= column[:-1]
    return changes


def bounds_of(sizes: NDArray[Any]) -> Column:
    """Where each of some consecutive things starts, and where the last stops."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=bounds[1:])
    return bounds


def bounds_of_equals(numbers: Column) -> Column:
    """Where each stretch of one number starts, and where the last stops."""
    is_bound = np.ones(len(numbers) + 1, np.bool_)
    is_bound[1:-1] = numbers[1:] != numbers[:-1]
    return is_bound.nonzero()[0]


def summed_within(column: Column, sizes: Column) -> Column:
    """The running sum, which starts anew for each group of consecutive cells."""
    sums = bounds_of(column)
    return sums[1:] - sums[bounds_of(sizes)[:-1]].repeat(sizes)


def is_within(column: Column, stop: int) -> bool:
    """Whether all are from 0 up to, but not including, `stop`."""
    return not len(column) or int(column.view(np.uint64).max()) < stop


def add_up_to(sizes: Column, total: int) -> bool:
    return is_within(sizes, total + 1) and int(sizes.sum()) == total
