import pytest
from gem_stream.reducers import (
    Lane,
    classify_lane,
    lane_efficiency_pct,
    lane_for_cell,
    opendota_lane,
)

import gem_stream as gs

MID, BOT, TOP, JUNGLE, OTHER = "250_250", "312_156", "156_312", "265_210", "360_360"


@pytest.mark.parametrize(
    ("key", "radiant", "dire"),
    [
        (MID, 2, 2),
        (BOT, 1, 3),
        ("330_240", 1, 3),  # the bottom lane's far side
        (TOP, 3, 1),
        (JUNGLE, 4, 4),
        (OTHER, 0, 0),
        ("163_163", 1, 3),  # x is 10464: short of mid
        ("164_164", 2, 2),
        ("250_219", 2, 2),  # 1984 off the diagonal
        ("250_218", 4, 4),
    ],
)
def test_zones(key, radiant, dire):
    assert (classify_lane({key: 5}, 2), classify_lane({key: 5}, 3)) == (radiant, dire)


def test_roaming_is_a_share_under_45_percent_of_all_counts():
    assert classify_lane({MID: 45, BOT: 30, OTHER: 25}, 2) == 2
    assert classify_lane({MID: 44, BOT: 30, OTHER: 26}, 2) == 5


def test_a_tie_goes_to_the_zone_met_first():
    assert classify_lane({BOT: 5, TOP: 5}, 2) == 1
    assert classify_lane({TOP: 5, BOT: 5}, 2) == 3


def test_a_tie_goes_to_the_lane_that_reaches_the_count_first():
    lane_pos = {"100": {"80": 1}, "170": {"80": 1}, "128": {"128": 2}}
    assert opendota_lane(lane_pos, 2).lane is Lane.MID


def test_no_samples():
    assert classify_lane({}, 2) == classify_lane({MID: 0}, 2) == 0
    for lane_pos in {}, {"10": {"10": 9}}, {"128": {"128": 0}}:
        found = opendota_lane(lane_pos, 3)
        assert (found.lane, found.lane_role, found.is_roaming) == (None, None, None)
    assert lane_for_cell(63, 100) is None


def test_efficiency_rounds_down_and_has_no_cap():
    assert [lane_efficiency_pct(gold) for gold in (4947, 4948, 9896)] == [99, 100, 200]


@pytest.mark.parametrize("key", ["12", "1_2_3", "a_b", "1.5_2", "", " 1_2", "1_2\n", (1, 2)])
def test_a_malformed_key_is_refused(key):
    with pytest.raises(gs.UsageError, match="grid key"):
        classify_lane({key: 1}, 2)


@pytest.mark.parametrize("lane_pos", [{"x": {"1": 1}}, {"1_2": 3}, {"1": {"2": -1}}])
def test_a_malformed_lane_pos_is_refused(lane_pos):
    with pytest.raises(gs.UsageError):
        opendota_lane(lane_pos, 2)


@pytest.mark.parametrize("function", [classify_lane, opendota_lane])
@pytest.mark.parametrize("team", [0, 1, 4, "radiant", None])
def test_an_unknown_team_is_refused(function, team):
    with pytest.raises(gs.UsageError, match="Radiant"):
        function({}, team)
