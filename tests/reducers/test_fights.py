import gzip
import json

import pytest
from gem_stream.reducers import Fights

import gem_stream as gs
from gem_stream.testing import Script
from tests.real_data import DATA, needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, LINA, LION, SVEN, TINY, ZEUS, at, cells, kill, six_heroes

TIMES = "start_s", "end_s", "last_death_s", "deaths"


def times_of(teamfights):
    return [tuple(each[name.removesuffix("_s")] for name in TIMES) for each in teamfights]


@needs_real_data
def test_teamfights_and_their_players_are_opendotas():
    theirs = reenacted.opendota()["teamfights"]
    assert [tuple(row.values()) for row in reenacted.rows("teamfights")] == times_of(theirs)
    names = {"gold": "gold_delta", "xp": "xp_delta"}
    names |= {name: name for name in ("buybacks", "damage", "healing", "xp_start", "xp_end")}
    for fight in theirs:
        ours = reenacted.rows("teamfight_players", start_s=fight["start"])
        assert [[row[name] for name in names] for row in ours] == [
            [player.get(name) for name in names.values()] for player in fight["players"]
        ]


@needs_real_data
def test_fights_are_gem_dotas():
    for row, theirs in zip(reenacted.rows("fights"), reenacted.gem_dota()["fights"], strict=True):
        assert all(row[name] == theirs[name] for name in ("radiant_kills", "dire_kills"))
        centre = theirs["centroid_x"], theirs["centroid_y"]
        assert (row["x"], row["y"]) == pytest.approx(centre, abs=200)  # it samples once a second
        players = reenacted.rows("fight_players", fight=row["fight"])
        assert [each["deaths"] for each in players] == [p["deaths"] for p in theirs["players"]]


@needs_real_data
def test_real_kill_logs_give_the_real_teamfights():
    """Of the matches in which heroes made every kill, as only those are in the logs."""
    heroes, checked = json.loads((DATA / "opendota" / "heroes.json").read_text()), 0
    for line in gzip.decompress((DATA / "opendota" / "results.jsonl.gz").read_bytes()).splitlines():
        match = json.loads(line)
        names = [heroes[str(player["hero_id"])]["name"] for player in match["players"]]
        kills = [
            (each["time"], name, each["key"])
            for name, player in zip(names, match["players"], strict=True)
            for each in player["kills_log"]
        ]
        if len(kills) != sum(sum(p["killed_by"].values()) for p in match["players"]):
            continue
        script = Script().at(-90)
        for slot, name in enumerate(names):
            script.hero(slot + 1, slot, name.removeprefix("npc_dota_hero_"))
        for time_s, killer, victim in sorted(kills):
            kill(script.at(time_s), killer, victim)
        script.at(match["duration"])
        assert cells(script, Fights(), "teamfights", *TIMES) == times_of(match["teamfights"])
        checked += 1
    assert checked >= 5


def test_two_fights_run_at_once_and_each_counts_only_those_near_it():
    script = six_heroes().update(2, at(9000, 22000)).update(7, at(9000, 22000))
    hit = {"is_target_hero": True, "value": 100}
    script.at(4).combat("DAMAGE", attacker=AXE, target=SVEN, **hit)  # too early
    script.at(6).combat("DAMAGE", attacker="npc_dota_wolf", damage_source=AXE, target=SVEN, **hit)
    script.combat("DAMAGE", attacker=AXE, target=AXE, **hit)
    script.combat("DAMAGE", attacker=AXE, target=SVEN, is_target_illusion=True, **hit)
    script.combat("HEAL", attacker=AXE, target=ZEUS, **hit)
    script.combat("HEAL", attacker=AXE, target=AXE, **hit)
    kill(script.at(20), AXE, SVEN).combat("GOLD", target=AXE, value=300)
    kill(script.at(22), LION, LINA).combat("GOLD", target=LINA, value=-80)
    kill(script.at(30), "npc_dota_goodguys_tower1_mid", TINY).combat("BUYBACK", value=5).at(40)
    columns = "start_s", "end_s", "x", "radiant_kills", "dire_kills", "radiant_gold"
    assert cells(script, Fights(), "fights", *columns) == [
        (5, None, 16000, 2, 0, 300),
        (7, 37, 9000, 0, 1, -80),
    ]
    parts = cells(script, Fights(), "fight_players", "kills", "damage", "damage_taken", "buybacks")
    assert (parts[0], parts[3]) == ((1, 100, 100, 0), (0, 0, 100, 1))
    assert cells(script, Fights(), "fight_players", "healing")[0] == (100,)
    assert cells(script, Fights(), "teamfights", *TIMES) == []
    assert cells(script.at(45), Fights(), "teamfights", *TIMES) == [(5, 45, 30, 3)]


def test_the_gold_of_a_death_counts_only_in_the_fight_that_has_the_death():
    script = six_heroes().update(2, at(9000, 22000))
    kill(script.at(20), AXE, SVEN).combat("GOLD", target=AXE, value=300)
    kill(script.at(22), TINY, LINA).combat("GOLD", target=TINY, value=250)  # from far away
    script.at(24).combat("GOLD", target=AXE, value=40).at(60)
    columns = "radiant_kills", "dire_kills", "radiant_gold", "dire_gold"
    assert cells(script, Fights(), "fights", *columns)[0] == (1, 0, 340, 0)


def test_a_teamfight_ends_no_sooner_than_the_horn_and_counts_no_suicide():
    script = six_heroes(-90)
    for time_s, killer, victim in (
        (-80, AXE, SVEN),
        (-50, AXE, LION),
        (-40, AXE, AXE),
        (-30, AXE, TINY),
    ):
        kill(script.at(time_s), killer, victim)
    assert cells(script.at(0), Fights(), "teamfights", *TIMES) == [(-95, 0, -30, 3)]


def test_without_a_combat_log_there_are_no_fights_to_tell():
    (result,) = gs.fold(six_heroes().stream(), Fights())
    assert not result.tables() and "no combat log" in result.warnings[0]


def test_the_matchs_end_cuts_a_fight_short_and_drops_a_teamfight():
    script = six_heroes().at(20)
    for victim in SVEN, LION, TINY:
        kill(script, AXE, victim).combat("GOLD", target=AXE, value=300)
    script.at(25).end().at(30).combat("GOLD", target=AXE, value=7).at(100)
    assert cells(script, Fights(), "fights", "end_s", "radiant_gold") == [(25, 900)]
    assert cells(script, Fights(), "teamfights", *TIMES) == []
