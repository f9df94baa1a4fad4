"""Creates, updates, leaves, deletes, baselines and full packets."""

import pytest

from gem_stream.simulator import Field, ReplayWriter, Schema
from gem_stream.wire import valve_pb2 as valve
from gem_stream.wire.ids import Message
from tests.decoder.support import (
    DELETE,
    END,
    LEAVE,
    NEXT,
    UPDATE,
    RawReplay,
    decode,
    events,
    final_state,
    op,
    string,
    to_bytes,
    u,
    ubit,
    varint,
)  # fmt: skip


def things():
    fields = [Field("m_a", "uint32"), Field("m_b", "uint32"), Field("m_s", "CUtlString")]
    return Schema({"CThing": [*fields, Field("m_v", "CUtlVector< uint32 >")], "CZ": fields})


def a(value):
    return NEXT + END + varint(value)


def b(value):
    return op(1) + END + varint(value)


def fields_of_creates(replay):
    return [event.fields for event in events(replay.bytes()) if event.kind == "created"]


def test_a_create_carries_its_baseline_with_each_field_once():
    replay = RawReplay(things(), {"0": NEXT * 3 + END + varint(1) + varint(2) + string(b"base")})
    replay.send(replay.create(4, b(9)))
    assert fields_of_creates(replay) == [{"m_a": 1, "m_b": 9, "m_s": "base"}]
    assert sum(len(batch.writes.field) for batch in decode(replay.bytes())[1]) == 3


def test_a_shorter_length_drops_elements_for_good():
    three = op(3) + op(5) + NEXT + NEXT + END + varint(3) + varint(10) + varint(11) + varint(12)
    replay = RawReplay(things(), {"0": three})
    replay.send(replay.create(0, op(3) + END + varint(2)))
    assert fields_of_creates(replay) == [{"m_v.0000": 10, "m_v.0001": 11}]
    replay = RawReplay(things(), {"0": three})
    replay.send(replay.create(0, END)).send((0, UPDATE, op(3) + END + varint(1)))
    replay.send((0, UPDATE, op(3) + END + varint(3)))
    entity = final_state(decode(replay.bytes())[1])[0]
    assert (entity.lengths, entity.fields) == ({"m_v": 3}, {"m_v.0000": 10})


def test_a_baseline_sent_without_its_key_changes_the_next_create_of_its_own_packet():
    replay = RawReplay(things(), {"0": a(1)})
    value = to_bytes(a(2))
    entry = "1" + "0" + "1" + "0" + ubit(len(value)) + "".join(u(8, byte) for byte in value)
    update = valve.UpdateStringTable(table_id=0, count=1, data=to_bytes(entry))
    replay.send(replay.create(0, END))
    replay.send(replay.create(1, END), messages=[(Message.UPDATE_STRING_TABLE, update)])
    assert fields_of_creates(replay) == [{"m_a": 1}, {"m_a": 2}]


def test_an_alternate_baseline_holds_until_its_entity_is_deleted():
    replay = RawReplay(things(), {"0": a(1), "0:7": a(2)})
    alternates = [{"entity": 5, "row": 1}]
    replay.send(replay.create(4, END), replay.create(5, END), alternate_baselines=alternates)
    replay.send(replay.create(5, END)).send((5, DELETE, None)).send(replay.create(5, END))
    assert [fields["m_a"] for fields in fields_of_creates(replay)] == [1, 2, 2, 1]


def test_a_client_recording_keeps_two_baselines_for_each_entity():
    replay = RawReplay(things(), {"0": a(1)})
    text = op(2) + END + string(b"mine")
    replay.send(replay.create(0, text), baseline=0, update_baseline=True)
    replay.send(replay.create(0, END), baseline=0)  # set 0 still lacks it
    replay.send(replay.create(0, b(5)), baseline=1)
    replay.send(replay.create(1, END), baseline=1, update_baseline=True)  # copies 1 to 0
    replay.send(replay.create(0, END), baseline=0)
    replay.send(replay.create(0, END, "CZ"), baseline=0)  # it is another class's
    replay.send((0, DELETE, None)).send(replay.create(0, END), baseline=1)
    plain, mine = {"m_a": 1}, {"m_a": 1, "m_s": "mine"}
    assert fields_of_creates(replay) == [mine, plain, mine | {"m_b": 5}, plain, mine, {}, plain]


def test_baselines_outlive_a_full_pool(monkeypatch):
    monkeypatch.setattr("gem_stream.decoder.entities.baselines._FIRST_POOL_ROWS", 8)
    replay = RawReplay(things(), {"0": op(2) + END + string(b"a long enough text, " * 3)})
    for turn in range(40):
        replay.send(replay.create(turn % 9, a(turn)), baseline=turn % 2, update_baseline=True)
    replay.send(replay.create(0, END), baseline=0)
    assert fields_of_creates(replay)[-1] == {"m_a": 36, "m_s": "a long enough text, " * 3}


