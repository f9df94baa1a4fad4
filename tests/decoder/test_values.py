"""Each encoding, on bits worked out from the rules. A field after it catches a wrong width."""

import pytest

from gem_stream.simulator import Field, Schema
from tests.decoder.support import (
    END,
    NEXT,
    UPDATE,
    RawReplay,
    decode,
    events,
    f32,
    final_state,
    op,
    string,
    u,
    ubit,
    varint,
    zigzag,
)  # fmt: skip

AFTER = Field("m_after", "uint32")
FLT_MAX = 3.4028234663852886e38
DOWN, UP, ZERO, INTEGERS = 1, 2, 4, 8


def value_of(field, bits, build=6956, prepare=None, sizes=None):
    schema = Schema({"CThing": [field, AFTER]})
    schema.sizes = sizes or {}
    replay = RawReplay(schema, game_dir=f"/dota_v{build}/dota" if build else "/game/dota")
    if prepare:
        prepare(replay.writer)
    (created,) = events(
        replay.send(replay.create(0, NEXT + NEXT + END + bits + varint(300))).bytes()
    )
    assert created.fields["m_after"] == 300
    return created.fields[field.name]


def coord(sign, whole, thirty_seconds):
    return "11" + sign + u(14, whole - 1) + u(5, thirty_seconds)


