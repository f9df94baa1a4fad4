from collections import Counter
from itertools import permutations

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

DEATHS = "m_vecPlayerTeamData.0000.m_iDeaths"
LOST, KILLS = "m_vecDataTeam.0000.m_iGoldLostToDeath", "m_vecPlayerTeamData.0005.m_iKills"
WORTH, SPENT = "m_vecDataTeam.0000.m_iNetWorth", "m_vecDataTeam.0000.m_iGoldSpentOnBuybacks"


@needs_real_data
def test_the_real_log_gives_the_real_scoreboard():
    kills = reenacted.rows("kills")
    for slot, real in enumerate(real_scoreboard()):
        assert len(reenacted.rows("kills", victim_slot=slot)) == real["deaths"]
        assert len(reenacted.rows("kills", killer_slot=slot)) == real["kills"]
        assert len(reenacted.rows("kills", credited_slot=slot)) == real["kills"]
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


@pytest.mark.parametrize("counted_s", [9.9, 10, 10.1])
def test_the_game_may_credit_a_hero_with_a_towers_kill(counted_s):
    script, tower = with_counters(), "npc_dota_badguys_tower1_mid"
    for time_s in sorted({counted_s, 10}):
        axe_dies(script, 10, tower) if time_s == 10 else script.at(time_s)
        if time_s == counted_s:
            script.update(4, {KILLS: 1})
    axe_dies(script.at(20).update(1, {"m_lifeState": 0}), 30, tower)
    axe_dies(script.at(40).update(1, {"m_lifeState": 0}), 50, LINA).update(4, {KILLS: 2})
    found = cells(fold(script, "kills"), "kills", "killer_slot", "credited_slot")
    assert found == [(None, 5), (None, None), (5, 5)]


def test_a_players_own_kill_gives_no_credit_for_a_towers():
    script = with_counters().hero(5, 1, "zuus", {"m_lifeState": 0})
    axe_dies(script, 10, "npc_dota_badguys_tower1_mid").at(10.1).update(4, {KILLS: 1})
    script.at(10.2).update(5, {"m_lifeState": 1})
    script.combat("DEATH", target="npc_dota_hero_zuus", attacker=LINA, is_target_hero=True)
    assert cells(fold(script, "kills"), "kills", "credited_slot") == [(None,), (5,)]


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
    run, last, lines = gs.Run(["kills"]), None, []
    for record in script._records():
        run.take(record)
        if isinstance(record, gs.Batch):
            lines += Narrator().lines(last := gs.Update(run.analysis(), last))
    assert lines == ["  0:10  Lina kills Axe", "  0:12  Axe buys back"]


def test_a_death_that_lasts_to_the_end_is_counted_up_to_then():
    script = axe_dies(with_counters(), 10, LINA).at(30).end()
    axe_dies(script.at(50).update(1, {"m_lifeState": 0}), 60, LINA)
    assert cells(fold(script, "kills"), "kills", "time_s", "dead_s") == [(10, 20)]


class WorthAtDeath(gs.Reducer):
    selection = gs.Selection(looks_up=gs.figures("net_worth"))
    columns = {"before": int}

    def on_death(self, rows, death):
        rows.add(before=death.victim.before["net_worth"])


@pytest.mark.parametrize("order", [*permutations(range(3))])
def test_a_deaths_records_may_come_in_any_order(order):
    script = duel().create(3, "CDOTA_DataRadiant", {LOST: 0, WORTH: 4000})
    script.create(4, "CDOTA_PlayerResource", {DEATHS: 0})
    records = (
        lambda: script.update(1, {"m_lifeState": 1}),
        lambda: script.update(3, {LOST: 100, WORTH: 3900}).update(4, {DEATHS: 1}),
        lambda: script.combat("DEATH", target=AXE, attacker=LINA, is_target_hero=True),
    )
    for packet, record in enumerate(order):
        script.at(10 + packet / 10)
        records[record]()
    assert cells(fold(script, "kills"), "kills", "net_worth", "gold_lost") == [(4000, 100)]
    assert gs.fold(script.stream(), WorthAtDeath())[0].rows == [(4000,)]


@pytest.mark.parametrize("order", [*permutations(range(3)), (0,), (1,), (2,), (2, 1)])
def test_any_of_a_buybacks_records_makes_one_row(order):
    script = axe_dies(duel().create(3, "CDOTA_DataRadiant", {SPENT: 0}), 5, LINA)
    records = (
        lambda: script.combat("BUYBACK", value=0),
        lambda: script.update(3, {SPENT: 410}),
        lambda: script.message("ChatEvent", type="CHAT_MESSAGE_BUYBACK", playerid_1=0),
    )
    for packet, record in enumerate(order):
        script.at(10 + packet / 10)
        records[record]()
    cost = 410 if 1 in order else None
    assert cells(fold(script, "kills"), "buybacks", "time_s", "slot", "cost") == [(10, 0, cost)]
    assert cells(fold(script, "fights"), "fight_players", "buybacks")[0] == (order != (2,),)


@pytest.mark.parametrize("notice_s", [9.9, 10, 10.1])
def test_first_blood_is_the_death_that_the_notice_names(notice_s):
    script = with_counters().hero(5, 1, "zuus", {"m_lifeState": 0})
    for time_s in 9.9, 10, 10.1:
        script.at(time_s)
        if time_s == 10:
            axe_dies(script, 10, LINA).update(5, {"m_lifeState": 1}).update(4, {KILLS: 2})
            script.combat("DEATH", target="npc_dota_hero_zuus", attacker=LINA, is_target_hero=True)
        if time_s == notice_s:
            script.message("ChatEvent", type="CHAT_MESSAGE_FIRSTBLOOD", playerid_1=5, playerid_2=1)
    marks = cells(fold(script, "kills"), "kills", "victim_slot", "is_first_blood")
    assert marks == [(0, False), (1, True)]


def test_without_notices_first_blood_goes_by_the_count_of_kills():
    script = axe_dies(with_counters(), 10, "npc_dota_creep_badguys_melee").update(4, {KILLS: 1})
    script.at(10.6).update(2, {"m_lifeState": 1}).update(4, {KILLS.replace("5", "0"): 1})
    script.combat("DEATH", target=LINA, attacker=AXE, is_target_hero=True)
    assert cells(fold(script, "kills"), "kills", "is_first_blood") == [(True,), (False,)]


def test_an_entry_that_comes_before_the_fall_is_not_taken_for_a_clones():
    entry = {"target": "npc_dota_hero_arc_warden", "attacker": LINA, "is_target_hero": True}
    deaths = "m_vecPlayerTeamData.0001.m_iDeaths"
    script = duel().hero(3, 1, "arc_warden", {"m_lifeState": 0})
    script.create(4, "CDOTA_PlayerResource", {deaths: 0}).at(5).combat("DEATH", **entry).at(5.1)
    script.at(10).combat("DEATH", **entry).at(10.1).update(3, {"m_lifeState": 1})
    script.at(10.2).update(4, {deaths: 1}).at(14).combat("DEATH", **entry).at(14.1)
    assert cells(fold(script, "kills"), "kills", "time_s", "victim_slot") == [(10.1, 1)]


def test_a_hero_that_is_not_seen_to_lie_dead_at_the_end_has_no_time_dead():
    script = duel().at(10).combat("DEATH", target=AXE, attacker=LINA, is_target_hero=True)
    assert cells(fold(script.at(30).end(), "kills"), "kills", "dead_s") == [(None,)]
