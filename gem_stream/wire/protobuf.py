"""Walks a protobuf message inside a kernel, for the few that come with every packet.

Messages are read where they lie in the bit stream: aligning and parsing each from Python would
take longer than decoding the entities does.
"""

from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, read_bits, read_varint

MALFORMED = -1  # as a field's number
_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5


@kernel
def read_field(data: Bytes, at: int, stop: int) -> tuple[int, int, int, int]:
    """The next field's number, its value, where its bytes start, and where the next field does.

    A number has no bytes, and bytes have the value 0. A malformed field ends the message.
    """
    tag, at = read_varint(data, at)
    form, value, size = tag & 7, 0, 0
    if form == _VARINT:
        value, at = read_varint(data, at)
    elif form == _DELIMITED:
        size, at = read_varint(data, at)
    elif form == _FIXED32:
        value, at = read_bits(data, at, 32)
    elif form == _FIXED64:
        at += 64  # no field that we read has this form
    else:
        size = -1
    if tag < 8 or not 0 <= size <= (stop - at) >> 3:
        return MALFORMED, 0, stop, stop
    return tag >> 3, value, at, at + 8 * size


@kernel
def find_field(data: Bytes, at: int, stop: int, wanted: int) -> tuple[bool, int, int, int]:
    """Whether the message is sound; then one field's value and bytes, empty if it is absent."""
    value, first, last = 0, stop, stop
    while at < stop:
        number, found, start, at = read_field(data, at, stop)
        if number == MALFORMED:
            return False, 0, stop, stop
        if number == wanted:
            value, first, last = found, start, at
    return True, value, first, last


@kernel
def as_int32(value: int) -> int:
    return ((value & 0xFFFF_FFFF) ^ 0x8000_0000) - 0x8000_0000
