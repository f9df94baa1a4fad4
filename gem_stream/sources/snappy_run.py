"""Joins many frames' Snappy blocks into one, so that one call to the library inflates them all.

A call a frame hands the GIL back and forth, which made the main job a third slower on two cores
than on one. Blocks can be joined because a copy counts backwards from where it is. Each is walked
first, as the library could no longer see one that reaches outside itself.
"""

import numpy as np
import snappy

from gem_stream.jit import kernel
from gem_stream.wire.bit_writer import pack, varint
from gem_stream.wire.bits import Bytes, peek, read_varint
from gem_stream.wire.record_arrays import RecordArray

_LITERAL, _SHORT_COPY = 0, 1  # the low bits of an element; 2 and 3 are copies from further back
_LONGEST_TAGGED_LITERAL = 60
_SIZE_BYTES = 5  # of the varint that a block starts with


@kernel
def _is_sound(data: Bytes, offset: int, stop: int, size: int) -> bool:
    made = 0
    while offset < stop:
        word = peek(data, 8 * offset)
        kind, count = word & 3, (word >> 2 & 63) + 1
        if kind == _LITERAL:
            extra = max(count - _LONGEST_TAGGED_LITERAL, 0)
            count = (word >> 8 & (1 << 8 * extra) - 1) + 1 if extra else count
            offset += 1 + extra + count
        else:
            extra = 1 << kind - 1
            distance = word >> 8 & (1 << 8 * extra) - 1
            if kind == _SHORT_COPY:
                count, distance = (word >> 2 & 7) + 4, distance | (word >> 5 & 7) << 8
            if not 0 < distance <= made:
                return False
            offset += 1 + extra
        made += count
    return offset == stop and made == size


@kernel
def _join(data: Bytes, rows: RecordArray, base: int, room: int, out: Bytes) -> tuple[int, int, int]:
    """Return how many blocks were sound and had room, their bytes, and their inflated size."""
    used = made = 0
    for frame in range(len(rows)):
        row = rows[frame]
        size, at = read_varint(data, 8 * row.start)
        start, count = at >> 3, row.stop - (at >> 3)
        if not 0 <= size <= room - made or not _is_sound(data, start, row.stop, size):
            return frame, used, made
        for place in range(count):
            out[np.uint64(used + place)] = data[np.uint64(start + place)]
        row.start, row.stop = base + made, base + made + size
        used, made = used + count, made + size
    return len(rows), used, made


def inflate_blocks(data: Bytes, rows: RecordArray, room: int) -> tuple[int, bytes]:
    """Inflate frames until one is unsound or would pass `room`. Return their count and bytes.

    Their rows then point at those bytes, as if they came after `data`.
    """
    joined = np.empty(_SIZE_BYTES + len(data), np.uint8)
    count, used, size = _join(data, rows, len(data), room, joined[_SIZE_BYTES:])
    head = pack([varint(int(size))])
    block = joined[_SIZE_BYTES - len(head) : _SIZE_BYTES + used]
    block[: len(head)] = list(head)
    return count, snappy.uncompress(block.data)
