"""Reads one field's value into the rows of a write buffer."""

import numpy as np

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.floats import read_float, read_normal
from gem_stream.events.columns import SPAN_BITS, WriteBuffer
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ARRAY_LENGTH, MAX_STRING_BYTES
from gem_stream.wire.bits import (
    Bytes,
    copy_bytes,
    read_bit_varint,
    read_bits,
    read_varint,
    read_zigzag,
    string_size,
)
from gem_stream.wire.encodings import Wire
from gem_stream.wire.record_arrays import ArrayRow

MOST_COMPONENTS = 4


@kernel
def _put_float(out: WriteBuffer, row: int, value: np.float32) -> None:
    out.value[row] = np.float64(value).view(np.int64)


@kernel
def _read_floats(data: Bytes, at: int, node: ArrayRow, out: WriteBuffer, row: int) -> int:
    sent = (1 << node.sent) - 1  # a bit a component
    if node.wire >= Wire.FLAGGED_COORDS:
        sent, at = read_bits(data, at, 3)
    for component in range(node.components):
        value, at = read_float(data, at, node) if sent >> component & 1 else (np.float32(0), at)
        _put_float(out, row + component, value)
    return at


@kernel
def _read_fixed(data: Bytes, at: int, node: ArrayRow) -> tuple[int, int]:
    low, at = read_bits(data, at, min(node.bits, 32))
    high, at = read_bits(data, at, max(node.bits - 32, 0))
    spare = 64 - node.bits if node.wire == Wire.FIXED_SIGNED else 0
    return (low | high << 32) << spare >> spare, at


@kernel
def _read_integer(data: Bytes, at: int, node: ArrayRow) -> tuple[int, int]:
    wire = node.wire
    if wire == Wire.SIGNED:
        return read_zigzag(data, at)
    if wire == Wire.BOOL:
        return read_bits(data, at, 1)
    if wire >= Wire.FIXED:
        return _read_fixed(data, at, node)
    value, at = read_varint(data, at)
    return value - 1 if wire == Wire.SEQUENCE else value, at


@kernel
def read_number(data: Bytes, at: int, node: ArrayRow) -> tuple[int, int]:
    """One integer, or the bits of one float."""
    if not node.is_plain_float and node.wire <= Wire.FIXED_SIGNED:
        return _read_integer(data, at, node)
    value, at = read_float(data, at, node)
    return np.float64(value).view(np.int64), at  # type: ignore[return-value]


@kernel
def _read_text(
    data: Bytes, at: int, node: ArrayRow, out: WriteBuffer, text_used: int
) -> tuple[int, int, int]:
    is_string = node.wire == Wire.STRING
    size, at = (string_size(data, at, MAX_STRING_BYTES), at) if is_string else read_varint(data, at)
    if not 0 <= size <= MAX_STRING_BYTES:
        return 0, faults.LONG_STRING, text_used
    if text_used + size > len(out.text):
        return 0, faults.NO_ROOM, text_used
    at = copy_bytes(data, at, size, out.text, text_used)
    return text_used << SPAN_BITS | size, at + 8 if is_string else at, text_used + size


@kernel
def _read_shape(data: Bytes, at: int, node: ArrayRow) -> tuple[int, int]:
    """A length, or a pointer: 0 if absent, else one more than the place of its serializer."""
    if node.wire == Wire.LENGTH:
        length, at = read_varint(data, at)
        return length, at if 0 <= length <= MAX_ARRAY_LENGTH else faults.LONG_ARRAY
    if node.wire == Wire.NOTHING:
        return 0, faults.NO_SUCH_FIELD
    is_present, at = read_bits(data, at, 1)
    if node.wire == Wire.POINTER or not is_present:
        return is_present, at
    variant, at = read_bit_varint(data, at)
    return variant + 1, at if variant < min(node.variants, 256) else faults.NO_SUCH_FIELD


@kernel
def read_value(
    data: Bytes, at: int, node: ArrayRow, out: WriteBuffer, row: int, text_used: int
) -> tuple[int, int]:
    """Fill `out.value` from `row` on. Return the next position or a fault, and the text used."""
    wire = node.wire
    if wire <= Wire.FIXED_SIGNED:
        out.value[row], at = _read_integer(data, at, node)
    elif wire == Wire.NORMAL:
        x, y, z, at = read_normal(data, at, node)
        _put_float(out, row, x)
        _put_float(out, row + 1, y)
        _put_float(out, row + 2, z)
    elif wire <= Wire.FLAGGED_ANGLES:
        at = _read_floats(data, at, node, out, row)
    elif wire <= Wire.BINARY:
        out.value[row], at, text_used = _read_text(data, at, node, out, text_used)
    else:
        out.value[row], at = _read_shape(data, at, node)
    return at, text_used
