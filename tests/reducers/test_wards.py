import json
from functools import cache

import pytest
from gem_stream.reducers import Wards

import gem_stream as gs
from tests.real_data import DATA, REPLAY_2015, needs_real_data
from tests.reducers import player_cases, reenacted
from tests.reducers.scripts import AXE, LINA, SVEN, at, cells, six_heroes

OBSERVER, SENTRY = "CDOTA_NPC_Observer_Ward", "CDOTA_NPC_Observer_Ward_TrueSight"
WARD = "npc_dota_observer_wards"


def ward(slot, x=15000):
    return {"m_lifeState": 0, "m_nPlayerOwnerID": slot, "m_iTeamNum": 2 + slot // 5} | at(x, 14000)


@cache
def past_the_end():
    """The peers follow wards until the replay stops."""
    wards = Wards()
    wards.ends_with_match = False
    return list(gs.analyze(reenacted.REPLAY, [wards]).tables()["wards"])


@needs_real_data
@pytest.mark.parametrize(("kind", "log"), [("observer", "obs"), ("sentry", "sen")])
def test_wards_are_opendotas(kind, log):
    for slot, player in enumerate(reenacted.opendota()["players"]):
        ours = [row for row in past_the_end() if (row["slot"], row["kind"]) == (slot, kind)]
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
    assert [(row["x"], row["y"], row["fate"]) for row in past_the_end()] == theirs


@needs_real_data
def test_a_ward_that_outlasts_the_match_has_no_end():
    duration_s = reenacted.analysis().match.details.duration_s
    late = [row["ward"] for row in past_the_end() if (row["end_s"] or 0) > duration_s]
    rows = [row for row in reenacted.rows("wards") if row["ward"] in late]
    assert {(row["end_s"], row["fate"]) for row in rows} == {(None, None)}


@needs_real_data
def test_of_two_wards_that_end_together_each_has_its_own_fate():
    for result in player_cases.case_results("wards-end-together", "wards"):
        found = player_cases.cells(result, "wards", "slot", "fate", "killer_slot")
        assert found == [(4, "expired", None), (2, "killed", 8)]


@pytest.mark.parametrize("entries_s", [360.9, 361, 361.1])
@pytest.mark.parametrize(("old_slot", "old_s"), [(0, 1), (1, 300)], ids=["by age", "by owner"])
def test_an_end_takes_the_entry_that_fits_whichever_comes_first(entries_s, old_slot, old_s):
    script = six_heroes().at(old_s).create(20, OBSERVER, ward(old_slot))
    script.at(301).create(21, OBSERVER, ward(0))
    for time_s in sorted({entries_s, 361}):
        script.at(time_s)
        if time_s == 361:
            script.update(20, {"m_lifeState": 1}).update(21, {"m_lifeState": 1})
        if time_s == entries_s:
            script.combat("DEATH", target=WARD, attacker=SVEN, target_source=AXE)
            script.combat("DEATH", target=WARD, attacker=WARD, target_source=(AXE, LINA)[old_slot])
    for result in player_cases.script_results(script, "wards"):
        assert player_cases.cells(result, "wards", "fate") == [("expired",), ("killed",)]


def test_wards_ask_for_no_heros_moves():
    located = {name for part in Wards.selection.parts() if part.positions for name in part.classes}
    assert located == {"CDOTA_NPC_Observer_Ward*"}


@needs_real_data
def test_real_wards_end_as_opendota_says_though_two_end_in_one_second():
    lines = (DATA / "opendota" / "wards-8831926213.jsonl").read_text().splitlines()
    wards = sorted(map(json.loads, lines), key=lambda each: each["start"])
    owners = {0: "tusk", 1: "broodmother", 2: "shadow_shaman", 6: "storm_spirit", 8: "rubick"}
    script, events = six_heroes(-90), []
    for index, each in enumerate(wards, 100):
        # OpenDota names the owner of a ward that ran out.
        if each["left_attacker"].endswith(owners.get(each["slot"], "witch_doctor")):
            each["left_attacker"] = None
        events += [(each["start"], 0, index, each), (each["end"], 1, index, each)]
        events.append((each["end"], 2, -index, each))  # the entries come in the other order
    for time_s, what, index, each in sorted(events, key=lambda event: event[:3]):
        if time_s != script._step.time_s:
            script.at(time_s)
        if what == 0:
            script.create(index, OBSERVER if each["type"] == "obs" else SENTRY, ward(each["slot"]))
        elif what == 1:
            script.update(index, {"m_lifeState": 1})
        else:
            name = WARD if each["type"] == "obs" else "npc_dota_sentry_wards"
            script.combat("DEATH", target=name, attacker=each["left_attacker"] or name)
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
