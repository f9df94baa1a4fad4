"""Replays with encodings that no parser knows, and damage that derails a read."""

import pytest

import gem_stream as gs
from gem_stream.errors import SourceError
from gem_stream.limits import MAX_FRAME_BYTES
from gem_stream.simulator import Field, Match, Raw, ReplayWriter, Schema, own_schema
from tests.decoder.support import (
    END,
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
    varint,
)  # fmt: skip


def odd_replay(field, value, **options):
    """At tick 4, and again at 6, COdd gets a value that its declaration does not explain."""
    after = Field("m_after", "uint32")
    writer = ReplayWriter(Schema({"COdd": [after, field], "CSound": [after]}), **options)
    writer.set_baseline("COdd", {"m_after": 0})
    odd, sound = writer.create("COdd"), writer.create("CSound")
    for turn in range(1, 4):
        writer.advance()
        writer.update(odd, {"m_after": turn} | ({field.name: value} if turn > 1 else {}))
        writer.update(sound, {"m_after": turn})
    return writer.to_bytes()


def updates(batches, class_name):
    written = (e for batch in batches for e in batch.events(["updated"]))
    return [dict(event.fields) for event in written if event.class_name == class_name]


@pytest.mark.parametrize(
    ("field", "named"),
    [
        (Field("m_odd", "Odd_t"), "the suspect is m_odd (Odd_t)"),
        (Field("m_odd", "uint16", "fixed12"), "the suspect is m_odd (uint16, encoder fixed12)"),
        (Field("m_odd", "uint16"), "the last field read was m_odd (uint16)"),
    ],
)
def test_an_unreadable_class_is_set_aside_once_and_the_rest_is_decoded(field, named):
    _, batches, end = decode(odd_replay(field, Raw(5, 12)))
    assert updates(batches, "COdd") == [{"m_after": 1}]
    assert updates(batches, "CSound") == [{"m_after": 1}, {"m_after": 2}, {"m_after": 3}]
    (aside,) = batches[-1].facts.set_aside
    assert aside.reason.startswith("COdd cannot be read at tick 4") and aside.reason.endswith(named)
    assert next(b.steps.tick[0] for b in batches if b.facts.set_aside) == 4
    assert [entity.class_name for entity in final_state(batches).values()] == ["CSound"]
    assert end.problem is None


def test_the_header_lists_what_is_unknown():
    header, _, _ = decode(odd_replay(Field("m_odd", "Odd_t"), Raw(5, 8)))
    assert (header.unknown_types, header.unknown_encoders) == (("Odd_t",), ())


def test_a_guess_that_fits_the_length_proves_the_other_fields_but_not_its_own():
    header, batches, _ = decode(odd_replay(Field("m_odd", "int8", "new8"), Raw(5, 8)))
    assert updates(batches, "COdd") == [{"m_after": 1}, {"m_after": 2}, {"m_after": 3}]
    assert header.unknown_encoders == ("new8",)
    assert any("m_odd" in warning for warning in header.warnings)


def test_without_lengths_an_unknown_encoder_stops_the_stream():
    replay = odd_replay(Field("m_odd", "int8", "new8"), Raw(5, 8), serialized_entities=False)
    _, batches, end = decode(replay)
    assert updates(batches, "CSound") == [{"m_after": 1}]
    assert all(word in end.problem for word in ("COdd", "tick 4", "m_odd", "new8"))


def test_an_unreadable_baseline_matters_only_once_it_is_used():
    schema = Schema({"COdd": [Field("m_odd", "Odd_t")], "CSound": [Field("m_a")]})
    replay = RawReplay(schema, {"0": NEXT + END + u(40, 1)})
    replay.send(replay.create(0, END, "CSound")).send(replay.create(1, END, "COdd"))
    _, batches, _ = decode(replay.bytes())
    assert not batches[0].facts.set_aside
    assert "in its baseline" in batches[-1].facts.set_aside[0].reason
    assert list(final_state(batches)) == [0]


