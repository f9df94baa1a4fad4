"""Joins a run of frames into one Snappy block, so that one call to the library inflates them all.

A call a frame hands the GIL back and forth, which made the main job a third slower on two cores
than on one. Blocks can be joined because a copy counts backwards from where it is. Each is walked
first, as the library could no longer see one that reaches outside itself.
"""

import cramjam
import numpy as np

from gem_stream.jit import kernel
from gem_stream.wire.bit_writer import pack, varint
from gem_stream.wire.bits import PADDING, Bytes, peek, read_byte, read_varint
from gem_stream.wire.ids import COMPRESSED
from gem_stream.wire.record_arrays import RecordArray

_LITERAL, _SHORT_COPY = 0, 1  # the low bits of an element; 2 and 3 are copies from further back
_LONGEST_TAGGED_LITERAL = 60
_SIZE_BYTES = 5  # of the varint that a block starts with
_LONG_LITERAL, _LONG_TAG_BYTES = 0xFC, 5  # a tag, and then four bytes of size


@kernel
def _is_sound(data: Bytes, offset: int, stop: int, size: int) -> bool:
    made = 0
    while offset < stop:
        tag, operand = read_byte(data, offset), peek(data, 8 * offset + 8)
        kind, count = tag & 3, (tag >> 2) + 1
        if kind == _LITERAL:
            extra = max(count - _LONGEST_TAGGED_LITERAL, 0)
            count = (operand & (1 << 8 * extra) - 1) + 1 if extra else count
            offset += 1 + extra + count
        else:
            extra = 1 << kind - 1
            distance = operand & (1 << 8 * extra) - 1
            if kind == _SHORT_COPY:
                count, distance = (tag >> 2 & 7) + 4, distance | tag >> 5 << 8
            if not 0 < distance <= made:
                return False
            offset += 1 + extra
        made += count
    return offset == stop and made == size


@kernel
def _put_literal_tag(out: Bytes, used: int, size: int) -> int:
    if not size:
        return used
    for place in range(_LONG_TAG_BYTES):
        out[used + place] = ((size - 1) << 8 | _LONG_LITERAL) >> 8 * place & 0xFF
    return used + _LONG_TAG_BYTES


@kernel
def _put_bytes(data: Bytes, start: int, stop: int, out: Bytes, used: int) -> int:
    for place in range(stop - start):
        out[used + place] = data[start + place]
    return used + stop - start


@kernel
def _join(data: Bytes, rows: RecordArray, room: int, out: Bytes) -> tuple[int, int, int]:
    """Return how many frames were sound and had room, their bytes, and their inflated size."""
    used = made = count = 0
    for row in rows:
        start, size = row.start, row.stop - row.start
        if row.command & COMPRESSED:
            size, at = read_varint(data, 8 * start)
            start = at >> 3
            if not 0 <= size <= room - made or not _is_sound(data, start, row.stop, size):
                break
        else:
            used = _put_literal_tag(out, used, size)
        used = _put_bytes(data, start, row.stop, out, used)
        row.command, row.start, row.stop = row.command & ~COMPRESSED, made, made + size
        made, count = made + size, count + 1
    return count, used, made


def inflate_frames(data: Bytes, rows: RecordArray, room: int) -> tuple[int, Bytes]:
    """Inflate frames until one is unsound or would pass `room`. Return their count and bytes.

    Their rows then point into those bytes, which are padded.
    """
    joined = np.empty(_SIZE_BYTES + len(data) + _LONG_TAG_BYTES * len(rows), np.uint8)
    count, used, size = _join(data, rows, room, joined[_SIZE_BYTES:])
    head = pack([varint(int(size))])
    block = joined[_SIZE_BYTES - len(head) : _SIZE_BYTES + used]
    block[: len(head)] = list(head)
    plain = np.empty(size + len(PADDING), np.uint8)
    cramjam.snappy.decompress_raw_into(block.data, plain.data)
    plain[size:], plain.flags.writeable = 0, False
    return count, plain
