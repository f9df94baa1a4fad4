"""Numbers as runs of bits, low bit first."""

from collections.abc import Iterable
from typing import NamedTuple

Bits = tuple[int, int]  # the bits as one integer, and how many they are
NO_BITS: Bits = (0, 0)
_SPILL_BITS = 4096  # shifting a longer integer costs more than moving it to the buffer


class Raw(NamedTuple):
    """As a field's value: send these `size` bits, whatever the field's type."""

    value: int
    size: int


def join(parts: Iterable[Bits]) -> Bits:
    whole = count = 0
    for value, size in parts:
        whole |= value << count
        count += size
    return whole, count


def pack(parts: Iterable[Bits]) -> bytes:
    """Join any amount of bits into bytes, padded with zeros."""
    packed = bytearray()
    whole = count = 0
    for value, size in parts:
        whole |= value << count
        count += size
        if count >= _SPILL_BITS:
            packed += whole.to_bytes(count // 8 + 1, "little")
            whole, count = packed.pop(), count % 8
    return bytes(packed + whole.to_bytes((count + 7) // 8, "little"))


def flag(value: object) -> Bits:
    return (1, 1) if value else (0, 1)


def octets(data: bytes) -> Bits:
    return int.from_bytes(data, "little"), 8 * len(data)


def varint(value: int) -> Bits:
    whole = count = 0
    while value > 0x7F:
        whole |= (value & 0x7F | 0x80) << count
        count += 8
        value >>= 7
    return whole | value << count, count + 8


def zigzag(value: int) -> Bits:
    return varint(value << 1 if value >= 0 else ~value << 1 | 1)


def bit_varint(value: int) -> Bits:
    """Six bits, two of which say whether 0, 4, 8 or 28 more follow."""
    if value < 16:
        return value, 6
    selector, more = (1, 4) if value < 1 << 8 else (2, 8) if value < 1 << 12 else (3, 28)
    return value & 15 | selector << 4 | value >> 4 << 6, 6 + more


def path_varint(value: int) -> Bits:
    """Flags until a 1, then 2, 4, 10 or 17 bits; after four zeros, 31."""
    for zeros, width in enumerate((2, 4, 10, 17)):
        if value < 1 << width:
            return (value << 1 | 1) << zeros, zeros + 1 + width
    return value << 4, 4 + 31


def net_message(message_type: int, payload: bytes) -> Bits:
    """One of the messages inside a packet."""
    return join([bit_varint(message_type), varint(len(payload)), octets(payload)])
