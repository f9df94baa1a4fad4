import json

import pytest
from gem_stream.reducers import Wards

import gem_stream as gs
from tests.real_data import DATA, REPLAY_2015, needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, SVEN, at, cells, six_heroes

OBSERVER, SENTRY = "CDOTA_NPC_Observer_Ward", "CDOTA_NPC_Observer_Ward_TrueSight"
WARD = "npc_dota_observer_wards"


def ward(slot, x=15000):
    return {"m_lifeState": 0, "m_nPlayerOwnerID": slot, "m_iTeamNum": 2 + slot // 5} | at(x, 14000)


@needs_real_data
@pytest.mark.parametrize(("kind", "log"), [("observer", "obs"), ("sentry", "sen")])
def test_wards_are_opendotas(kind, log):
    for slot, player in enumerate(reenacted.opendota()["players"]):
        ours = reenacted.rows("wards", slot=slot, kind=kind)
        ends = {each["ehandle"]: each for each in player[f"{log}_left_log"]}
        for row, theirs in zip(ours, player[f"{log}_log"], strict=True):
            assert (row["handle"], reenacted.second(row["before_s"])) == (
                theirs["ehandle"],
                theirs["time"],
            )
            for axis in "xyz":
                assert row[axis] / 128 == pytest.approx(theirs[axis], abs=0.051)
            if end := ends.get(row["handle"]):
                assert reenacted.second(row["end_s"]) == end["time"]
                assert (row["killer"] or row["hero"]) == end["attackername"]
            else:
                assert (row["end_s"], row["fate"]) == (None, None)


@needs_real_data
def test_fates_are_gem_dotas():
    theirs = [
        (w["x"], w["y"], "killed" if w["killed_tick"] else w["expires_tick"] and "expired")
        for w in reenacted.gem_dota()["wards"]
    ]
    assert [(row["x"], row["y"], row["fate"]) for row in reenacted.rows("wards")] == theirs


@needs_real_data
def test_real_wards_end_as_opendota_says_though_two_end_in_one_second():
    lines = (DATA / "opendota" / "wards-8831926213.jsonl").read_text().splitlines()
    wards = sorted(map(json.loads, lines), key=lambda each: each["start"])
    script, events = six_heroes(-90), []
    for index, each in enumerate(wards, 100):
        events += [(each["start"], True, index, each), (each["end"], False, index, each)]
    for time_s, is_start, index, each in sorted(events, key=lambda event: event[:3]):
        if time_s != script._step.time_s:
            script.at(time_s)
        if is_start:
            script.create(index, OBSERVER if each["type"] == "obs" else SENTRY, ward(each["slot"]))
        else:
            name = WARD if each["type"] == "obs" else "npc_dota_sentry_wards"
            script.update(index, {"m_lifeState": 1})
            script.combat("DEATH", target=name, attacker=each["left_attacker"])
    expected = [(each["start"], each["end"], each["left_attacker"]) for each in wards]
    assert cells(script, Wards(), "wards", "time_s", "end_s", "killer") == expected


@needs_real_data
def test_the_wards_of_2015_have_owners_but_no_known_fate():
    (result,) = gs.fold(REPLAY_2015, Wards())
    wards = list(result.tables()["wards"])
    counted = json.loads(REPLAY_2015.with_suffix(".summary.json").read_text())["classes"]
    for kind, name in ("observer", OBSERVER), ("sentry", SENTRY):
        assert sum(row["kind"] == kind for row in wards) == counted[name]["creates"]
    assert {row["fate"] for row in wards} <= {"unknown", None}
    assert all(row["slot"] is not None for row in wards)
    assert any("no combat log" in each for each in result.warnings)
    assert any("far apart" in each for each in result.warnings)


def test_entries_go_to_the_wards_of_their_team_and_may_come_a_step_late():
    script = six_heroes().at(1).create(20, OBSERVER, ward(0)).create(21, OBSERVER, ward(5))
    script.at(2).update(20, {"m_lifeState": 1}).update(21, {"m_lifeState": 1})
    script.at(2.1).combat("DEATH", target=WARD, attacker=AXE, target_team=3)
    script.combat("DEATH", target=WARD, attacker=WARD, target_team=2).at(3).delete(20)
    found = cells(script, Wards(), "wards", "slot", "end_s", "fate", "killer_slot")
    assert found == [(0, 2, "expired", None), (5, 2, "killed", 0)]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_a_gap_repeats_no_ward_and_invents_no_time():
    script = six_heroes().at(1).create(20, OBSERVER, ward(0)).create(21, SENTRY, ward(1))
    script.at(60).delete(21).create(22, SENTRY, ward(5)).gap()
    script.at(61).update(20, {"m_lifeState": 1}).combat("DEATH", target=WARD, attacker=SVEN)
    found = cells(script, Wards(), "wards", "time_s", "end_s", "fate")
    assert found == [(1, 61, "killed"), (1, None, "unknown"), (None, None, None)]


def test_a_ward_that_stands_when_a_window_opens_has_no_time():
    script = six_heroes().at(1).create(20, OBSERVER, ward(0)).at(10).at(11)
    script.create(21, OBSERVER, ward(1))
    assert cells(script, gs.Window(Wards(), 10), "wards", "time_s") == [(None,), (11,)]