@pytest.mark.parametrize(
    ("type_name", "encoder", "bits", "value"),
    [
        ("bool", None, "1", True),
        ("uint8", None, varint(200), 200),
        ("uint8", "fixed8", u(8, 200), 200),
        ("int8", "fixed8", u(8, 200), -56),
        ("MoveType_t", "fixed8", u(8, 128), 128),
        ("uint64", "fixed64", u(64, 2**64 - 3), 2**64 - 3),
        ("uint64", None, varint(2**64 - 1), 2**64 - 1),
        ("MatchID_t", None, varint(2**35 + 7), 2**35 + 7),
        ("itemid_t", None, varint(2**40), 2**40),
        ("HeroFacetKey_t", None, varint(2**36 + 1), 2**36 + 1),
        ("ResourceId_t", None, varint(2**63 + 5), 2**63 + 5),
        ("CStrongHandle< InfoForResourceTypeCModel >", None, varint(2**62), 2**62),
        ("GameTick_t", None, zigzag(-1), -1),
        ("TrackedStatValue_t", None, zigzag(-70), -70),
        ("int32", None, zigzag(-(2**31)), -(2**31)),
        ("int64", None, zigzag(-(2**63)), -(2**63)),
        ("int64", None, zigzag(2**63 - 1), 2**63 - 1),
        ("HeroID_t", None, zigzag(145), 145),
        ("PlayerID_t", None, zigzag(-1), -1),
        ("AbilityID_t", None, zigzag(5003), 5003),
        ("CPlayerSlot", None, zigzag(9), 9),
        ("CEntityIndex", None, zigzag(200), 200),
        ("HSequence", None, varint(0), -1),
        ("BloodType", None, u(8, 255), -1),
        ("CourierState_t", None, zigzag(-1), -1),
        ("AnimationAlgorithm_t", "fixed8", u(8, 255), -1),
        ("char[32]", None, string(b"abc"), "abc"),
        ("CUtlString", None, string(b""), ""),
        ("CUtlSymbolLarge", None, string("Ж".encode()), "Ж"),
        ("CGlobalSymbol", None, string(b"a\xffb"), "a\ufffdb"),
        ("CUtlBinaryBlock", None, varint(2) + u(8, 0) + u(8, 255), b"\0\xff"),
        ("float32", None, f32(-1.5), -1.5),
        ("GameTime_t", None, f32(90.25), 90.25),
        ("float32", "coord", "00", 0.0),
        ("float32", "coord", "10" + "0" + u(14, 16383), 16384.0),
        ("float32", "coord", "01" + "1" + u(5, 8), -0.25),
        ("Vector", "coord", coord("1", 3, 16) + "00" + coord("0", 1, 1), (-3.5, 0.0, 1.03125)),
        ("VectorWS", None, f32(1) + f32(2) + f32(3), (1.0, 2.0, 3.0)),
        ("Vector2D", None, f32(1) + f32(2), (1.0, 2.0)),
        ("Vector4D", None, f32(1) + f32(2) + f32(3) + f32(4), (1.0, 2.0, 3.0, 4.0)),
        ("Quaternion", None, f32(0) + f32(0) + f32(0) + f32(1), (0.0, 0.0, 0.0, 1.0)),
        ("Vector", "normal", "00" + "1", (0.0, 0.0, -1.0)),
        ("Vector", "normal", "01" + "1" + u(11, 2047) + "0", (0.0, -1.0, 0.0)),
        ("QAngle", "qangle_pitch_yaw", f32(10) + f32(20), (10.0, 20.0, 0.0)),
        ("QAngle", "qangle_precise", "101" + u(20, 2**18) + u(20, 2**19), (90.0, 0.0, 180.0)),
        ("QAngle", "qangle", "010" + coord("0", 45, 16), (0.0, 45.5, 0.0)),
    ],
)
def test_encodings_without_a_declared_width(type_name, encoder, bits, value):
    found = value_of(Field("m_x", type_name, encoder), bits)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("field", "bits", "value"),
    [
        (Field("m_flSimulationTime", "float32"), varint(4500), 150),
        (Field("m_flAnimTime", "float32"), varint(45), 1.5),
        (Field("m_flRuneTime", "float32", None, 4, -FLT_MAX, FLT_MAX), u(4, 9), 9),
        (Field("m_flRuneTime", "GameTime_t", None, 32), f32(1020.5), 1020.5),  # since patch 7.40
        (Field("m_flRuneTime", "GameTime_t"), f32(1020.5), 1020.5),
        (Field("m_x", "GameTime_t", None, 4), f32(7), 7),
        (Field("m_x", "float32", None, -1), f32(7), 7),
        (Field("m_x", "float32", None, 64), f32(7), 7),
        (Field("m_x", "float32", None, 32, 0, 1), f32(7), 7),
        (Field("m_x", "QAngle", "qangle_pitch_yaw", 8), u(8, 64) + u(8, 128), (90, 180, 0)),
        (Field("m_x", "QAngle", None, 32), f32(1) + f32(2) + f32(3), (1, 2, 3)),
        (Field("m_x", "QAngle", None, 4), u(4, 1) + u(4, 2) + u(4, 15), (22.5, 45, 337.5)),
        (
            Field("m_x", "Vector", "normal"),
            "11" + "0" + u(11, 1228) + "1" + u(11, 0) + "0",
            (1228 / 2047, 0, (1 - (1228 / 2047) ** 2) ** 0.5),
        ),
        # Quantized: the range defaults to 0 to 1.
        (Field("m_x", "float32", None, 2), u(2, 1), 1 / 3),
        (Field("m_x", "float32", None, 8, 0, 256, DOWN), u(8, 255), 255),
        (Field("m_x", "float32", None, 2, 0, 4, UP), u(2, 0), 1),
        (Field("m_x", "float32", None, 2, 0, 4, ZERO), u(2, 3), 3),  # becomes "down"
        (Field("m_x", "float32", None, 2, -4, 0, ZERO), u(2, 0), -3),  # becomes "up"
        (Field("m_x", "float32", None, 2, 1, 4, ZERO), u(2, 1), 2),  # 0 is out of range
        (Field("m_x", "float32", None, 2, -1, 1, ZERO), "1", 0),
        (Field("m_x", "float32", None, 2, -1, 1, ZERO), "0" + u(2, 2), 1 / 3),
        (Field("m_x", "float32", None, 2, -1, 2, ZERO), u(2, 1), 0),  # 0 is a step: no flag
        # Integers: 0 to 10 takes a span of 16, and 5 bits in steps of a half.
        (Field("m_x", "float32", None, 2, 0, 10, INTEGERS), u(5, 14), 7),
        (Field("m_x", "float32", None, 2, 0, 10, -8), u(5, 14), 7),
        (Field("m_x", "Vector2D", None, 2, 0, 3), u(2, 1) + u(2, 2), (1, 2)),
    ],
)
def test_floats_with_declared_widths(field, bits, value):
    assert value_of(field, bits) == pytest.approx(value, abs=1e-5)


MANA = Field("m_flMana", "float32", None, 13, -FLT_MAX, FLT_MAX)


