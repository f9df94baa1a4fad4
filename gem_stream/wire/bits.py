"""Reads a bit stream, low bit first.

Each reader takes a position in bits and returns its value with the next position. Buffers end in
PADDING, and a read past the end gives zeros, so callers check the position once, after the fact.
"""

import numpy as np
from numpy.typing import NDArray

from gem_stream.jit import kernel

Bytes = NDArray[np.uint8]

PADDING = bytes(8)
_VARINT_BITS = 64


def padded(*pieces: bytes | memoryview) -> Bytes:
    return np.frombuffer(b"".join([*pieces, PADDING]), np.uint8)


def bytes_at(data: Bytes, start: int, stop: int) -> bytes:
    """The whole bytes between two bit positions, which need not be aligned."""
    size, shift = int(stop - start) // 8, int(start) % 8
    raw = data[start // 8 :][: size + 1].tobytes()
    if shift:
        raw = (int.from_bytes(raw, "little") >> shift).to_bytes(size + 1, "little")
    return raw[:size]


@kernel
def peek(data: Bytes, at: int) -> int:
    """The next 57 bits or more; those above are undefined."""
    # With an unsigned index, LLVM turns the eight loads into one.
    offset = min(np.uint64(at >> 3), np.uint64(len(data) - 8))
    word = np.int64(0)
    for place in range(8):
        word |= np.int64(data[offset + np.uint64(place)]) << 8 * place
    return word >> (at & 7)  # type: ignore[return-value]


@kernel
def read_byte(data: Bytes, offset: int) -> int:
    """The caller has checked the offset."""
    return np.int64(data[offset])  # type: ignore[return-value]


@kernel
def read_bits(data: Bytes, at: int, count: int) -> tuple[int, int]:
    """Up to 56 bits."""
    return peek(data, at) & (1 << count) - 1, at + count


@kernel
def read_varint(data: Bytes, at: int) -> tuple[int, int]:
    """Protobuf's varint, of up to 64 bits."""
    word = peek(data, at)
    value, shift = word & 0x7F, 7
    while word & 0x80 and shift < _VARINT_BITS:
        at += 8
        word = peek(data, at)
        value |= (word & 0x7F) << shift
        shift += 7
    return value, at + 8


@kernel
def read_zigzag(data: Bytes, at: int) -> tuple[int, int]:
    value, at = read_varint(data, at)
    return (value >> 1 & 0x7FFF_FFFF_FFFF_FFFF) ^ -(value & 1), at


@kernel
def read_bit_varint(data: Bytes, at: int) -> tuple[int, int]:
    """Four bits, then two that choose 0, 4, 8 or 28 more."""
    word = peek(data, at)
    more = 0x1C_08_04_00 >> (word >> 4 & 3) * 8 & 0xFF
    return word & 15 | (word >> 6 & (1 << more) - 1) << 4, at + 6 + more


@kernel
def read_path_varint(data: Bytes, at: int) -> tuple[int, int]:
    """Up to four flags: the first that is set chooses 2, 4, 10 or 17 bits, and none 31."""
    word = peek(data, at)
    if word & 1:
        return word >> 1 & 0x3, at + 3
    if word & 2:
        return word >> 2 & 0xF, at + 6
    if word & 4:
        return word >> 3 & 0x3FF, at + 13
    if word & 8:
        return word >> 4 & 0x1FFFF, at + 21
    return word >> 4 & 0x7FFF_FFFF, at + 35


@kernel
def copy_bytes(data: Bytes, at: int, size: int, target: Bytes, offset: int) -> int:
    """The caller has checked for room."""
    for place in range(size):
        target[offset + place], at = read_bits(data, at, 8)
    return at


@kernel
def string_size(data: Bytes, at: int, limit: int) -> int:
    """The bytes before the next NUL, or `limit + 1` if there are more than `limit`."""
    size = 0
    while size <= limit and peek(data, at + 8 * size) & 0xFF:
        size += 1
    return size
