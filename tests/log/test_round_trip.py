"""What is read from a log is what was written, however it is cut, chosen or sought."""

import gzip
import io

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.events import entities, world
from gem_stream.events.batch import join
from gem_stream.events.columns import entity_buffer, freeze_entities, freeze_writes, write_buffer
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import BATCH_KINDS
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import EVERYTHING
from gem_stream.events.world import World
from gem_stream.log import entity_unpacking, gathering, sections
from gem_stream.log.framing import Kind
from gem_stream.log.reader import read_log, seek_log
from gem_stream.log.writer import LogWriter
from gem_stream.testing import Script
from tests.log.streams import (
    assemble,
    batches,
    contents,
    decoded,
    frames,
    match,
    part,
    read,
    small,
    small_log,
    steps,
    write,
)
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.simulated import simulated


@pytest.fixture(scope="module")
def match_log(tmp_path_factory):
    return write(tmp_path_factory.mktemp("log") / "match.gemlog", match())


@pytest.fixture
def opened_parts(monkeypatch):
    """The sizes of the sections that are read."""
    sizes, load = [], sections.load_parts

    def counting(pieces, *others):
        sizes.append(len(data := b"".join(pieces)))
        return load([data], *others)

    monkeypatch.setattr(sections, "load_parts", counting)
    return sizes


def assert_same(found, expected):
    assert (found[0], found[-1]) == (expected[0], expected[-1])
    assert steps(found) == steps(expected)
    ours, theirs = batches(found)[-1], batches(expected)[-1]
    assert (ours.combat_names, ours.entity_names) == (theirs.combat_names, theirs.entity_names)


def state(records):
    world = World()
    for batch in batches(records):
        world.apply(batch)
    return steps([world.keyframe()])


def test_a_simulated_match_comes_back(match_log):
    assert_same(read(match_log), match())


def test_every_kind_of_value_and_event_comes_back():
    found = [event for batch in batches(read(small_log())) for event in batch]
    assert found == [event for batch in batches(small()) for event in batch]
    assert {event.kind for event in found} == set(BATCH_KINDS)
    odd = next(event for event in found if getattr(event, "class_name", "") == "COdd")
    assert (odd.fields["m_wide"], odd.fields["m_signed"]) == (2**64 - 2, -(2**31))
    assert (odd.fields["m_text"], odd.fields["m_block"]) == ("tëxt", b"\0\xff")
    assert_same(read(small_log()), small())


@needs_real_data
@pytest.mark.parametrize("replay", [REPLAY_2024, REPLAY_2015], ids=["2024", "2015"])
def test_a_real_replay_comes_back(replay, tmp_path):
    records = decoded(replay)
    assert_same(read(write(tmp_path / "log", records)), records)


def test_doubles_come_back_exactly(tmp_path):
    values = [0.1, -0.0, float("inf"), 5e-324, -1.7e308, float("nan")]
    script = Script().create(1, "CThing", {"m_real": 0.0})
    for second, value in enumerate(values, 1):
        script.at(second).update(1, {"m_real": value})
    gs.record(script.stream(), tmp_path / "log")
    found = [event.fields["m_real"] for event in gs.open(tmp_path / "log").events(kinds="updated")]
    assert np.array(found).tobytes() == np.array(values).tobytes()


def test_single_steps_are_gathered_into_the_records_that_whole_batches_give(tmp_path):
    header, *_, end = match()
    start = part(match(), 0, 1500)
    singles = [batch.cut(step, step + 1) for batch in start for step in range(len(batch))]
    whole = read(write(tmp_path / "whole", [header, *start, end]))
    gathered = read(write(tmp_path / "singles", [header, *singles, end]))
    assert_same(gathered, whole)
    assert list(map(len, batches(gathered))) == list(map(len, batches(whole)))


def test_a_record_spans_under_two_minutes(match_log):
    spans = [np.ptp(batch.steps.net_tick) for batch in batches(read(match_log))]
    assert 3500 < max(spans) < 3600


def test_a_record_holds_a_bounded_count_of_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(gathering, "_RECORD_ROWS", 5000)
    records = read(write(tmp_path / "log", match(2)))
    assert_same(records, match(2))
    assert max(gathering.count_rows(b) for b in batches(records) if len(b) > 1) in range(4900, 5001)


def test_a_record_holds_a_bounded_size_of_messages(tmp_path, monkeypatch):
    monkeypatch.setattr(gathering, "_RECORD_TEXT_BYTES", 1000)
    script = Script().create(1, "CThing")
    for second in range(10):
        script.at(second).message(3000, bytes([second]) * 300)
    gs.record(script.stream(), tmp_path / "log")
    assert [len(b.messages.data) for b in batches(decoded(tmp_path / "log"))] == [900] * 3 + [300]


def test_a_large_record_is_read_in_pieces(match_log, monkeypatch):
    monkeypatch.setattr(entity_unpacking, "_PIECE_CELLS", 5000)
    records = read(match_log)
    assert_same(records, match())
    assert max(len(b.writes.field) for b in batches(records)[5:]) < 10_000