@pytest.mark.parametrize(
    ("build", "field", "bits", "value"),
    [
        (954, MANA, u(13, 8191), 8192),
        (None, MANA._replace(bits=20, low=0, high=65536), u(20, 2**20 - 1), 65536),
        (990, Field("m_flElasticity", "float32"), coord("0", 2, 0), 2),
        (991, Field("m_flElasticity", "float32"), f32(2), 2),
        (None, Field("m_flElasticity", "float32"), f32(2), 2),
        (990, Field("m_vecLadderNormal", "Vector"), "000", (0, 0, 1)),
        (1016, Field("m_ulTeamLogo", "uint64"), u(64, 5), 5),
        (1027, Field("m_ulTeamLogo", "uint64"), u(64, 5), 5),
        (1028, Field("m_ulTeamLogo", "uint64"), varint(5), 5),
    ],
)
def test_patches_apply_to_their_builds_alone(build, field, bits, value):
    assert value_of(field, bits, build) == pytest.approx(value)


def test_declared_sizes_replace_the_usual_widths():
    sizes = {"coord_int": 15, "coord_frac": 3, "normal": 4, "angle": 10}
    coord_bits = "110" + u(15, 20000) + u(3, 4)
    assert value_of(Field("m_x", "float32", "coord"), coord_bits, sizes=sizes) == 20001.5
    assert value_of(Field("m_x", "Vector", "normal"), "100" + u(4, 15) + "0", sizes=sizes) == (
        1,
        0,
        0,
    )
    angle = Field("m_x", "QAngle", "qangle_precise")
    assert value_of(angle, "100" + u(10, 256), sizes=sizes) == (90, 0, 0)


def test_an_encoder_can_name_an_alias_of_the_server():
    def declare(writer):
        writer.server.session.aliases.add(name=b"tenths", bit_count=4, low=0, high=1.5)

    assert value_of(Field("m_x", "float32", "tenths"), u(4, 7), prepare=declare) == pytest.approx(
        0.7
    )


def test_a_float_whose_alias_is_absent_is_read_by_its_own_bits():
    field = Field("m_x", "CNetworkedQuantizedFloat", "tenths", bits=4, low=0, high=1.5)
    assert value_of(field, u(4, 7)) == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("field", "bits", "value"),
    [
        (Field("m_x", "CUtlVector< float32 >"), f32(2.5), 2.5),
        (Field("m_x", "CNetworkUtlVectorBase< uint8 >", "fixed8"), u(8, 200), 200),
        (Field("m_x", "CNetworkUtlVectorBase< Vector >", "coord"), "000000", (0, 0, 0)),
        (Field("m_x", "CNetworkUtlVectorBase< CHandle< CBaseEntity > >"), varint(999), 999),
        (Field("m_x", "CUtlVectorEmbeddedNetworkVar< HeroID_t >"), zigzag(145), 145),
    ],
)
def test_elements_use_their_fields_encoder_and_lengths_do_not(field, bits, value):
    replay = RawReplay(Schema({"CThing": [field, AFTER]}))
    paths = NEXT + op(5) + op(29) + END
    (created,) = events(
        replay.send(replay.create(0, paths + varint(130) + bits + varint(9))).bytes()
    )
    assert (created.lengths, created.fields) == ({"m_x": 130}, {"m_x.0000": value, "m_after": 9})


def test_a_polymorphic_pointer_keeps_its_choice_for_each_entity():
    pointer = Field("m_p", "CBase*", members="CBase", variants=("COne", "CTwo"))
    kinds = {"CBase": [Field("m_base", "bool")], "COne": [Field("m_one", "int32")]}
    replay = RawReplay(Schema({"CThing": [pointer], "CTwo": [Field("m_two", "float32")], **kinds}))
    paths, member = NEXT + op(5) + END, op(7) + END
    replay.send(
        replay.create(0, paths + "1" + ubit(0) + "1"),
        replay.create(1, paths + "1" + ubit(1) + zigzag(-4)),
        replay.create(2, paths + "1" + ubit(2) + f32(1)),
    )
    replay.send((0, UPDATE, paths + "1" + ubit(1) + zigzag(3)), (2, UPDATE, member + f32(8)))
    replay.send((1, UPDATE, NEXT + END + "0"))
    state = final_state(decode(replay.bytes())[1])
    assert [state[at].fields for at in range(3)] == [{"m_p.m_one": 3}, {}, {"m_p.m_two": 8}]
