"""Reads floats. Arithmetic is in float32, so that values equal the game's to the bit."""

import numpy as np

from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, read_bits, read_varint
from gem_stream.wire.encodings import Wire
from gem_stream.wire.ids import TICKS_PER_SECOND
from gem_stream.wire.quantized import EXACT_ZERO, ROUND_DOWN, ROUND_UP
from gem_stream.wire.record_arrays import ArrayRow

F32 = np.float32


@kernel
def _flag(data: Bytes, at: int, node: ArrayRow, flag: int) -> tuple[int, int]:
    """A bit that is sent only if the field has the flag."""
    return read_bits(data, at, 1 if node.range_flags & flag else 0)


@kernel
def read_plain_float(data: Bytes, at: int, node: ArrayRow) -> tuple[F32, int]:
    """Its own bits, or a number of steps. Working both out is quicker than asking which."""
    bits, at = read_bits(data, at, node.bits)
    scaled = F32(node.low + node.span * (F32(bits & node.step_mask) * node.step)).view(np.uint32)
    return np.uint32(scaled | bits & ~node.step_mask).view(np.float32), at


@kernel
def _read_quantized(data: Bytes, at: int, node: ArrayRow) -> tuple[F32, int]:
    is_low, at = _flag(data, at, node, ROUND_DOWN)
    if is_low:
        return node.low, at
    is_high, at = _flag(data, at, node, ROUND_UP)
    if is_high:
        return node.high, at
    is_zero, at = _flag(data, at, node, EXACT_ZERO)
    if is_zero:
        return F32(0), at
    return read_plain_float(data, at, node)


@kernel
def _read_coord(data: Bytes, at: int, node: ArrayRow) -> tuple[F32, int]:
    has_whole, at = read_bits(data, at, 1)
    has_fraction, at = read_bits(data, at, 1)
    is_negative, at = read_bits(data, at, has_whole | has_fraction)
    whole, at = read_bits(data, at, has_whole * node.bits)
    fraction, at = read_bits(data, at, has_fraction * node.fraction_bits)
    value = F32(whole + has_whole + fraction / (1 << node.fraction_bits))
    return -value if is_negative else value, at


@kernel
def read_float(data: Bytes, at: int, node: ArrayRow) -> tuple[F32, int]:
    """A float, or one component of a vector."""
    if node.is_plain_float:
        return read_plain_float(data, at, node)
    if node.wire == Wire.QUANTIZED:
        return _read_quantized(data, at, node)
    if node.wire == Wire.SIMTIME:
        ticks, at = read_varint(data, at)
        return F32(ticks / TICKS_PER_SECOND), at
    return _read_coord(data, at, node)


@kernel
def _read_normal_part(data: Bytes, at: int, is_sent: int, bits: int) -> tuple[F32, int]:
    is_negative, at = read_bits(data, at, is_sent)
    step, at = read_bits(data, at, is_sent * bits)
    value = F32(step / ((1 << bits) - 1))
    return -value if is_negative else value, at


@kernel
def read_normal(data: Bytes, at: int, node: ArrayRow) -> tuple[F32, F32, F32, int]:
    sent, at = read_bits(data, at, 2)
    x, at = _read_normal_part(data, at, sent & 1, node.bits)
    y, at = _read_normal_part(data, at, sent >> 1, node.bits)
    is_negative, at = read_bits(data, at, 1)
    z = np.sqrt(max(F32(0), F32(1) - x * x - y * y))
    return x, y, -z if is_negative else z, at
