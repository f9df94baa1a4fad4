"""Sampling by the clock: `gs.Sampler`, and `gs.Sample` on it."""

import json

import numpy as np
import pytest

import gem_stream as gs
from gem_stream.testing import Script, check_laws
from tests.engine.support import duel
from tests.real_data import REPLAY_2015, needs_real_data
from tests.reducers.helpers import new_match, play, records_of, run, step_by_step
from tests.simulated import simulated


class Worth(gs.Sampler):
    selection = gs.Selection(looks_up=gs.figures("net_worth"))
    tables = {
        "worth": gs.Rows(
            {"time_s": gs.Second, "slot": gs.Slot, "net_worth": int}, key=("time_s", "slot")
        )
    }

    def __init__(self, every_s, has_pre_game=False):
        self.every_s, self.has_pre_game = every_s, has_pre_game

    def sample(self, state, due, game):
        due.add(state.worth, net_worth=game.figures("net_worth", due.step)[..., 0])


@pytest.fixture(scope="module")
def ticking(tmp_path_factory):
    """Slot 0's net worth counts the ticks of raw time. The horn is at 3372, and the end at 3720."""
    match = new_match()
    for tick in range(3000, 3720):
        if tick == 3372:
            match.horn()
        match.set_ledger(0, m_iNetWorth=tick)
        match.advance(1)
    match.end()
    play(match, 20)
    return match.save(tmp_path_factory.mktemp("ticking") / "ticking.dem")


def worths(result):
    return {r["time_s"]: r["net_worth"] for r in result.tables()["worth"] if r["slot"] == 0}


def test_a_sampler_counts_from_the_rounded_horn_and_stops_at_the_end(ticking):
    """The horn rounds to tick 3360, and a second is read half a second early."""
    records = records_of(ticking)
    for stream in records, step_by_step(records):
        plain, early = run(stream, Worth(5), Worth(5, has_pre_game=True))
        assert worths(plain) == {0: 3345, 5: 3495, 10: 3645}
        assert worths(early) == {-10: 3045, -5: 3195} | worths(plain)
        assert plain.warnings == early.warnings == ()
    table = plain.tables()["worth"]
    assert table.key == ("time_s", "slot")
    assert table.rows[0] == (0, 0, "npc_dota_hero_antimage", "radiant", 3345)


def test_readings_that_may_not_be_wanted_do_not_show_before_the_horn(ticking):
    records = [*step_by_step(records_of(ticking))][:200]
    some, every = run(records, Worth(5, has_pre_game=True), Worth(1, has_pre_game=True))
    assert (worths(some), list(worths(every))) == ({}, [None])


def test_a_fraction_of_a_second_follows_the_same_rule(ticking):
    field = "m_vecDataTeam.0000.m_iNetWorth"
    sample = gs.Sample("CDOTA_DataRadiant", field, 0.35)
    (samples,) = gs.fold(ticking, sample)
    assert [row["time_s"] for row in samples.table] == [round(0.35 * n, 2) for n in range(36)]
    assert [row[field] for row in samples.table][1::2] == list(range(3356, 3720, 21))
    check_laws([sample, Worth(2), Worth(3, has_pre_game=True)], ticking, new_process=False)


def test_a_column_of_whole_seconds_takes_no_fraction(ticking):
    with pytest.raises(gs.GemStreamError, match="every_s is whole seconds"):
        gs.fold(ticking, Worth(0.5))


def test_a_sample_reads_each_entity_in_view():
    script = duel(7).at(8).leave(1).at(10.5).delete(2).at(12)
    (samples,) = gs.fold(script.stream(), gs.Sample("*Hero*", "m_i*", every_s=5))
    columns = "time_s", "read_s", "slot", "m_iHealth", "m_iMana"
    assert [tuple(row[name] for name in columns) for row in samples.table] == [
        (0, 0, 0, 1000, 50),
        (0, 0, 5, 940, None),
        (5, 5, 0, 1000, 50),
        (5, 5, 5, 890, None),
    ]


def test_a_sample_has_a_column_for_each_element_and_component():
    fields = {"m_vec.0002.m_iGold": 7, "m_ang": (1.0, 2.0), "m_name": "x", "m_bOn": True}
    (samples,) = gs.fold(Script().create(1, "Data", fields).stream(), gs.Sample("Data", "*", 1))
    assert list(samples.table.columns.items())[6:] == [
        *(("m_ang[0]", float), ("m_ang[1]", float)),
        *(("m_bOn", bool), ("m_name", str), ("m_vec.0002.m_iGold", int)),
        *(("hero", str), ("x", float), ("y", float)),
    ]
    assert samples.table.rows[0][6:] == (1.0, 2.0, True, "x", 7, None, None, None)


def test_readings_that_a_gap_hid_are_left_out_with_a_warning():
    script = duel(11).at(38).gap().at(40)
    with pytest.warns(gs.ResultWarning, match="has a gap"):
        analysis = gs.analyze(script.stream(), [gs.Sample("Creep", "m_iHealth", 10)])
    assert [row["time_s"] for row in analysis.tables()["samples"]] == [0, 10, 40]
    assert "samples lacks 2 readings" in json.dumps(analysis.warnings)


