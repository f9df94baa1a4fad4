from collections import Counter

import pytest

import gem_stream as gs
from gem_stream.output.live import Narrator
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import (
    AXE,
    LINA,
    cells,
    duel,
    fold,
    opendota_second,
    real_log,
    real_replay,
    real_scoreboard,
)

LOST, KILLS = "m_vecDataTeam.0000.m_iGoldLostToDeath", "m_vecPlayerTeamData.0005.m_iKills"


@needs_real_data
def test_the_real_log_gives_the_real_scoreboard():
    kills = reenacted.rows("kills")
    for slot, real in enumerate(real_scoreboard()):
        assert len(reenacted.rows("kills", victim_slot=slot)) == real["deaths"]
        assert len(reenacted.rows("kills", killer_slot=slot)) == real["kills"]
    lost = [e for e in real_log() if e["type"] == "GOLD" and e["value"] < 0]
    for row in kills:
        at_s = row["timestamp"]
        own = [
            e for e in lost if e["target"] == row["victim"] and abs(e["timestamp"] - at_s) < 0.01
        ]
        assert -row["gold_lost"] in ([e["value"] for e in own] or [0])


@needs_real_data
@pytest.mark.parametrize("slot", range(10))
def test_kills_and_buybacks_equal_the_peers(slot):
    theirs, gem = reenacted.opendota()["players"][slot], reenacted.gem_dota()["players"][slot]
    kills, deaths = (reenacted.rows("kills", **{k: slot}) for k in ("killer_slot", "victim_slot"))
    log = [(opendota_second(row["timestamp"]), row["victim"]) for row in kills]
    assert log == [(each["time"], each["key"]) for each in theirs["kills_log"]]
    assert Counter(row["killer"] for row in deaths) == theirs["killed_by"] == gem["killed_by"]
    assert -sum(row["gold_lost"] for row in deaths) == theirs["gold_reasons"]["1"]
    # OpenDota counts one sample a second, and the last death may have no end.
    ended = [row["dead_s"] for row in deaths if row["dead_s"] is not None]
    if len(ended) == len(deaths):
        assert sum(ended) == pytest.approx(gem["life_state_dead"], abs=len(deaths))
    bought = reenacted.rows("buybacks", slot=slot)
    times = [opendota_second(row["timestamp"]) for row in bought]
    assert times == [each["time"] for each in theirs["buyback_log"]]
    assert [row["cost"] for row in bought] == [each["cost"] for each in gem["buybacks"]]


@needs_real_data
def test_first_blood_and_the_real_buybacks():
    (first,) = reenacted.rows("kills", is_first_blood=True)
    assert (first["killer_slot"], first["victim_slot"], int(first["time_s"])) == (9, 0, 183)
    real = [entry["value"] for entry in real_log() if entry["type"] == "BUYBACK"]
    assert [row["slot"] for row in reenacted.rows("buybacks")] == real


@needs_real_data
def test_without_a_combat_log_there_is_no_table():
    assert {"kills", "buybacks"}.isdisjoint(real_replay(2015).tables())
    assert any("kills" in w and "no combat log" in w for w in real_replay(2015).warnings)


def with_counters():
    script = duel().create(3, "CDOTA_DataRadiant", {LOST: 0})
    return script.create(4, "CDOTA_PlayerResource", {KILLS: 0, KILLS.replace("5", "0"): 0})


def axe_dies(script, time_s, attacker, **details):
    script.at(time_s).update(1, {"m_lifeState": 1})
    return script.combat("DEATH", target=AXE, attacker=attacker, is_target_hero=True, **details)


def test_neutrals_draw_no_first_blood_and_a_reincarnation_is_no_death():
    script = axe_dies(with_counters(), 10, "npc_dota_neutral_kobold")
    script.at(10.1).update(3, {LOST: 30})  # a packet late
    script.at(16).update(1, {"m_lifeState": 0})
    axe_dies(script, 20, LINA, will_reincarnate=True).at(25).update(1, {"m_lifeState": 0})
    axe_dies(script, 40, LINA, assist_players=[5]).update(4, {KILLS: 1})
    columns = "time_s", "killer_slot", "assists", "gold_lost", "dead_s", "is_first_blood"
    assert cells(fold(script, "kills"), "kills", *columns) == [
        (10, None, [], 30, 6, False),
        (40, 5, [], 0, None, True),
    ]


def test_what_a_gap_or_the_build_hides_is_null():
    script = axe_dies(duel(), 10, LINA).at(12).combat("BUYBACK", value=0)
    script.at(70).update(1, {"m_lifeState": 0}).gap()
    result = fold(script, "kills")
    assert cells(result, "kills", "gold_lost", "dead_s", "is_first_blood") == [(None, None, None)]
    assert cells(result, "buybacks", "slot", "cost") == [(0, None)]
    assert any("gold_lost_to_death is null" in warning for warning in result.warnings)


def test_a_tail_tells_of_a_death_once_though_its_row_changes():
    script = axe_dies(with_counters(), 10, LINA).at(12).combat("BUYBACK", value=0)
    script.at(13).update(1, {"m_lifeState": 0})
    run, narrator, lines = gs.Run(["kills"]), Narrator(), []
    for record in script._records():
        run.take(record)
        if isinstance(record, gs.Batch):
            lines += narrator.lines(gs.Update(run.analysis(), None))
    assert lines == ["  0:10  Lina kills Axe", "  0:12  Axe buys back"]
