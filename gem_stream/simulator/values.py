"""Turns a field's value into bits, by its encoding."""

import struct
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from gem_stream.wire.bit_writer import Bits, bit_varint, flag, join, octets, varint, zigzag
from gem_stream.wire.encodings import Encoding, Wire
from gem_stream.wire.ids import TICKS_PER_SECOND
from gem_stream.wire.quantized import EXACT_ZERO, ROUND_DOWN, ROUND_UP

Encoder = Callable[[Any], Bits]
_FLOAT32 = struct.Struct("<f")


@cache
def encoder_of(encoding: Encoding) -> Encoder:
    """Times are given in seconds, angles in degrees, and vectors as sequences."""
    if encoding.wire is Wire.NORMAL:
        return lambda vector: _normal(vector, encoding.bits)
    one = _component(encoding)
    if encoding.wire in (Wire.FLAGGED_COORDS, Wire.FLAGGED_ANGLES):
        return lambda vector: join([*map(flag, vector), *(one(each) for each in vector if each)])
    if encoding.components > 1:
        return lambda vector: join(map(one, vector[: encoding.sent]))
    return one


def as_bytes(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


def _component(encoding: Encoding) -> Encoder:
    bits = encoding.bits
    mask = (1 << bits) - 1
    match encoding.wire:
        case Wire.FIXED | Wire.FIXED_SIGNED | Wire.WHOLE_FLOAT:
            return lambda value: (int(value) & mask, bits)
        case Wire.ANGLE | Wire.FLAGGED_ANGLES:
            return lambda degrees: (round(degrees * (mask + 1) / 360) & mask, bits)
        case Wire.COORD | Wire.FLAGGED_COORDS:
            return lambda value: _coord(value, bits, encoding.fraction_bits)
        case Wire.QUANTIZED:
            return _quantized(encoding)
    return _PLAIN[encoding.wire]


def _quantized(encoding: Encoding) -> Encoder:
    bits, low, high = encoding.bits, encoding.low, encoding.high
    top = (1 << bits) - 1
    scale = top / (high - low) if high > low else 0.0
    flagged = ((ROUND_DOWN, low), (ROUND_UP, high), (EXACT_ZERO, 0.0))
    exact = [value for bit, value in flagged if encoding.flags & bit]
    flags = len(exact)

    def encode(value: float) -> Bits:
        value = low if value < low else high if value > high else value
        if value in exact:
            return 1 << exact.index(value), exact.index(value) + 1
        return round((value - low) * scale) << flags, flags + bits

    return encode


def _coord(value: float, whole_bits: int, fraction_bits: int) -> Bits:
    whole, fraction = divmod(round(abs(value) * (1 << fraction_bits)), 1 << fraction_bits)
    if whole > 1 << whole_bits:
        raise ValueError(f"{value} is too large for a coord")
    parts = [flag(whole), flag(fraction)]
    parts += [flag(value < 0)] if whole or fraction else []
    parts += [(whole - 1, whole_bits)] if whole else []
    parts += [(fraction, fraction_bits)] if fraction else []
    return join(parts)


def _normal(vector: Sequence[float], bits: int) -> Bits:
    x, y, z = vector
    parts = [flag(x), flag(y)]
    for each in filter(None, (x, y)):
        parts += [flag(each < 0), (round(abs(each) * ((1 << bits) - 1)), bits)]
    return join([*parts, flag(z < 0)])


def _variant_pointer(variant: int | None) -> Bits:
    """True is the pointer's own serializer, and k its kth variant; False or None is absent."""
    if variant is None or variant is False:
        return flag(False)
    return join([flag(True), bit_varint(0 if variant is True else variant)])


_PLAIN: dict[Wire, Encoder] = {
    Wire.UNSIGNED: lambda value: varint(value if value >= 0 else value & 0xFFFFFFFF),
    Wire.SIGNED: zigzag,
    Wire.BOOL: flag,
    Wire.SEQUENCE: lambda value: varint(value + 1),
    Wire.FLOAT32: lambda value: (int.from_bytes(_FLOAT32.pack(value), "little"), 32),
    Wire.SIMTIME: lambda seconds: varint(round(seconds * TICKS_PER_SECOND)),
    Wire.STRING: lambda text: octets(as_bytes(text) + b"\0"),
    Wire.BINARY: lambda data: join([varint(len(data)), octets(data)]),
    Wire.LENGTH: varint,
    Wire.POINTER: flag,
    Wire.VARIANT_POINTER: _variant_pointer,
}
