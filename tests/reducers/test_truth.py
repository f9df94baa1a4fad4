"""Simulated matches, against the truth of the script that they were written from."""

import pytest

import gem_stream as gs
from tests.simulated import simulated
from tests.simulator.truth import assert_results_are_true, assert_table_is_true, fold_all


@pytest.mark.parametrize(("minutes", "seed"), [(11, 0), (11, 1), (7, 3), (3, 4)])
def test_every_table_equals_the_truth(minutes, seed):
    path, truth = simulated(minutes, seed)
    results = fold_all(path)
    assert_results_are_true(results, truth)
    assert [results["lanes"].lane_pos(slot) for slot in range(10)] == truth["lane_pos"]
    warned = {name for name, result in results.items() if result.warnings}
    warned.remove("roles")  # which need twelve minutes
    assert warned <= {"lanes", "laning", "ledger"}
    assert bool(warned) == (minutes < 10)


def test_the_match_and_its_players_equal_the_truth():
    path, truth = simulated()
    analysis = gs.analyze(path, ["draft"])
    summary = analysis.match.summary()
    shared = summary.keys() & truth["match"].keys()
    assert shared >= {"duration_s", "dire_score", "dire_team", "dire_team_id", "league_id"}
    assert {key: summary[key] for key in shared} == {key: truth["match"][key] for key in shared}
    assert_table_is_true("players", list(analysis.tables()["players"]), truth["tables"]["players"])