EVENTS = st.tuples(
    st.integers(0, 3),  # the step
    st.integers(0, 4),  # the change
    st.integers(0, 2),  # the index
    st.integers(0, 1),  # the serial
    st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(-(2**63), 2**63 - 1))),
)


@given(st.lists(EVENTS))
def test_events_and_writes_come_back_in_any_order_that_they_had(tmp_path_factory, events):
    events.sort(key=lambda event: event[0])
    header, model = small()[0], join(part(small(), 1, 5))
    plain, array = (header.schema.ids_by_name[name][0] for name in ("m_signed", "m_list.*"))
    written = [
        (array, element, value) if is_array else (plain, 0, value)
        for *_, writes in events
        for is_array, element, value in writes
    ]
    entities, writes = entity_buffer(len(events)), write_buffer(len(written))
    for row, (*event, own) in enumerate(events):
        entities.step[row], entities.change[row], entities.index[row], entities.serial[row] = event
        entities.class_id[row], entities.first_write[row + 1] = (
            0,
            entities.first_write[row] + len(own),
        )
    for row, each in enumerate(written):
        writes.field[row], writes.element[row], writes.value[row] = each
    batch = msgspec.structs.replace(
        model,
        entities=freeze_entities(entities, len(events)),
        writes=freeze_writes(writes, len(written), model.writes.text, header.schema.kinds),
    )
    data = write(tmp_path_factory.getbasetemp() / "any.gemlog", [header, batch], "replace")
    assert steps(read(data)) == steps([batch])


def test_a_header_keeps_what_the_source_can_give(tmp_path):
    header = msgspec.structs.replace(small()[0], combat_types=("DEATH",), message_types=())
    assert read(write(tmp_path / "log", [header]))[0] == header != small()[0]


def test_a_renamed_row_does_not_rename_earlier_entries(tmp_path):
    header, *sound, end = small()
    later = [
        msgspec.structs.replace(batch, combat_names=tuple(map(str.upper, batch.combat_names)))
        for batch in part(small(), 3, 99)
    ]
    records = [header, *part(sound, 0, 3), *later, end]
    found = [event for batch in batches(read(write(tmp_path / "log", records))) for event in batch]
    assert found == [event for batch in batches(records) for event in batch]


@given(st.integers(1, 3000))
def test_pieces_of_any_size_read_the_same(size):
    data = small_log()
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    assert_same(list(read_log(pieces, Demand([EVERYTHING]))), small())


def test_a_live_reader_gives_each_record_before_it_asks_for_more():
    data, given_so_far = small_log(), []
    stops = [frame.stop for frame in frames(data)]

    def pieces():
        for start, stop in zip([0, *stops], stops, strict=False):
            given_so_far.append(stop)
            yield data[start:stop]
        raise AssertionError("it would wait for ever")

    came_at = [given_so_far[-1] for _ in read_log(pieces(), Demand([EVERYTHING]), is_live=True)]
    shown = Kind.HEADER, Kind.BATCH, Kind.END
    assert came_at == [frame.stop for frame in frames(data) if frame.kind in shown]


def test_a_flush_makes_all_that_was_written_readable(tmp_path):
    with LogWriter(tmp_path / "log") as writer:
        writer.write(small()[0])
        for count in range(1, 6):
            writer.write(*part(small(), count - 1, count))
            writer.flush()
            assert steps(read(writer.path.read_bytes())) == steps(small())[:count]


def test_a_compressed_log_reads_the_same(tmp_path):
    (tmp_path / "log.gz").write_bytes(gzip.compress(small_log()))
    assert_same(decoded(tmp_path / "log.gz"), small())


@pytest.mark.parametrize(
    "selection",
    [
        gs.Selection("CDOTA_Unit_Hero_*"),
        gs.Selection("CDOTA_Data*", "m_vecDataTeam.*.m_iNetWorth", "DEATH"),
        gs.Selection("*", ["*m_vecX", "m_iHealth"]),
        gs.Selection(combat=["GOLD", "ITEM"]),
    ],
)
def test_a_selection_gets_all_that_it_asks_for(match_log, selection):
    narrow, company = Narrower(selection, match()[0].schema), gs.Selection("CDOTAGamerulesProxy")
    expected = steps(map(narrow, batches(match())))
    for selections in [selection], [selection, company]:
        assert steps(map(narrow, batches(read_log([match_log], Demand(selections))))) == expected


@pytest.mark.parametrize(
    "selection",
    [
        gs.Selection("CDOTA_Unit_Hero_*", "m_lifeState"),
        gs.Selection("CDOTA_Unit_Hero_Axe", "*m_vecX", must_match=False),
        gs.Selection(combat="DEATH", messages="ChatMessage"),
    ],
)
def test_what_nobody_selected_is_not_read(match_log, opened_parts, selection):
    read(match_log, selection)
    assert sum(opened_parts) < len(match_log) / 10