def test_a_sample_agrees_with_the_simulations_script():
    path, truth = simulated()
    sample = gs.Sample("CDOTA_DataRadiant", "m_vecDataTeam.*.m_iLastHitCount", 60)
    rows = {row["time_s"]: row for row in gs.fold(path, sample)[0].table}
    theirs = [row for row in truth["tables"]["ledger"] if row["slot"] < 5]
    assert len(theirs) == 60
    for row in theirs:
        field = f"m_vecDataTeam.{row['slot']:04}.m_iLastHitCount"
        assert rows[60 * row["minute"]][field] == row["last_hits"]


@needs_real_data
def test_a_sample_of_a_real_match_agrees_with_another_parser():
    lines = REPLAY_2015.with_suffix(".minutes.jsonl").read_text().splitlines()
    theirs = {
        (round(row["clock"]), row["player"]): row["life_state"]
        for row in map(json.loads, lines)
        if row["clock"] is not None
    }
    (samples,) = gs.fold(REPLAY_2015, gs.Sample("CDOTA_Unit_Hero_*", "m_lifeState", 60))
    ours = {
        (round(row["read_s"]), row["slot"]): row["m_lifeState"]
        for row in samples.table
        if row["slot"] is not None
    }
    assert len(ours) >= 500
    assert len(set(ours.values())) > 1
    assert ours.items() <= theirs.items()


def test_a_sample_of_real_heroes_as_an_array():
    path, truth = simulated()
    (samples,) = gs.fold(path, gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", 30, heroes_only=True))
    assert [row["hero"] for row in samples.table][:10] == [
        p["hero"] for p in truth["tables"]["players"]
    ]
    assert samples.numeric_columns == ["m_iHealth", "x", "y"]
    values = samples.to_numpy()
    assert values.shape == (len(samples.table) // 10, 10, 3) and not values.mask.any()
    for row in truth["tables"]["positions"]:
        if row["time_s"] >= 0 and row["time_s"] % 30 == 0:
            assert values[row["time_s"] // 30, row["slot"], 1:].tolist() == [row["x"], row["y"]]


def test_a_sample_and_the_positions_are_equal_at_every_second():
    sample = gs.Sample("CDOTA_Unit_Hero_*", "m_iHealth", 1, heroes_only=True)
    ours, theirs = (
        {(row["slot"], row["time_s"]): (row["x"], row["y"]) for row in table if row["time_s"] >= 0}
        for result in gs.fold(simulated().path, sample, "positions")
        for table in result.tables().values()
    )
    assert len(ours) > 6000
    assert ours == theirs


def test_what_a_sample_lacks_is_masked_and_has_its_cause():
    script = duel(11).at(38).gap().at(40).delete(3).at(55)
    with pytest.warns(gs.ResultWarning, match="the result is partial"):
        (samples,) = gs.analyze(script.stream(), [gs.Sample("*", "m_iHealth", 10)]).results
    creep = samples.to_numpy("m_iHealth")[:, 2, 0]
    assert creep.tolist() == [6, 16, None, None, None, None]
    assert samples.warnings[0] == "samples lacks 2 readings: a gap hides it (the script has a gap)"
    assert "up to 5 s late" in samples.warnings[1]


def test_readings_before_a_window_have_that_cause():
    window = gs.Window(gs.Sample("Creep", "m_iHealth", np.int64(10)), 15)
    (samples,) = gs.fold(duel().stream(), window)
    assert samples.warnings == ("samples lacks 2 readings: the window starts at 0:15",)


def test_a_sample_of_heroes_only_says_so_if_its_classes_have_none():
    (samples,) = gs.fold(duel().stream(), gs.Sample("Creep", "m_iHealth", 10, heroes_only=True))
    assert "no player's hero was in view and of its classes" in samples.warnings[0]


def test_readings_cannot_be_summed():
    class Summed(gs.Sampler):
        tables = {"sums": gs.Sums({"time_s": gs.Second, "count": int}, "count")}

    with pytest.raises(gs.ReducerError, match=r"sums has a gs\.Second column"):
        gs.fold(duel().stream(), Summed())


def test_readings_go_only_to_tables_from_which_the_early_ones_can_be_dropped():
    class Counted(gs.Sampler):
        selection = gs.Selection(looks_up=gs.PLAYERS)
        tables = {"counts": gs.Sums({"slot": gs.Slot, "count": int}, "count")}

        def sample(self, state, due, game):
            due.add(state.counts, count=1)

    with pytest.raises(gs.ReducerError, match=r"sample fills counts, so that must be a gs\.Rows"):
        gs.fold(duel().stream(), Counted())


def test_numbered_readings_count_from_the_first_that_is_kept():
    class Numbered(gs.Sampler):
        selection = gs.Selection(looks_up=gs.PLAYERS)
        tables = {"rows": gs.Rows({"n": gs.RowNumber, "time_s": gs.Second})}

        def sample(self, state, due, game):
            state.rows.extend(time_s=due.second)

    rows = gs.fold(duel().stream(), Numbered())[0].tables()["rows"].rows
    assert rows == [(second + 1, second) for second in range(21)]
