"""The simulation has what it promises, for any seed."""

import gzip
import json
import os
import subprocess
import sys
from collections import Counter
from itertools import accumulate
from statistics import mean

import pytest

import gem_stream as gs
from gem_stream.simulator.script import STARTING_GOLD, MatchScript
from gem_stream.simulator.simulate import MAX_MINUTES
from gem_stream.simulator.terms import SPAWN, at
from gem_stream.simulator.topics import plan, truth_of
from gem_stream.simulator.topics.economy import SOURCES, gold_change
from tests.real_data import DATA, needs_real_data
from tests.simulated import simulated


@pytest.mark.parametrize("seed", [-1, *range(7)])
def test_the_first_ten_minutes_have_every_kind_of_event(seed):
    truth = truth_of(plan(MatchScript(10, seed)))
    tables = truth["tables"]
    assert len({row["hero_id"] for row in tables["draft"]}) == 24
    picks = {(row["team"], row["hero_id"]) for row in tables["draft"] if row["is_pick"]}
    assert picks == {(row["team"], row["hero_id"]) for row in tables["players"]}

    roamers = {row["hero"] for row in tables["lane_roles"] if row["is_roaming"]}
    settled = [row for row in tables["hero_lanes"] if row["hero"] not in roamers]
    assert len(roamers) == 1
    assert sorted(Counter((row["side"], row["lane"]) for row in settled).values()) == [
        1,
        1,
        1,
        2,
        2,
        2,
    ]

    assert {row["kind"] for row in tables["lane_events"]} == {"death", "teleport", "visit"}
    assert {death["reincarnates"] for death in truth["deaths"]} == {True, False}
    assert {cast["is_cancelled"] for cast in truth["teleports"]} == {True, False}
    assert truth["illusions"]
    assert 0 < truth["match"]["coach_row"] < 10
    assert sum(row["ticks"] for row in tables["lane_grid"]) == 10 * 600 * 30
    for row in tables["ledger"]:
        assert row["earned_gold"] == sum(row[source] for source in SOURCES)


@pytest.mark.parametrize("seed", range(3))
def test_eleven_minutes_have_all_of_a_match(seed):
    tables = truth_of(plan(MatchScript(11, seed)))["tables"]
    assert all(tables.values())

    def values(table, column):
        return {row[column] for row in tables[table]}

    assert values("objectives", "kind") == {
        *("tower", "barracks", "ancient", "roshan", "aegis", "courier", "glyph", "scan")
    }
    assert values("wards", "fate") == {"expired", "killed", None}
    assert values("runes", "fate") == {"taken", "bottled", "denied"}
    assert values("inventory", "place") >= {"inventory", "stash", "scroll", "neutral"}
    assert values("smokes", "is_broken") == {True, False}
    assert values("chat", "kind") == {"chat", "wheel"}
    assert None in values("kills", "killer_slot")
    assert any(row["assists"] for row in tables["kills"])


def test_the_summary_agrees_with_the_entities():
    stream = gs.open(simulated().path)
    (details,) = (event.fields for event in stream.events(messages="MatchDetails"))
    final = {entity.class_name: entity.fields for entity in stream.state()}
    counters = {
        "net_worth": "m_iNetWorth", "gold": "m_iUnreliableGold", "last_hits": "m_iLastHitCount",
        "hero_damage": "m_iHeroDamage", "tower_damage": "m_iTowerDamage",
        "hero_healing": "m_fHealing", "gold_lost_to_death": "m_iGoldLostToDeath",
    }  # fmt: skip
    scores = {name: f"m_i{name.title()}" for name in ("level", "kills", "deaths", "assists")}
    for slot, player in enumerate(details["players"]):
        data = final["CDOTA_DataRadiant" if slot < 5 else "CDOTA_DataDire"]
        for name, field in counters.items():
            assert player[name] == data[f"m_vecDataTeam.{slot % 5:04}.{field}"], name
        row = f"m_vecPlayerTeamData.{slot + (slot >= simulated().truth['match']['coach_row']):04}"
        for name, field in scores.items():
            assert player[name] == final["CDOTA_PlayerResource"][f"{row}.{field}"], name


