"""When samples are taken, and what becomes of them under pauses, gaps and a damaged clock."""

import math

import msgspec
import numpy as np
import pytest
from gem_stream.reducers import Lanes, Laning, Ledger, Positions
from gem_stream.reducers.timeline.reducer import Timeline
from gem_stream.reducers.timeline.score import Score
from hypothesis import given, settings
from hypothesis import strategies as st

import gem_stream as gs
from gem_stream.events.columns import column
from gem_stream.game.details import DETAILS
from gem_stream.simulator import Field, own_schema
from gem_stream.testing import check_laws
from tests.real_data import DATA, needs_real_data
from tests.reducers.helpers import (
    BOT,
    all_reducers,
    at_the_horn,
    new_match,
    play,
    records_of,
    rows,
    run,
    step_by_step,
    while_live,
    without,
)
from tests.simulated import simulated

HORN_S = 103  # in raw time


def ticking(match, ticks):
    """Net worth and x both count the ticks of raw time, so each sample tells its own moment."""
    for _ in range(ticks):
        tick = round(match.writer.raw_s * 30)
        match.set_ledger(0, m_iNetWorth=tick)
        match.move(0, 10000 + tick, 10000)
        match.advance(1)


def walking(seconds, schema=None, pause_at=None):
    """Slot 0 earns 1 gold and walks 8 units each second."""
    match = at_the_horn(schema)
    for second in range(seconds):
        match.set_ledger(0, m_iNetWorth=second)
        match.move(0, BOT[0] + 8 * second, BOT[1])
        if second == pause_at:
            match.pause(20)
        play(match, 1)
    return match


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return records_of(walking(200).save(tmp_path_factory.mktemp("walk") / "walk.dem"))


@pytest.mark.parametrize(("horn_tick", "zero_tick"), [(3090, 3075), (3104, 3075), (3105, 3105)])
def test_a_second_is_sampled_when_the_rounded_clock_reaches_it(save, horn_tick, zero_tick):
    match = new_match()
    ticking(match, horn_tick - 3000)
    match.horn()
    ticking(match, 1830)
    records = records_of(save(match))
    for stream in records, step_by_step(records):
        ledger, positions = run(stream, Ledger(), Positions())
        zero, one = (row for row in ledger.rows if row.slot == 0)
        assert (zero.net_worth, one.net_worth) == (zero_tick, zero_tick + 1800)
        assert one.time_s == pytest.approx((zero_tick + 1800 - horn_tick) / 30, abs=1e-3)
        xs = {row["time_s"]: row["x"] for row in rows(positions, "positions") if row["slot"] == 0}
        assert [xs[s] - 10000 for s in (-1, 0, 7)] == [zero_tick + 30 * s for s in (-1, 0, 7)]
        assert abs(positions.at(0, 7)[0] - 10000 - (horn_tick + 210)) <= 15  # the nearest sample


def test_opendota_rounds_a_cell_once_before_the_horn_and_twice_after(save):
    match = new_match()
    match.move(0, 100 * 128 + 60, 100 * 128 + 57.5)
    play(match, 3)
    match.horn()
    play(match, 1)
    assert gs.fold(save(match), Lanes())[0].lane_pos(0) == {"100": {"100": 3}, "101": {"100": 2}}


@pytest.mark.parametrize("has_game_time", [False, True])
def test_a_pause_changes_nothing(save, has_game_time):
    def tables(pause_at):
        schema = own_schema()
        if has_game_time:
            schema.add("CDOTAGameRules", Field("m_fGameTime", "float32"))
        path = save(walking(70, schema, pause_at))
        return [result.tables() for result in gs.fold(path, *all_reducers())]

    assert tables(pause_at=59) == tables(pause_at=None)


def test_dwell_ends_at_ten_minutes_and_the_heroes_are_no_longer_read(save):
    folding = gs.Run([Lanes(), Laning()])
    for record in records_of(save(walking(620))):
        folding.take(record)
    lanes, _ = folding.analysis().results
    assert sum(lanes.dwell(0).values()) == 18000
    assert sum(sum(cells.values()) for cells in lanes.lane_pos(0).values()) == 3 + 601
    assert folding.demand.selections == (Ledger().selection, DETAILS)


def test_a_late_start_counts_only_the_time_observed(walk):
    lanes, ledger = run(without(walk, None, HORN_S + 130), Lanes(), Ledger())
    assert sum(lanes.dwell(0).values()) == 70 * 30
    assert {row.minute for row in ledger.rows} == {3}
    assert ledger.warnings[0] == "the ledger has no minute 0 to 2: the replay starts late, at 2:10"
    assert "for 130 of 201 seconds, the replay starts late" in lanes.warnings[0]


def test_a_gap_hides_its_readings_and_the_totals_recover(walk):
    stream = without(walk, HORN_S + 100, HORN_S + 130)
    lanes, ledger, positions, laning = run(stream, Lanes(), Ledger(), Positions(), Laning([120]))
    assert sum(lanes.dwell(0).values()) == 170 * 30
    assert [(r.minute, r.net_worth) for r in ledger.rows[::10]] == [(0, 0), (1, 60), (3, 180)]
    assert [positions.at(0, s) for s in (115, 130)] == [None, (BOT[0] + 8 * 130, BOT[1])]
    assert (laning.lane_table, laning.gap("bot", 120)) == ((), None)
    assert (laning.hero_lanes[0].bot, laning.hero_lanes[0].share) == (172, None)
    for result in lanes, ledger, positions, laning:
        assert "gap" in result.warnings[0]
        assert "a lost fragment" in result.warnings[0]


