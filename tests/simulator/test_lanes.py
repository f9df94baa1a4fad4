"""The lane reducers against what the script meant, with none of their regions or thresholds.

The truth's own lane tables repeat the reducers' rules. Here a hero is in a lane only because the
script gave it that lane, or because it stands where the creeps of that lane fight.
"""

import math
from itertools import groupby

import pytest

import gem_stream as gs
from gem_stream.simulator.hero import CHANNEL_STEPS, Role
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.terms import at
from gem_stream.simulator.terrain import FRONTS
from gem_stream.simulator.topics import plan
from tests.simulated import simulated

AT_THE_FRONT = 800  # a hero that the script keeps in a lane stays this near to the creeps
SAFE, MID, OFF = 1, 2, 3
LANE_ROLES = {
    Role.CARRY: SAFE, Role.HARD_SUPPORT: SAFE, Role.MID: MID, Role.OFFLANER: OFF,
    Role.SOFT_SUPPORT: OFF,
}  # fmt: skip


@pytest.fixture(scope="module", params=[0, 1])
def match(request):
    """The script, and the tables that the reducers make of its replay."""
    plan(script := MatchScript(11, request.param))
    return script, gs.analyze(simulated(11, request.param).path, ["lanes", "laning"]).tables()


def front_of(hero, step):
    near = (lane for lane in FRONTS if math.dist(hero.position(step), FRONTS[lane]) < AT_THE_FRONT)
    return next(near, None)


def events(tables, kind, hero):
    return [row for row in tables["lane_events"] if (row["kind"], row["slot"]) == (kind, hero.slot)]


def test_each_hero_has_the_lane_that_the_script_gave_it(match):
    script, tables = match
    rows = zip(script.heroes, tables["lane_roles"], tables["hero_lanes"], strict=True)
    for hero, roles, laning in rows:
        assert roles["is_roaming"] == hero.roams
        if not hero.roams:
            assert roles["lane_role"] == roles["zone_role"] == LANE_ROLES[hero.role]
            assert ["bot", "mid", "top"][roles["lane"] - 1] == laning["lane"] == hero.lane


def test_a_stay_in_another_lane_is_a_visit(match):
    script, tables = match
    stays = 0
    for hero, laning in zip(script.heroes, tables["hero_lanes"], strict=True):
        fronts = [front_of(hero, at(second)) for second in range(600)]
        visits = events(tables, "visit", hero)
        for visit in visits:
            assert set(fronts[visit["time_s"] + 1 : visit["end_s"] - 1]) <= {visit["lane"], None}
        for lane, stay in groupby(range(600), fronts.__getitem__):
            seconds = list(stay)
            first, last = seconds[0], seconds[-1]
            if lane not in (None, laning["lane"]) and last - first >= 25:
                stays += 1
                during = [v for v in visits if v["time_s"] <= first + 1 and last - 1 <= v["end_s"]]
                assert [visit["lane"] for visit in during] == [lane]
    assert stays >= 5


def test_deaths_and_teleports_at_a_front_are_in_its_lane(match):
    script, tables = match
    planned = [("death", each.victim, each.logged, each.step) for each in script.deaths] + [
        ("teleport", hero, step, step + CHANNEL_STEPS)
        for hero in script.heroes
        for step, is_cancelled in hero.teleports
        if not is_cancelled
    ]
    checked = []
    for kind, hero, begins, ends in planned:
        if 0 <= begins < at(590) and (lane := front_of(hero, ends)):
            found = {row["time_s"]: row["lane"] for row in events(tables, kind, hero)}
            assert found[begins // at(1)] == lane
            checked.append(kind)
    assert checked.count("death") >= 5 and checked.count("teleport") >= 5