def test_minute_0_holds_the_gold_of_its_own_packet():
    ledger = truth_of(plan(MatchScript(1, 0)))["tables"]["ledger"]
    # The script gives 100 in the packet before, and 100 in that one.
    assert sum(row["other_gold"] for row in ledger if row["minute"] == 0) == 200


def test_a_base_is_an_area_of_its_own_and_a_death_before_the_horn_counts():
    script = MatchScript(6, 0)
    topics = plan(script)
    victim = script.deaths[0].victim
    victim.track[: at(100) - SPAWN] = 9684  # its fountain, up to 1:40
    victim.track[at(100) - SPAWN :] = 16000  # the middle of the map
    tables = truth_of(topics)["tables"]
    first, lanes = tables["lane_events"][0], tables["hero_lanes"][victim.slot]
    assert (first["time_s"] < 0, first["kind"], first["lane"]) == (True, "death", "base")
    assert (lanes["base"], lanes["mid"]) == (101, 259)  # second 100 is read just before 1:40


@needs_real_data
def test_farm_is_near_that_of_league_matches():
    with gzip.open(DATA / "opendota" / "lanes.jsonl.gz") as lines:
        players = [player for line in lines for player in json.loads(line)["players"]]
    ledger = truth_of(plan(MatchScript(30, 0)))["tables"]["ledger"]
    series = {"gold_t": "earned_gold", "xp_t": "xp", "lh_t": "last_hits", "dn_t": "denies"}
    for minute in (10, 30):
        for name, column in series.items():
            real = mean(player[name][minute] for player in players if len(player[name]) > minute)
            ours = mean(row[column] for row in ledger if row["minute"] == minute)
            assert ours == pytest.approx(real, rel=0.35), (column, minute)


def test_a_seed_gives_the_same_bytes_in_another_process(tmp_path):
    code = "import sys, gem_stream.simulator as s; s.write_sample(sys.argv[1], 1, 3)"
    command = [sys.executable, "-c", code, tmp_path / "again.dem"]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": "12345"})
    assert (tmp_path / "again.dem").read_bytes() == simulated(1, 3).path.read_bytes()


def test_seeds_give_different_matches():
    first, second = simulated(1, 3).truth, simulated(1, 4).truth
    assert first["match"]["match_id"] != second["match"]["match_id"]
    assert first["tables"]["draft"] != second["tables"]["draft"]


def test_creeps_leave_return_and_reuse_slots():
    stream = gs.open(simulated().path)
    assert stream.header.simulated
    events = stream.events(classes="CDOTA_BaseNPC_Creep_Lane", fields="m_lifeState", combat=())
    by_kind = {"created": [], "updated": [], "left": [], "deleted": []}
    for event in events:
        by_kind[event.kind].append((event.index, event.serial))
    created = Counter(by_kind["created"])
    assert by_kind["left"]
    assert all(created[creep] == 2 for creep in by_kind["left"])
    assert len({index for index, _ in by_kind["deleted"]}) < len(by_kind["deleted"]) / 2


@pytest.mark.slow
def test_nobody_runs_into_debt_in_the_longest_match():
    """The post-game summary cannot hold a negative sum of gold."""
    script = MatchScript(MAX_MINUTES, 0)
    plan(script)
    for entries in script.entries:
        assert min(accumulate(map(gold_change, entries), initial=STARTING_GOLD)) >= 0


def test_the_replay_runs_on_after_the_ancient_falls():
    path, truth = simulated()
    duration_s, last_s = truth["match"]["duration_s"], truth["match"]["last_s"]
    events = gs.open(path).events(combat="*", messages="ChatMessage")
    late = [event for event in events if (event.time_s or 0) > duration_s + 1]
    assert {event.type for event in late} >= {"DEATH", "MODIFIER_REMOVE", "ChatMessage"}
    assert duration_s + 20 < late[-1].time_s <= last_s
