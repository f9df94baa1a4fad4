"""An update whose paths have been seen before is read by the memo, and gives what its bits say."""

import pytest

import gem_stream as gs
from gem_stream.simulator import Field, Schema
from tests.decoder.support import (
    END,
    LEAVE,
    NEXT,
    UPDATE,
    RawReplay,
    decode,
    events,
    f32,
    op,
    path_number,
    string,
    u,
    varint,
    zigzag,
)  # fmt: skip

FIELDS = [
    Field("m_count", "uint32"),
    Field("m_signed", "int32"),
    Field("m_angles", "QAngle", "qangle_pitch_yaw", 8),
    Field("m_text", "CUtlString"),
    Field("m_reals", "float32[70000]"),
]


def things():
    replay = RawReplay(Schema({"CThing": FIELDS, "COther": FIELDS[::-1][1:]}))
    return replay.send(replay.create(0, END, "CThing"), replay.create(1, END, "COther"))


def updates(batches):
    return [event.fields for batch in batches for event in batch.events(["updated"])]


def test_lists_of_one_size_that_differ_only_in_their_last_path_or_their_class():
    replay, expected = things(), []
    for turn in range(6):
        first = NEXT + NEXT + NEXT + END + varint(turn) + zigzag(-turn) + u(8, 64) + u(8, turn)
        replay.send((0, UPDATE, first), (1, UPDATE, op(2) + END + zigzag(turn)))
        angles = 90.0, turn * 360 / 256, 0.0
        expected += [{"m_count": turn, "m_signed": -turn, "m_angles": angles}, {"m_signed": turn}]
        for steps in (1, 40, 200):  # the paths take one word, two, and more than the memo holds
            paths = op(9, path_number(5)) + NEXT * steps + op(4, path_number(turn % 2)) + END
            replay.send((0, UPDATE, paths + f32(turn) * (steps + 2)))
            elements = *range(steps + 1), steps + 5 + turn % 2
            expected.append({f"m_reals.{each:04}": turn for each in elements})
    assert [each.fields for each in events(replay.bytes()) if each.kind == "updated"] == expected


def test_values_may_share_a_known_size_in_another_way():
    replay, pairs = things(), [(1, 300), (300, 1), (1, 300)]
    for count, signed in pairs:
        replay.send((0, UPDATE, NEXT + NEXT + END + varint(count) + zigzag(signed)))
    found = updates(decode(replay.bytes())[1])
    assert found == [{"m_count": count, "m_signed": signed} for count, signed in pairs]


def test_a_known_list_whose_values_do_not_fill_it_sets_its_class_aside():
    replay = things()
    for value in (varint(300), varint(301), varint(1) + varint(1)):
        replay.send((0, UPDATE, NEXT + END + value))
    _, batches, _ = decode(replay.bytes())
    assert updates(batches) == [{"m_count": 300}, {"m_count": 301}]
    (set_aside,) = batches[-1].facts.set_aside
    assert "not as long as the packet says; the last field read was m_count" in set_aside.reason


def test_only_the_selected_fields_of_each_class_are_written():
    replay = things()
    for turn in range(3):
        replay.send((0, UPDATE, NEXT + NEXT + END + varint(turn) + zigzag(-turn)))
        replay.send((0, UPDATE, op(3) + END + string(b"hi")))
        replay.send((1, UPDATE, op(2) + NEXT + END + zigzag(7) + varint(turn)))
    counts = gs.Selection("COther", "m_count")
    _, batches, _ = decode(replay.bytes(), gs.Selection("CThing", "m_signed", looks_up=counts))
    expected = [each for turn in range(3) for each in ({"m_signed": -turn}, {"m_count": turn})]
    assert list(filter(None, updates(batches))) == expected
    assert len(updates(batches)) < 9


@pytest.mark.parametrize("fields", ["m_signed", "*"])
def test_an_update_of_no_selected_field_still_brings_an_entity_back_into_view(fields):
    replay = things()
    for record in ((UPDATE, NEXT + END + varint(1)), (LEAVE, None)) * 3:
        replay.send((0, *record))
    _, batches, _ = decode(replay.bytes(), gs.Selection("CThing", fields))
    assert [event.kind for batch in batches for event in batch][-4:] == ["updated", "left"] * 2


def test_more_lists_than_the_memo_holds():
    replay, elements = things(), [*range(52_000), *range(1000)]
    replay.send(*(replay.create(index, END, "CThing") for index in range(1000)))
    for first in range(0, len(elements), 1000):
        lists = (
            op(10, path_number(3), path_number(e)) + END + u(32, 0) for e in elements[first:][:1000]
        )
        replay.send(*((index, UPDATE, each) for index, each in enumerate(lists)))
    batches = decode(replay.bytes())[1]
    assert [each - 1 for batch in batches for each in batch.writes.element.tolist()] == elements
