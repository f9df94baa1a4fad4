import json
import math
from collections import defaultdict

import numpy as np
import pytest

import gem_stream as gs
from gem_stream.game.details import DETAILS
from gem_stream.testing import Script
from tests.engine.support import Heard, Total, duel
from tests.engine.test_fold import Doubled
from tests.real_data import REPLAY_2015, needs_real_data
from tests.simulated import simulated


def test_windows_that_meet_share_out_every_event():
    windows = (gs.Window(Total(), *ends) for ends in [(None, 0), (0, 7), (7, None), (50, 60)])
    assert [each["damage"] for each in gs.fold(duel().stream(), *windows)] == [50, 70, 140, 0]


def test_a_window_opens_with_the_whole_world():
    (events,) = gs.fold(duel().stream(), gs.Window(Heard("*Hero*"), 3, 5))
    assert [(each.kind, each.time_s, each.index, each.fields) for each in events] == [
        ("created", 3, 1, {"m_iHealth": 1000, "m_iMana": 50}),
        ("created", 3, 2, {"m_iHealth": 910}),
        ("updated", 4, 2, {"m_iHealth": 900}),
    ]


def test_a_window_that_opens_in_a_gap_says_so():
    script = duel().at(60).delete(3).gap()
    with pytest.warns(gs.ResultWarning, match="has a gap"):
        (events,) = gs.analyze(script.stream(), [gs.Window(Heard("*"), 30)]).results
    assert [each.kind for each in events] == ["gap", "created", "created"]


def test_a_window_of_a_composition_and_of_a_window():
    nested = gs.Window(gs.Window(Total(), 2, 10), 5, 15)
    analysis = gs.analyze(duel().stream(), [gs.Window(Doubled(Total()), 0, 3), nested])
    assert analysis.results == (60, {"damage": 50})
    assert list(analysis.tables())[1] == "doubled_from_0_to_3"


def test_a_closed_window_leaves_the_demand():
    run = gs.Run([gs.Window(Heard("Creep"), 0, 3)])
    gs.analyze(duel().stream(), run)
    assert run.demand.selections == (DETAILS,)


@pytest.mark.parametrize("ends", [(-5, 5), (5, 5), (float("nan"), None), ("soon", None)])
def test_a_window_that_cannot_be_known_is_refused(ends):
    with pytest.raises(gs.UsageError):
        gs.Window(Total(), *ends)


def test_a_window_takes_a_name_and_times_as_people_write_them():
    window = gs.Window("ledger", np.int64(60), "6:00")
    assert (window.label(), type(window.inner).__name__) == ("ledger_from_60_to_360", "Ledger")


def test_reducers_that_differ_only_in_a_dicts_default_are_both_folded():
    class Weighted(Total):
        def __init__(self, weights):
            self.weights = weights

        def on_combat(self, state, hit):
            state["damage"] += self.weights[hit.target]

    reducers = Weighted(defaultdict(lambda: 1)), Weighted(defaultdict(lambda: 2))
    assert gs.fold(duel().stream(), *reducers) == ({"damage": 26}, {"damage": 52})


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
    """The script's ledger is read half a second early, and last hits are seconds apart."""
    path, truth = simulated()
    sample = gs.Sample("CDOTA_DataRadiant", "m_vecDataTeam.*.m_iLastHitCount", 60)
    rows = {row["time_s"]: row for row in gs.fold(path, sample)[0].table}
    late_by = [
        rows[60 * row["minute"]][f"m_vecDataTeam.{row['slot']:04}.m_iLastHitCount"]
        - row["last_hits"]
        for row in truth["tables"]["ledger"]
        if row["slot"] < 5
    ]
    assert len(late_by) == 60
    assert set(late_by) <= {0, 1}
    assert sum(late_by) < 10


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
    # The script's positions are half a second earlier, in which a hero walks up to 200 units.
    moves = [
        math.dist(values[row["time_s"] // 30, row["slot"], 1:], (row["x"], row["y"]))
        for row in truth["tables"]["positions"]
        if row["time_s"] >= 0 and row["time_s"] % 30 == 0
    ]
    assert sum(move > 200 for move in moves) < len(moves) / 50


def test_what_a_sample_lacks_is_masked_and_has_its_cause():
    script = duel(11).at(38).gap().at(40).delete(3).at(55)
    with pytest.warns(gs.ResultWarning, match="the result is partial"):
        (samples,) = gs.analyze(script.stream(), [gs.Sample("*", "m_iHealth", 10)]).results
    creep = samples.to_numpy("m_iHealth")[:, 2, 0]
    assert creep.tolist() == [6, 16, None, None, None, None]
    assert samples.warnings[0] == "samples lacks 2 readings: a gap hides it (the script has a gap)"
    assert "up to 5 s late" in samples.warnings[1]


def test_a_reading_that_a_window_puts_off_has_that_cause():
    window = gs.Window(gs.Sample("Creep", "m_iHealth", np.int64(10)), 15)
    (samples,) = gs.fold(duel().stream(), window)
    assert samples.warnings == (
        "samples lacks 1 reading: the window starts at 0:15",
        "the reading of samples for 0:10 was taken at 0:15: the window starts at 0:15",
    )


def test_a_sample_of_heroes_only_says_so_if_its_classes_have_none():
    (samples,) = gs.fold(duel().stream(), gs.Sample("Creep", "m_iHealth", 10, heroes_only=True))
    assert "no player's hero was in view and of its classes" in samples.warnings[0]


def test_a_windows_ends_are_not_taken_for_the_matchs():
    (ledger,) = gs.fold(simulated().path, gs.Window(gs.load_reducer("ledger"), 90, 300))
    assert [warning.partition(": ")[2] for warning in ledger.warnings] == [
        "the window starts at 1:30",
        "the window stops at 5:00",
    ]