def test_a_full_output_ends_the_batch_or_grows(monkeypatch):
    replay = RawReplay(things(), {"0": NEXT * 3 + END + varint(1) + varint(2) + string(b"text")})
    for turn in range(1, 30):
        replay.send(*(replay.create(index, a(turn)) for index in range(turn)))
    roomy = events(replay.bytes())
    monkeypatch.setattr("gem_stream.decoder.entities.reader._FIRST_OUTPUT_ROWS", 8)
    assert len(decode(replay.bytes())[1]) > 10
    assert events(replay.bytes()) == roomy


def test_a_left_entity_keeps_its_state_and_empty_slots_are_tolerated():
    replay = RawReplay(things())
    replay.send(replay.create(1, a(1), serial=70_000))
    replay.send((0, LEAVE, None), (1, LEAVE, None), (2, DELETE, None)).send((1, UPDATE, b(2)))
    assert [(e.kind, e.index, e.serial) for e in events(replay.bytes())] == [
        (kind, 1, 70_000) for kind in ("created", "left", "updated")
    ]
    assert final_state(decode(replay.bytes())[1])[1].fields == {"m_a": 1, "m_b": 2}


@pytest.mark.parametrize("padding", "01")
@pytest.mark.parametrize("spare", range(8))
@pytest.mark.parametrize(
    ("trailer", "deleted"), [("", []), (ubit(0), []), (ubit(2) + ubit(2) + ubit(1), [1, 2])]
)
def test_deltas_decode_with_and_without_the_deletion_list(trailer, deleted, spare, padding):
    replay = RawReplay(Schema({"CThing": [Field("m_bits", "float32", bits=1 + spare)]}))
    replay.send(*(replay.create(index, END) for index in range(3)))
    replay.send((0, UPDATE, NEXT + END + "1" * (1 + spare)), trailer=trailer, padding=padding)
    assert [event.index for event in events(replay.bytes()) if event.kind == "deleted"] == deleted


def test_visibility_bits_say_whether_a_list_follows():
    replay = RawReplay(things())
    replay.send(*(replay.create(index, END) for index in range(3)))
    records = (0, UPDATE + "01", a(4)), (1, UPDATE + "10", None), (2, UPDATE + "11", None)
    replay.send(*records, has_pvs_vis_bits=1)
    assert [(e.kind, e.index, e.fields) for e in events(replay.bytes())[3:]] == [
        ("updated", 0, {"m_a": 4}), ("left", 1, {}), ("updated", 2, {}),
    ]  # fmt: skip


@pytest.mark.parametrize(("ticks", "is_gap"), [(0, False), (300, True)])
def test_a_later_whole_world_replaces_the_state(ticks, is_gap):
    replay = RawReplay(things())
    replay.send(replay.create(0, a(1)), replay.create(1, a(1)))
    replay.writer.tick += ticks
    _, batches, _ = decode(replay.send(replay.create(1, b(2)), is_delta=False).bytes())
    assert {index: e.fields for index, e in final_state(batches).items()} == {1: {"m_b": 2}}
    assert (batches[-1].is_keyframe, batches[-1].gap is not None) == (True, is_gap)


def test_a_full_packet_of_the_same_tick_changes_nothing():
    writer = ReplayWriter(things())
    writer.create("CThing")
    writer.full_packet()
    assert [event.kind for event in events(writer.to_bytes())] == ["created"]


def test_deltas_before_the_first_whole_world_are_passed_over():
    replay = RawReplay(things())
    replay.writer.tick = 2  # so that no empty world comes first
    replay.send((3, UPDATE, a(1)), delta_from=2900)
    replay.send(replay.create(3, a(2)), is_delta=False).send((3, UPDATE, a(3)), delta_from=3004)
    assert [event.fields["m_a"] for event in events(replay.bytes())] == [2, 3]


def test_unknown_frames_and_messages_change_nothing():
    replays = []
    for is_noisy in (False, True):
        writer = ReplayWriter(things())
        thing = writer.create("CThing")
        writer.advance()
        if is_noisy:
            writer.frame(37, b"\xff" * 50)
            writer.message(9999, b"\xff" * 9)
            writer.message(1, b"")
        writer.update(thing, {"m_a": 3})
        replays.append([each for each in events(writer.to_bytes()) if each.kind != "message"])
    assert replays[0] == replays[1]
    assert replays[1][-1].fields == {"m_a": 3}
