"""Stretches that are read side by side give what the packets say, on any number of threads."""

import pytest

from gem_stream.decoder.entities import stretches
from gem_stream.simulator import Field, Schema
from tests.decoder.support import (
    DELETE,
    END,
    NEXT,
    UPDATE,
    RawReplay,
    decode,
    events,
    f32,
    op,
    ubit,
    varint,
    zigzag,
)  # fmt: skip

TURNS = 24


@pytest.fixture(params=["1", "2", "4"], autouse=True)
def threads(request, monkeypatch):
    """Stretches are a few packets long."""
    monkeypatch.setenv("GEM_STREAM_THREADS", request.param)
    monkeypatch.setattr(stretches, "_LEAST_BITS", 1)
    monkeypatch.setattr(stretches, "_MOST_BITS", 150)
    readers = []
    read = stretches._read
    monkeypatch.setattr(stretches, "_read", lambda *job: readers.append(job[2:]) or read(*job))
    yield
    has_skipped = any(first < start for first, (start, _) in readers)
    assert has_skipped == (request.param != "1")


def two_classes():
    return RawReplay(Schema({"CA": [Field("m_a", "uint32")], "CB": [Field("m_b", "float32")]}))


def test_a_later_stretch_knows_who_has_each_index():
    replay, expected = two_classes(), []
    for turn in range(TURNS):
        name, field, bits = ("CB", "m_b", f32) if turn % 2 else ("CA", "m_a", varint)
        replay.send(replay.create(3, END, name, serial=turn))
        for value in range(3):
            replay.send((3, UPDATE, NEXT + END + bits(value)))
            expected.append((name, turn, {field: value}))
        replay.send((3, DELETE, None))
    found = [each for each in events(replay.bytes()) if each.kind == "updated"]
    assert [(each.class_name, each.serial, each.fields) for each in found] == expected


def test_a_later_stretch_follows_a_pointers_new_choice():
    pointer = Field("m_p", "CBase*", members="CBase", variants=("COne", "CTwo"))
    kinds = {"CBase": [], "COne": [Field("m_one", "int32")], "CTwo": [Field("m_two", "float32")]}
    replay, expected = RawReplay(Schema({"CThing": [pointer], **kinds})), []
    replay.send(replay.create(0, END))
    for turn in range(TURNS):
        field, bits = ("m_p.m_two", f32) if turn % 2 else ("m_p.m_one", zigzag)
        replay.send((0, UPDATE, NEXT + END + "1" + ubit(1 + turn % 2)))
        for value in range(3):
            replay.send((0, UPDATE, op(7) + END + bits(value)))
            expected.append({field: value})
    assert [
        e.fields for e in events(replay.bytes()) if e.kind == "updated" and e.fields
    ] == expected


@pytest.mark.parametrize("damaged", [5, 11, 12, 19])
def test_a_fault_in_any_stretch_keeps_all_before_it(damaged):
    replay = two_classes()
    replay.send(replay.create(0, END))
    for turn in range(TURNS):
        replay.send((int(turn == damaged), UPDATE, NEXT + END + varint(turn)))
    _, batches, end = decode(replay.bytes())
    found = [event.fields["m_a"] for batch in batches for event in batch.events(["updated"])]
    assert found == list(range(damaged))
    assert "cannot be read" in end.problem
