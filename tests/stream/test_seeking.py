"""A replay that starts at a full packet gives what it gives when it is read from its start."""

import pytest

import gem_stream as gs
from gem_stream.events.demand import LAST_TICK, Demand
from gem_stream.events.selection import EVERYTHING
from gem_stream.simulator import Match, ReplayWriter
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.sources import files
from tests.decoder.support import decode
from tests.real_data import REPLAY_2015, needs_real_data

FULL_PACKET_S, PAUSE_S, LAST_S = 5, 21, 40


def replay_with(absence=range(0)):
    """Health is 1000 and the second. A creep is out of view in the `absence`."""
    match = Match(ReplayWriter(full_packet_ticks=30 * FULL_PACKET_S))
    writer, modifiers = match.writer, Modifiers(match.writer)
    match.run(seconds=3, ticks=30)
    match.horn()
    creep = writer.create("CDOTA_BaseNPC_Creep_Lane", {"m_iHealth": 550})
    modifiers.add("modifier_lasting", creep, creep, -1)
    for second in range(LAST_S):
        if second == PAUSE_S:
            match.pause(12)
        if absence and second in (absence.start, absence.stop):
            (writer.leave if second in absence else writer.enter)(creep)
        writer.update(match.heroes[0], {"m_iHealth": 1000 + second})
        writer.combat("DAMAGE", inflictor=f"spell_{second}")
        match.advance(30)
    return writer.to_bytes()


@pytest.fixture(params=[300, 1 << 22], ids=["short-runs", "one-run"])
def opened(request, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", request.param)

    def opened(replay):
        (tmp_path / "match.dem").write_bytes(replay)
        return gs.open(tmp_path / "match.dem")

    return opened


def first_batch(stream, **moment):
    records = stream.records(Demand([EVERYTHING], **moment))
    return next(each for each in records if isinstance(each, gs.Batch))


def health(state, class_name):
    return next(each.fields["m_iHealth"] for each in state if class_name in each.class_name)


def test_the_state_and_the_events_at_each_second(opened):
    stream = opened(replay_with())
    for second in range(0, LAST_S - 1, 3):
        assert health(stream.state(second), "Hero") == 1000 + second
        entries = stream.events(combat="DAMAGE", start=second)
        assert [e.inflictor for e in entries] == [f"spell_{s}" for s in range(second, LAST_S)]


def test_it_starts_at_a_keyframe_with_the_facts_and_modifiers_so_far(opened):
    first = first_batch(opened(replay_with()), from_tick=30 * 20)
    assert first.is_keyframe and not first.gap and first.steps.tick[0] == 30 * 15
    assert first.time_s[0] == pytest.approx(12) and len(first.facts.players) == 10
    assert first.modifier_names == ("modifier_lasting",)


def test_a_time_is_sought_but_the_end_is_not(opened):
    stream = opened(replay_with())
    assert 10 < first_batch(stream, from_time_s=35).time_s[0] < 35
    assert first_batch(stream, from_tick=LAST_TICK).steps.tick[0] == 0


def test_an_entity_that_is_out_of_view_at_the_full_packet_keeps_its_state(opened):
    assert health(opened(replay_with(range(3, 19))).state(16), "Creep") == 550


def test_a_replay_that_breaks_off_before_the_moment_gives_its_last_state(opened):
    replay = replay_with()
    for size in range(len(replay) // 2, len(replay) - 2000, len(replay) // 23):
        _, batches, _ = decode(replay[:size])
        last = [e for batch in batches for e in batch.events(["combat"]) if e.type == "DAMAGE"][-1]
        with pytest.warns(gs.ResultWarning):
            state = opened(replay[:size]).state(LAST_S)
        assert f"spell_{health(state, 'Hero') - 1000}" == last.inflictor


@needs_real_data
@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_real_snapshots_of_2015(monkeypatch):
    stream = gs.open(REPLAY_2015)
    assert first_batch(stream, from_tick=8000).steps.tick[0] == 7204
    sought = stream.state(tick=8000)
    monkeypatch.setattr("gem_stream.stream.seeking.Seeker.look_ahead", lambda _, runs: runs)
    assert sought == stream.state(tick=8000)
