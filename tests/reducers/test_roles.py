"""Positions 1 to 5, against the roles that a simulated match's script gave out."""

import pytest
from gem_stream.reducers import Roles

import gem_stream as gs
from tests.many.support import cut_copy, small_match
from tests.reducers.helpers import at_the_horn, play, records_of, run, without
from tests.simulated import simulated
from tests.simulator.truth import assert_table_is_true


def positions(result):
    return [row["position"] for row in result.tables()["roles"]]


def test_they_equal_the_truth_and_opendotas_document():
    path, truth = simulated(13)
    roles, document = gs.fold(path, "roles", "opendota")
    assert_table_is_true("roles", list(roles.tables()["roles"]), truth["tables"]["roles"])
    assert sorted(positions(roles)) == sorted([1, 2, 3, 4, 5] * 2) and not roles.warnings
    assert [each["position_est"] for each in document.to_dict()["players"]] == positions(roles)


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_they_are_null_without_the_first_twelve_minutes(tmp_path):
    path = simulated(13).path
    for source, reducer in [
        (cut_copy(path, tmp_path / "cut.dem", 0.6), Roles()),
        (path, gs.Window(Roles(), 300)),
        (small_match(tmp_path / "small.dem"), Roles()),
    ]:
        result = gs.analyze(source, [reducer]).results[0]
        assert set(positions(result)) == {None}
        assert "positions 1 to 5 are unknown: " in result.warnings[0]


def test_they_are_null_if_a_gap_may_hide_a_purchase_of_wards(save):
    match = at_the_horn()
    play(match, 730)
    records = records_of(save(match))
    horn_s = records[-2].facts.horn_s
    (roles,) = run(without(records, horn_s + 620, horn_s + 640), Roles())
    assert set(positions(roles)) == {None} and "a gap hides some" in roles.warnings[0]