def test_a_window_has_the_minute_at_which_it_opens(walk):
    (ledger,) = run(walk, gs.Window(Ledger(), 60, 150))
    assert [(row.minute, row.net_worth) for row in ledger.rows[::10]] == [(1, 60), (2, 120)]


def test_the_viewers_tables_end_with_the_match(save):
    match = walking(5)
    match.set_player(0, m_iKills=1)
    match.end()
    for kills in 2, 3:
        play(match, 1)
        match.set_player(0, m_iKills=kills)
    (timeline,) = gs.fold(save(match), Timeline())
    changes = [row for row in rows(timeline, "hero_changes") if row["slot"] == 0]
    assert [(row["time_s"], row["kills"]) for row in changes] == [(-3, 0), (5, 1)]
    times_s = [row["time_s"] for row in rows(timeline, "hero_samples")]
    assert times_s == [second for second in range(-3, 6) for _ in range(gs.SLOTS)]


@needs_real_data
def test_the_viewers_tables_keep_the_laws():
    source = DATA / "cases" / "two-rubicks.dem.zst"
    check_laws([Timeline(), Score()], source, new_process=False)


def test_a_gap_over_the_horn_hides_minute_zero(walk):
    (ledger,) = run(without(walk, HORN_S - 2, HORN_S + 5), Ledger())
    assert {row.minute for row in ledger.rows} == {1, 2, 3}
    assert "no minute 0: a gap" in ledger.warnings[0]


def test_a_live_match_has_no_warning_of_what_is_yet_to_come(walk):
    results = run(while_live(walk, 100), Lanes(), Ledger(), Positions(), Laning())
    assert [result.warnings for result in results] == [()] * 4
    assert results[1].totals[0].net_worth == 100


def test_nothing_counts_after_the_match_ends(save):
    match = walking(59)
    match.set_ledger(0, m_iNetWorth=1000)
    match.end()
    play(match, 1)
    match.set_ledger(0, m_iNetWorth=2000)
    play(match, 90)
    lanes, ledger, laning = gs.fold(save(match), Lanes(), Ledger(), Laning())
    assert sum(lanes.dwell(0).values()) == 59 * 30
    assert ({row.minute for row in ledger.rows}, ledger.lane_efficiency) == ({0}, ())
    assert (ledger.totals[0].net_worth, ledger.totals[0].time_s) == (1000, 59)
    assert rows(laning, "lane_gaps")[0] == {"lane": "top", "gap_360": None, "gap_600": None}
    assert "no reading at 6:00: the match ends at 0:5" in laning.warnings[0]


def test_a_read_that_stops_early(save):
    (laning,) = gs.fold(save(walking(130)), Laning([60, 120]), until=90)
    assert (laning.gap("bot", 60), laning.gap("bot", 120)) == (60, None)
    assert "no reading at 2:00: the replay is read only to 1:30" in laning.warnings[0]


def test_an_unknown_clock(save):
    path = save(walking(70, own_schema().remove("m_nTotalPausedTicks")))
    lanes, ledger = gs.fold(path, Lanes(), Ledger())
    assert (len(lanes.grid), ledger.rows, ledger.totals[0].net_worth) == (0, (), 69)
    assert "the clock is unknown" in lanes.warnings[0]
    assert "the clock is unknown" in ledger.warnings[0]


SHIFTS = st.sampled_from([math.nan, 9e5, -9e5, -30.0, 45.0, 0.4, 700.0])


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 30), SHIFTS), max_size=4))
def test_a_damaged_clock_gives_bounded_results_wherever_batches_are_cut(walk, faults):
    def damage(record):
        if not isinstance(record, gs.Batch):
            return record
        raw_s = record.steps.raw_s.copy()
        for start, length, shift in faults:
            raw_s[start : start + length] += shift
        steps = record.steps._replace(raw_s=column(raw_s, np.float64))
        return msgspec.structs.replace(record, steps=steps)

    def halve(record):
        is_long = isinstance(record, gs.Batch) and len(record) > 100
        return [record.cut(0, 61), record.cut(61, len(record))] if is_long else [record]

    records = [damage(record) for record in walk]
    whole = run(records, *all_reducers())
    cut = run([half for record in records for half in halve(record)], *all_reducers())
    assert [(r.tables(), r.warnings) for r in whole] == [(r.tables(), r.warnings) for r in cut]
    assert sum(whole[1].dwell(0).values()) <= 18000
    assert len(whole[2].rows) < 200
    assert len(rows(whole[3], "positions")) < 5000


def test_a_state_that_claims_an_absurd_time_still_gives_a_result():
    """A damaged checkpoint can. Listing each missing minute would then never end."""
    (sound,) = gs.fold(simulated(1).path, Ledger())
    state = Ledger().start()
    state.seconds.reached, state.knows_horn = 1e18, True
    assert "no minute 0 to 16666" in Ledger().result(state, sound.match).warnings[0]
