"""Replays that are well formed, but lack packets or have a clock that cannot be trusted."""

import pytest
from gem_stream.reducers import Ledger

import gem_stream as gs
from gem_stream.simulator import Field, Match, Schema
from gem_stream.wire.ids import BEFORE_START, Command
from tests.decoder.support import END, NEXT, UPDATE, RawReplay, decode, final_state, varint
from tests.real_data import DATA, REPLAY_2015, REPLAY_2024, needs_real_data


def without_packets(replay, ticks, kind=Command.PACKET):
    """The replay less its delta packets, or its other frames, at those ticks."""

    def number():
        nonlocal at
        value = shift = 0
        while True:
            byte, at = replay[at], at + 1
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    kept, at = [replay[:16]], 16
    while (start := at) < len(replay):
        command, tick, size = number() & ~64, number(), number()
        at += size
        if command != kind or tick not in ticks:
            kept.append(replay[start:at])
    return b"".join(kept)


def ticks_of(batches):
    return [tick for batch in batches for tick in batch.steps.tick.tolist()]


@needs_real_data
def test_the_real_recording_stops_where_fifteen_packets_are_missing():
    _, batches, end = decode(without_packets(REPLAY_2024.read_bytes(), range(200, 230)))
    assert ticks_of(batches) == list(range(0, 200, 2))
    assert end.problem == "the packets before tick 230 are missing (the last whole tick is 198)"
    assert end.file_info


@needs_real_data
def test_the_real_recording_is_partial_without_its_last_packets():
    _, _, end = decode(without_packets(REPLAY_2024.read_bytes(), range(800, 900)))
    assert end.problem.startswith("the packets before the replay's end at tick 812 are missing")


@needs_real_data
def test_a_start_at_a_full_packet_takes_no_modifiers_from_the_future():
    """The recording's full packet, of tick 0, has the modifiers of tick 812."""
    whole = REPLAY_2024.read_bytes()
    late = without_packets(whole, [0])

    def modifiers(replay):
        return [each for batch in decode(replay)[1] for each in batch.events(["modifier"])]

    # The sign-on's tables are right, and are kept.
    assert max(each.applied_raw_s - each.raw_s for each in modifiers(late)) < 0.1
    assert modifiers(late) == modifiers(whole)
    _, batches, _ = decode(without_packets(late, [0, BEFORE_START], Command.STRING_TABLES))
    assert "of a later moment" in batches[0].facts.set_aside[0].reason
    assert not any(len(batch.modifiers.step) for batch in batches)
    assert final_state(batches) == final_state(decode(whole)[1])


@pytest.mark.parametrize("piece", [97, 1 << 20])
@pytest.mark.parametrize("lost", [range(20, 22), range(20, 50)])
def test_missing_packets_are_a_gap_up_to_the_next_full_packet(lost, piece):
    match = Match()
    for tick in range(0, 100, 2):
        match.set_ledger(0, m_iNetWorth=tick)
        match.writer.combat("DAMAGE", target=f"unit_{tick // 10}", value=tick)
        if tick == 60:
            match.writer.full_packet()
            match.writer.tick += 2
        else:
            match.writer.advance()
    whole = match.writer.to_bytes()
    _, batches, end = decode(without_packets(whole, lost), piece=piece)
    assert ticks_of(batches) == [*range(0, 20, 2), *range(60, 100, 2)]
    (gap,) = [batch.gap for batch in batches if batch.gap]
    assert (gap.tick, gap.cause) == (60, f"the packets before tick {lost.stop} are missing")
    assert end.problem is None
    assert final_state(batches) == final_state(decode(whole)[1])
    entries = [entry for batch in batches for entry in batch.events(["combat"])]
    assert [entry.target for entry in entries if entry.tick > 60] == [
        f"unit_{tick // 10}" for tick in range(62, 100, 2)
    ]


def test_a_client_s_deltas_from_older_packets_are_no_gap():
    replay = RawReplay(Schema({"CThing": [Field("m_a", "uint32")]}))
    replay.send(replay.create(0, END))
    for turn, back in enumerate([2, 3, 13, 4, 2]):
        update = 0, UPDATE, NEXT + END + varint(turn)
        replay.send(update, delta_from=replay.writer.net_tick - back)
    _, batches, end = decode(replay.bytes())
    assert end.problem is None and not any(batch.gap for batch in batches)
    assert final_state(batches)[0].fields == {"m_a": 4}


@pytest.mark.parametrize(
    ("offset_s", "words"), [(60, "60 s behind"), (-1.6, "2 s ahead of"), (0.9, None)]
)
def test_a_clock_that_the_combat_log_contradicts_gets_one_warning(offset_s, words, tmp_path):
    match = Match()
    match.horn()
    for off_s in (0, offset_s, offset_s):
        match.run(seconds=1)
        match.writer.combat("DAMAGE", timestamp=match.writer.raw_s + off_s)
    replay, log = match.save(tmp_path / "a.dem"), tmp_path / "a.gemlog"
    gs.record(replay, log)
    for source in (replay, log):
        found = gs.analyze(source, [Ledger()]).warnings  # it selects no entry of that type
        of_clock = [warning for warning in found if warning.startswith("times may be wrong")]
        assert [words in warning for warning in of_clock] == ([True] if words else [])


@needs_real_data
@pytest.mark.parametrize(
    "path", [REPLAY_2024, REPLAY_2015, DATA / "reenacted" / "reenacted.dem.zst"]
)
def test_sound_replays_have_no_gap_and_no_doubt_of_the_clock(path):
    match = gs.open(path).info()
    assert match.complete and match.facts.clock_offset_s is None