def test_each_selection_gets_its_own_fields_of_its_own_classes(match_log):
    wanted = {"CDOTA_Unit_Hero_": "m_iHealth", "CDOTATeam": "m_iTeamNum"}
    demand = Demand(gs.Selection(f"{name}*", field) for name, field in wanted.items())
    found = {
        (event.class_name[:16], field)
        for batch in batches(read_log([match_log], demand))
        for event in batch.events(["created", "updated"])
        for field in event.fields
    }
    assert found == set(wanted.items())


@pytest.mark.parametrize("away_s", [1, 300], ids=["in one record", "in the next"])
def test_a_write_to_any_field_brings_an_entity_back_into_view(tmp_path, away_s):
    script = Script().create(1, "CThing", {"m_asked": 1, "m_other": 1})
    script.at(1).leave(1).at(1 + away_s).update(1, {"m_other": 2})
    gs.record(script.stream(), tmp_path / "log")
    *_, last = gs.open(tmp_path / "log").batches(
        gs.Selection(looks_up=gs.Selection("CThing", "m_asked"))
    )
    assert [entity.is_in_view for entity in last.game.entities()] == [True]


def test_a_demand_that_shrinks_is_followed(match_log):
    demand = Demand([EVERYTHING])
    records = read_log([match_log], demand)
    assert len(next(r for r in records if isinstance(r, gs.Batch)).entities.step)
    demand.selections = ()
    assert {len(b.entities.step) + len(b.combat.step) for b in batches(records)} == {0}


@pytest.mark.parametrize("records", [small, lambda: match(2)], ids=["odd", "simulated"])
@pytest.mark.parametrize("pending_rows", [0, 1000, 1 << 19])
def test_thinning_keeps_the_state(records, pending_rows, monkeypatch):
    monkeypatch.setattr(world, "_PENDING_ROWS", pending_rows)
    thinned, so_far = world.World(), []
    for batch in batches(records()):
        thinned.apply(batch)
        so_far = [batch] if batch.is_keyframe else [*so_far, batch]
    keyframe = thinned.keyframe()
    assert list(keyframe) == list(msgspec.structs.replace(keyframe, **entities.keyframe(so_far)))


def test_a_world_may_hold_far_more_text_than_values():
    script, long = Script(), "x" * 60_000
    for index in range(100):
        script.at(index).create(index, "CThing", {"m_text": long})
    for second in range(100, 103):
        script.at(second).update(0, {"m_text": "short"})
    texts = [each.fields["m_text"] for each in script.stream().state(classes="CThing")]
    assert texts == ["short", *[long] * 99]


@pytest.mark.parametrize("start_s", [-60, 100, 300, 555.5, 10_000])
def test_a_seek_starts_at_the_true_state_shortly_before(match_log, start_s):
    found = list(seek_log(io.BytesIO(match_log), Demand([EVERYTHING], from_time_s=start_s)))
    first, last, everything = found[1], batches(match())[-1], steps(match())
    skipped = len(everything) - len(steps(found))
    assert (found[0], found[-1]) == (match()[0], match()[-1])
    assert steps(found)[1:] == everything[skipped + 1 :]
    assert state(part(found, 0, 1)) == state(part(match(), 0, skipped + 1))
    assert first.is_keyframe == (skipped > 0)
    wanted_s = min(start_s + last.facts.horn_s, last.steps.raw_s[-1])
    assert 0 < wanted_s - first.steps.raw_s[0] < 300


def test_a_seek_never_starts_at_the_moment_itself(match_log):
    def first_tick(**start):
        return list(seek_log(io.BytesIO(match_log), Demand([], **start)))[1].steps.tick[0]

    keyframe = list(seek_log(io.BytesIO(match_log), Demand([], from_time_s=500)))[1]
    tick = keyframe.steps.tick[0]
    assert first_tick(from_tick=tick + 1) == tick > first_tick(from_tick=tick)
    assert first_tick(from_time_s=keyframe.time_s[0]) < tick


def test_a_seek_reads_only_what_it_needs(match_log, tmp_path, opened_parts):
    (tmp_path / "log").write_bytes(match_log)
    gs.open(tmp_path / "log").state(at="10:00")
    assert sum(opened_parts) < len(match_log) / 3


def test_the_index_is_only_a_convenience(match_log, tmp_path):
    kept = [each for each in contents(match_log) if each[0] != Kind.INDEX]
    (tmp_path / "bare").write_bytes(assemble(kept))
    (tmp_path / "log").write_bytes(match_log)
    replay, *logs = map(gs.open, (simulated().path, tmp_path / "log", tmp_path / "bare"))
    for log in logs:
        assert log.info().complete
        for at in "-0:30", "7:00", None:
            assert log.state(at=at) == replay.state(at=at)
        span = {"start": "8:00", "until": "8:05"}
        assert list(log.events(**span)) == list(replay.events(**span))


def test_a_reading_from_the_start_shows_no_snapshot(match_log):
    assert sum(frame.kind == Kind.SNAPSHOT for frame in frames(match_log)) >= 2
    assert not any(batch.is_keyframe for batch in batches(read(match_log)))
