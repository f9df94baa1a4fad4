"""Chooses how a field's value is sent, from its declared type and encoder.

When a patch adds an encoding, give it a `Wire`, a rule in `choose_encoding`, and a reader in
`decoder/entities/values.py`. Until then, a new type is read as an unsigned varint, and a field
with a new encoder is left out.
"""

from enum import IntEnum
from typing import NamedTuple

from gem_stream.errors import DamageError
from gem_stream.wire.quantized import quantizer


class Wire(IntEnum):
    """In groups, whose order the decoder relies on: integers, floats, text, shapes."""

    UNSIGNED = 0  # a varint of up to 64 bits
    SIGNED = 1  # a zigzag varint
    BOOL = 2
    SEQUENCE = 3  # a varint, one more than the value
    FIXED = 4  # `bits` bits
    FIXED_SIGNED = 5  # the same, as two's complement
    FLOAT32 = 6
    QUANTIZED = 7
    COORD = 8  # `bits` of whole units and `fraction_bits`
    SIMTIME = 9  # a varint of ticks
    ANGLE = 10  # a full turn in `bits` bits
    WHOLE_FLOAT = 11  # `bits` bits, taken as a float
    NORMAL = 12  # a unit vector
    FLAGGED_COORDS = 13  # three flags, then a coord for each that is set
    FLAGGED_ANGLES = 14  # the same with angles
    STRING = 15
    BINARY = 16
    LENGTH = 17  # of a variable array or table
    POINTER = 18
    VARIANT_POINTER = 19  # a flag, then which of its serializers
    NOTHING = 20  # a fixed array: only its elements are sent


class Encoding(NamedTuple):
    wire: Wire
    components: int = 1  # of the value
    sent: int = 1  # how many of them are on the wire; the rest are 0
    bits: int = 0
    fraction_bits: int = 0
    low: float = 0.0
    high: float = 0.0
    flags: int = 0


class Sizes(NamedTuple):
    """Bit widths that newer builds declare."""

    coord_int: int = 14
    coord_frac: int = 5
    normal: int = 11
    angle: int = 20


class Declared(NamedTuple):
    """What the send tables say of a value. `base` is its type, or its elements' type."""

    name: str
    base: str
    encoder: str = ""
    bits: int = 0
    low: float = 0.0
    high: float = 1.0
    flags: int = 0
    is_signed: bool = False


KNOWN_ENCODERS = {"", "coord", "normal", "fixed8", "fixed64", "simtime"} | {
    "qangle", "QAngle", "qangle_pitch_yaw", "qangle_precise",
}  # fmt: skip
STRING_TYPES = {"char", "CUtlString", "CUtlSymbolLarge", "CGlobalSymbol"}
SIGNED_TYPES = {"int8", "int16", "int32", "int64"} | {
    "PlayerID_t", "AbilityID_t", "HeroID_t", "CPlayerSlot", "CEntityIndex",
    "GameTick_t", "TrackedStatValue_t",
} | {
    # An enum is signed if it has a negative member. Only the newest servers say which ones do.
    "AnimLoopMode_t", "AnimationAlgorithm_t", "CourierState_t", "EntityDisolveType_t",
    "EntityDissolveType_t", "PlayerConnectedState", "QuickBuyPurchasable_t", "ScoutState_t",
}  # fmt: skip
FLOAT_COMPONENTS = {
    "float32": 1, "CNetworkedQuantizedFloat": 1, "GameTime_t": 1,
    "Vector2D": 2, "Vector": 3, "VectorWS": 3, "Vector4D": 4, "Quaternion": 4,
}  # fmt: skip
PLAIN_TYPES = {
    "bool": Encoding(Wire.BOOL),
    "CUtlBinaryBlock": Encoding(Wire.BINARY),
    "HSequence": Encoding(Wire.SEQUENCE),
    "BloodType": Encoding(Wire.FIXED_SIGNED, bits=8),
}
# No Dota replay is known to use 16 and 32: they are guesses, and not in KNOWN_ENCODERS.
_FIXED_WIDTHS = {"fixed8": 8, "fixed16": 16, "fixed32": 32, "fixed64": 64}
_SIMTIME_NAMES = {"m_flSimulationTime", "m_flAnimTime"}
# Its range is that of all floats, so no step can be scaled. Patch 7.40 made it a GameTime_t.
_RANGELESS_RUNE_TIME = "m_flRuneTime", "float32", 4


def may_name_an_alias(field: Declared) -> bool:
    """Whether a float's encoder is unknown, though it declares all that is needed to read it."""
    is_unknown = field.encoder not in KNOWN_ENCODERS and field.encoder not in _FIXED_WIDTHS
    return is_unknown and field.base in FLOAT_COMPONENTS and 0 < field.bits <= 32


def choose_encoding(field: Declared, sizes: Sizes) -> Encoding:
    """The first rule that fits. Whatever fits none is a varint, as handles and most enums are."""
    if field.encoder in _FIXED_WIDTHS:
        wire = Wire.FIXED_SIGNED if field.is_signed else Wire.FIXED
        return Encoding(wire, bits=_FIXED_WIDTHS[field.encoder])
    if field.name in _SIMTIME_NAMES or field.encoder == "simtime":
        return Encoding(Wire.SIMTIME)
    if (field.name, field.base, field.bits) == _RANGELESS_RUNE_TIME:
        return Encoding(Wire.WHOLE_FLOAT, bits=field.bits)
    if field.base in PLAIN_TYPES:
        return PLAIN_TYPES[field.base]
    if field.base in STRING_TYPES:
        return Encoding(Wire.STRING)
    if field.is_signed:
        return Encoding(Wire.SIGNED)
    if field.base in FLOAT_COMPONENTS:
        return _floats(field, FLOAT_COMPONENTS[field.base], sizes)
    if field.base == "QAngle":
        return _angles(field, sizes)
    return Encoding(Wire.UNSIGNED)


def _bit_count(field: Declared) -> int:
    if not 0 <= field.bits <= 32:
        raise DamageError(f"the schema gives {field.name} a width of {field.bits} bits")
    return field.bits


def _floats(field: Declared, count: int, sizes: Sizes) -> Encoding:
    if field.encoder == "normal" and count == 3:
        return Encoding(Wire.NORMAL, 3, 3, sizes.normal)
    if field.encoder == "coord":
        return Encoding(Wire.COORD, count, count, sizes.coord_int, sizes.coord_frac)
    if not 0 < field.bits < 32 or field.base == "GameTime_t":
        return Encoding(Wire.FLOAT32, count, count)
    bits, low, high, flags = quantizer(field.bits, field.low, field.high, field.flags)
    return Encoding(Wire.QUANTIZED, count, count, bits, low=low, high=high, flags=flags)


def _angles(field: Declared, sizes: Sizes) -> Encoding:
    bits = _bit_count(field)
    if field.encoder == "qangle_pitch_yaw":
        return Encoding(Wire.FLOAT32 if bits in (0, 32) else Wire.ANGLE, 3, 2, bits)
    if bits == 32:
        return Encoding(Wire.FLOAT32, 3, 3)
    if field.encoder == "qangle_precise":
        return Encoding(Wire.FLAGGED_ANGLES, 3, 3, sizes.angle)
    if bits:
        return Encoding(Wire.ANGLE, 3, 3, bits)
    return Encoding(Wire.FLAGGED_COORDS, 3, 3, sizes.coord_int, sizes.coord_frac)
