from collections import Counter

import pytest
from gem_stream.reducers import Camps, Laning

import gem_stream as gs
from gem_stream.output.text.analysis import analysis_lines
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers import player_cases, reenacted
from tests.reducers.scripts import AXE, LINA, SVEN, at, cells, six_heroes

CREEP, WAITING = "CDOTA_BaseNPC_Creep_Neutral", "m_bIsWaitingToSpawn"
KOBOLD, MELEE = "npc_dota_neutral_kobold", "npc_dota_creep_goodguys_melee"
SMALL, LARGE = (20100, 11000), (15000, 21400)
COLUMNS = "time_s", "slot", "x", "y", "camp"


def count(slot):
    return f"m_vecDataTeam.{slot:04}.m_iCampsStacked"


def creep(camp, is_waiting=False):
    """The camps are the script's 7th and 8th entities."""
    handle = (7 + camp) << 14 | 30 + camp
    return {"m_hNeutralSpawner": handle, WAITING: is_waiting, "m_lifeState": 0}


def two_camps():
    script = six_heroes()
    for index, size, place in (30, 0, SMALL), (31, 2, LARGE):
        script.create(index, "CDOTA_NeutralSpawner", {"m_Type": size} | at(*place))
    script.create(20, "CDOTA_DataRadiant", {count(0): 0, count(1): 0})
    return script.create(40, CREEP, creep(0)).create(41, CREEP, creep(1))


def stacked_and_pulled():
    script = two_camps().at(1).update(1, at(15200, 21000)).update(2, at(20000, 10500))
    for second in range(2, 55):
        script.at(second)
    script.create(42, CREEP, creep(0, is_waiting=True)).update(1, at(19000, 10000))
    script.at(60).update(42, {WAITING: False}).create(43, CREEP, creep(1))
    script.update(20, {count(0): 1, count(1): 1})
    for time_s, index in (70, 40), (75, 42):
        script.at(time_s).update(index, {"m_lifeState": 1})
        script.combat(
            "DEATH", attacker="npc_dota_creep_goodguys_melee", target="npc_dota_neutral_kobold"
        )
    return script


def test_each_stack_goes_to_who_was_at_the_camp_before_the_minute():
    found = cells(stacked_and_pulled(), Camps(), "stacks", *COLUMNS)
    assert found == [(60, 0, *LARGE, "large"), (60, 1, *SMALL, "small")]


def test_a_pull_is_one_row_however_many_die():
    found = cells(stacked_and_pulled(), Camps(), "pulls", *COLUMNS, "side", "kills")
    assert found == [(70, 1, *SMALL, "small", "radiant", 2)]


@pytest.mark.parametrize("late_s", [-0.1, 0.1])
def test_a_credit_or_a_kill_may_come_a_packet_before_or_after_its_creep(late_s):
    script, killer = two_camps(), "npc_dota_creep_goodguys_melee"
    events = {
        60: lambda: script.create(42, CREEP, creep(0)),
        60 + late_s: lambda: script.update(20, {count(0): 1}),
        70: lambda: script.update(41, {"m_lifeState": 1}),
        70 + late_s: lambda: script.combat(
            "DEATH", attacker=killer, target="npc_dota_neutral_ogre"
        ),
    }
    for time_s in sorted(events):
        script.at(time_s - 0.05).at(time_s)
        events[time_s]()
    for result in player_cases.script_results(script.at(80), "camps"):
        assert player_cases.cells(result, "stacks", "camp") == [("small",)]
        assert player_cases.cells(result, "pulls", "camp") == [("large",)]
        assert [each.partition(":")[0] for each in result.warnings] == ["some pulls have no player"]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
@pytest.mark.parametrize(("hitters", "puller"), [([LINA, AXE], 1), ([], None)])
def test_a_core_who_walks_through_the_camp_is_not_the_puller(hitters, puller):
    script = two_camps().at(50).update(1, at(*SMALL)).update(2, at(20000, 10500))
    for second, hero in enumerate(hitters, 55):
        script.at(second).combat("DAMAGE", attacker=hero, target=KOBOLD, value=40)
    script.at(70).update(40, {"m_lifeState": 1}).combat("DEATH", attacker=MELEE, target=KOBOLD)
    for result in player_cases.script_results(script, "camps"):
        assert player_cases.cells(result, "pulls", "slot", "camp") == [(puller, "small")]


def test_a_creep_that_a_hero_controls_is_in_no_pull():
    script = two_camps().at(70).combat("DEATH", attacker=MELEE, target=KOBOLD, target_source=SVEN)
    script.combat("DEATH", attacker=KOBOLD, target=MELEE, damage_source=SVEN)
    assert cells(script, Camps(), "pulls", "slot") == []


@needs_real_data
def test_a_pull_in_which_only_lane_creeps_die_has_a_row():
    """In the real log, neutrals kill a lane creep at 6:09 and 9:48, and lose nobody to creeps."""
    pulls = reenacted.rows("pulls", kills=0)
    assert [(round(row["time_s"]), row["side"]) for row in pulls] == [
        (369, "dire"),
        (588, "radiant"),
    ]


def test_a_spawn_that_nobody_is_credited_with_is_no_stack():
    assert cells(two_camps().at(60).create(42, CREEP, creep(0)), Camps(), "stacks", "slot") == []


def test_the_laning_report_shows_them_where_camps_runs_too():
    script = stacked_and_pulled()
    for second in range(76, 362):
        script.at(second)
    stream = script.stream()
    both, alone = (gs.analyze(stream, each) for each in ([Laning(), Camps()], [Laning()]))
    text = "\n".join(analysis_lines(both))
    bottom = text[text.index("Bottom lane") :]
    assert " 1:00  Lina (Radiant) stacked the small camp" in bottom
    assert " 1:10  Lina (Radiant) pulled the small camp" in bottom
    assert "stacked" not in "".join(analysis_lines(alone))
    assert "pulled" in gs.charts.lane_timeline(both, lane="bot").to_svg()


@needs_real_data
def test_the_stacks_are_as_many_as_opendota_counts():
    ours = Counter(row["slot"] for row in reenacted.rows("stacks"))
    theirs = [player["camps_stacked"] for player in reenacted.opendota()["players"]]
    assert [ours[slot] for slot in range(10)] == theirs


@needs_real_data
def test_real_replays_give_what_they_can():
    (early,), (old,) = (gs.fold(replay, Camps()) for replay in (REPLAY_2024, REPLAY_2015))
    assert {name: len(table) for name, table in early.tables().items()} == {"stacks": 0, "pulls": 0}
    assert not early.warnings and not old.tables() and len(old.warnings) == 2
