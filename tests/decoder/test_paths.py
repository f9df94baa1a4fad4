"""All 40 path operations, on operands worked out from the rules."""

import numpy as np
import pytest

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.paths import next_path
from gem_stream.limits import MAX_PATH_DEPTH
from gem_stream.simulator import Field, Schema
from gem_stream.wire.bits import padded
from gem_stream.wire.path_ops import CODES
from tests.decoder.support import END, RawReplay, events, op, to_bytes, u, varint
from tests.decoder.support import path_number as F
from tests.decoder.support import ubit as U
from tests.decoder.support import zigzag as Z

TO_START = op(25, U(2), U(11), F(20), F(30))  # from [-1] to [10, 20, 30]

CASES = {
    0: ("", [10, 20, 31]),
    1: ("", [10, 20, 32]),
    2: ("", [10, 20, 33]),
    3: ("", [10, 20, 34]),
    4: (F(1000), [10, 20, 1035]),
    5: ("", [10, 20, 30, 0]),
    6: (F(2000), [10, 20, 30, 2000]),
    7: ("", [10, 20, 31, 0]),
    8: (F(5), [10, 20, 31, 5]),
    9: (F(3), [10, 20, 33, 0]),
    10: (F(3) + F(4), [10, 20, 35, 5]),
    11: (u(3, 7) + u(3, 2), [10, 20, 39, 3]),
    12: (u(4, 15) + u(4, 9), [10, 20, 47, 10]),
    13: (F(1) + F(20), [10, 20, 30, 1, 20]),
    14: (u(5, 31) + u(5, 2), [10, 20, 30, 31, 2]),
    15: (F(1) + F(2) + F(3), [10, 20, 30, 1, 2, 3]),
    16: (u(5, 4) + u(5, 5) + u(5, 6), [10, 20, 30, 4, 5, 6]),
    17: (F(1) + F(20), [10, 20, 31, 1, 20]),
    18: (u(5, 31) + u(5, 2), [10, 20, 31, 31, 2]),
    19: (F(1) + F(2) + F(3), [10, 20, 31, 1, 2, 3]),
    20: (u(5, 4) + u(5, 5) + u(5, 6), [10, 20, 31, 4, 5, 6]),
    21: (U(100) + F(1) + F(20), [10, 20, 132, 1, 20]),
    22: (U(0) + u(5, 31) + u(5, 2), [10, 20, 32, 31, 2]),
    23: (U(300) + F(1) + F(2) + F(3), [10, 20, 332, 1, 2, 3]),
    24: (U(5000) + u(5, 4) + u(5, 5) + u(5, 6), [10, 20, 5032, 4, 5, 6]),
    25: (U(1) + U(7) + F(9), [10, 20, 37, 9]),
    26: ("1" + Z(0) + "0" + "1" + Z(-6) + U(2) + F(8) + F(9), [11, 20, 25, 8, 9]),
    27: ("", [10, 21]),
    28: (F(4), [10, 25]),
    29: ("", [11]),
    30: (F(40), [51]),
    31: (u(3, 6), [17]),
    32: (u(6, 60), [71]),
    33: (F(2), [11]),
    34: (F(1) + Z(-3), [10, 17]),
    35: (F(1) + "1" + Z(2) + "1" + Z(-20), [12, 0]),
    36: ("0" + "1" + Z(1) + "1" + Z(-30), [10, 21, 0]),
    37: ("", [10, 21, 30]),
    38: ("1" + u(4, 15) + "0" + "1" + u(4, 0), [18, 20, 23]),
}


def read(bits):
    data, path, paths = padded(to_bytes(bits)), np.full(MAX_PATH_DEPTH, -1, np.int64), []
    depth, at = next_path(data, 0, path, 1)
    while depth and at >= 0:
        paths.append(path[:depth].tolist())
        depth, at = next_path(data, at, path, depth)
    return paths, at


def test_the_codes_are_the_games():
    known = {0: "0", 39: "10", 1: "1110", 11: "1111", 8: "11000", 18: "11011000110011111"}
    assert {number: CODES[number] for number in known} == known
    assert np.sum([2.0 ** -len(code) for code in CODES]) == 1


@pytest.mark.parametrize("number", range(39))
def test_operation(number):
    operands, path = CASES[number]
    bits = TO_START + op(number, operands) + END
    assert read(bits) == ([[10, 20, 30], path], len(bits))


@pytest.mark.parametrize(
    "bits",
    [op(27), op(37), TO_START + op(33, F(3)), op(5) * MAX_PATH_DEPTH, op(25, U(2**31), U(0))],
)
def test_a_path_that_is_too_short_or_too_deep_is_a_fault(bits):
    assert read(bits + END)[1] == faults.BAD_PATH


def test_depth_seven_decodes_with_a_field_after_it():
    def table(rows):
        return Field("m_rows", f"CUtlVector< {rows} >", members=rows)

    tables = {"A": [table("B")], "B": [table("C")], "C": [Field("m_x", "uint32")]}
    replay = RawReplay(Schema({"CThing": [table("A"), Field("m_after", "uint32")], **tables}))
    paths = op(25, U(6), U(1), F(3), F(0), F(300), F(0), F(65535), F(0)) + op(29) + END
    (created,) = events(replay.send(replay.create(0, paths + varint(1) + varint(2))).bytes())
    assert created.fields == {"m_rows.0003.m_rows.0300.m_rows.65535.m_x": 1, "m_after": 2}