@pytest.mark.parametrize(
    ("field", "field_list", "reason"),
    [
        (Field("m_x", "CUtlVector< int32 >"), NEXT + END + varint(2**40), "array is longer"),
        (Field("m_x", "CUtlVector< int32 >"), NEXT + END + varint(2**64 - 1), "array is longer"),
        (Field("m_x", "CUtlBinaryBlock"), NEXT + END + varint(2**31), "string is longer"),
        (Field("m_x", "CUtlString"), NEXT + END + string(b"x" * 70_000), "string is longer"),
        (Field("m_x", "int32[1]"), op(7) + NEXT + END + varint(0) * 2, "leads to no field"),
        (Field("m_x"), op(1) + END + varint(0), "leads to no field"),
        (Field("m_x"), NEXT * 64, "does not end"),
        (Field("m_x"), op(7) + op(5) * 20 + END, "deeper than"),
    ],
    ids=lambda each: each if isinstance(each, str) and each[0].isalpha() else "",
)
@pytest.mark.parametrize("sizes", [True, False])
def test_lengths_and_paths_past_a_limit_are_named(field, field_list, reason, sizes):
    replay = RawReplay(Schema({"CThing": [field]}))
    _, batches, end = decode(replay.send(replay.create(0, field_list), sizes=sizes).bytes())
    assert reason in (batches[-1].facts.set_aside[0].reason if sizes else end.problem)
    assert not final_state(batches)


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ((7, UPDATE, END), "an update names an entity that does not exist"),
        ((16384, UPDATE, END), "index is out of range"),
        ((7, "01" + u(2, 3) + u(17, 0) + varint(0), END), "class id is out of range"),
    ],
)
def test_a_fault_between_lists_ends_the_stream_with_none_of_its_packet(record, reason):
    replay = RawReplay(Schema({"CThing": [Field("m_x")]}))
    replay.send(replay.create(0, END)).send(replay.create(1, END), record)
    _, batches, end = decode(replay.bytes())
    assert reason in end.problem and "tick 4" in end.problem
    assert list(final_state(batches)) == [0]


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (varint(7) + varint(9) + varint(MAX_FRAME_BYTES + 1), "past the limit of 32 MiB"),
        (varint(71) + varint(9) + varint(5) + varint(2**32 - 1), "inflates past the limit"),
        (varint(71) + varint(9) + varint(2) + varint(99) + u(8, 255), "not a valid Snappy block"),
        (
            varint(7) + varint(9) + varint(2) + varint(26) + varint(99),
            "packet at tick 9 is malformed",
        ),
    ],
    ids=lambda each: each if each[0].isalpha() else "",
)
def test_a_bad_frame_is_refused_at_once_and_keeps_what_came_before(frame, reason):
    writer = ReplayWriter(Schema({"CThing": [Field("m_x")]}))
    writer.create("CThing", index=0)
    writer.file_info = None
    without_stop = writer.to_bytes()[:-3]
    _, batches, end = decode(without_stop + to_bytes(frame))
    assert reason in end.problem
    assert list(final_state(batches)) == [0]


def test_a_schema_that_holds_itself_is_bounded():
    twice = [Field(name, "CLoop*", members="CLoop") for name in ("m_a", "m_b", "m_c")]
    schema = Schema({"CThing": twice[:1], "CLoop": twice})
    with pytest.raises(SourceError, match="past the limit of fields"):
        decode(ReplayWriter(schema).to_bytes())


def facts_and_clock(schema):
    match = Match(ReplayWriter(schema))
    match.run(seconds=1)
    match.horn()
    match.run(seconds=2)
    match.pause(seconds=3)
    match.run(seconds=2)
    header, batches, _ = decode(match.writer.to_bytes(), gs.Selection())
    return header, batches[-1].facts.players, batches[-1].time_s[-1]


def test_old_and_new_spellings_give_the_same_roster_and_clock():
    _, players, time_s = facts_and_clock(own_schema())
    old = own_schema().add("CDOTAGameRules", Field("m_fGameTime", "float32"))
    old.remove("m_nTotalPausedTicks").remove("m_nPauseStartTick")
    new = own_schema().change("m_nameStringableIndex", name="m_nameStringTableIndex")
    new.change("m_nSelectedHeroID", type="HeroID_t")
    assert len(players) == 10 and time_s == pytest.approx(4, abs=0.1)
    for schema in (old, new):
        assert facts_and_clock(schema)[1:] == (players, pytest.approx(time_s, abs=1e-3))


def test_with_neither_spelling_the_clock_is_null_and_says_why():
    match = Match(ReplayWriter(own_schema().remove("m_nTotalPausedTicks")))
    match.horn()
    match.run(seconds=1)
    header, _, _ = decode(match.writer.to_bytes())
    assert "the clock is unknown" in header.warnings[0]
    assert {(event.raw_s, event.time_s) for event in events(match.writer.to_bytes())} == {
        (None, None)
    }
