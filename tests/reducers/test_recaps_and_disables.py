import gzip
import json
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from gem_stream.reducers import Disables, Kills, Recaps

import gem_stream as gs
from gem_stream.testing import Script
from tests.real_data import DATA, needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import AXE, LINA, LION, SVEN, cells, kill, six_heroes

HERO = "npc_dota_hero_"
SPAN = "slot", "by_slot", "kind", "start_s", "end_s"


def hurt(script, attacker, amount, **more):
    return script.combat("DAMAGE", attacker=attacker, target=AXE, value=amount, **more)


def test_a_recap_sums_the_last_15_seconds_of_this_life():
    script = hurt(six_heroes(), SVEN, 500)
    hurt(script.at(1), SVEN, 30, damage_type=1)
    hurt(script.at(9), "npc_dota_badguys_tower1_mid", 100)
    hurt(script, SVEN, 999, is_target_illusion=True)
    hurt(script.at(16), SVEN, 40, damage_type=1)
    kill(
        hurt(script, "npc_dota_pet", 200, damage_source=LION, inflictor="bite", damage_type=4),
        LION,
        AXE,
    )
    kill(hurt(script.at(25), SVEN, 7, damage_type=1), SVEN, AXE)
    assert cells(script, Recaps(), "recaps", *Recaps.tables["recaps"].columns) == [
        (1, 0, 6, LION, "bite", "pure", 200, 1, 16),
        (1, 0, None, "npc_dota_badguys_tower1_mid", None, "none", 100, 1, 16),
        (1, 0, 5, SVEN, None, "physical", 70, 2, 16),
        (2, 0, 5, SVEN, None, "physical", 7, 1, 25),
    ]


def test_a_recap_joins_its_kill_by_time_though_it_saw_fewer_deaths():
    script = kill(six_heroes(), SVEN, LINA)
    kill(hurt(script.at(20), SVEN, 40), SVEN, AXE)
    kills, recaps = gs.fold(script.stream(), Kills(), gs.Window(Recaps(), 10))
    (recap,), (_, second) = recaps.tables()["recaps"], kills.tables()["kills"]
    assert [(row["time_s"], row["victim_slot"]) for row in (recap, second)] == [(20, 0)] * 2


@needs_real_data
def test_recaps_equal_the_sums_of_the_real_log_of_2020():
    lines = gzip.decompress((DATA / "combat" / "match-5575832309.jsonl.gz").read_bytes())
    log = [each for each in map(json.loads, lines.splitlines()) if HERO in each.get("target", "")]
    log = [each for each in log if not each.get("is_target_illusion")]
    kills, zero_s = reenacted.rows("kills"), reenacted.analysis().match.facts.horn_s - 221.618
    since_s = {}
    for row in kills:
        died_s, true = row["timestamp"] - zero_s, Counter()
        first_s = max(died_s - 15, since_s.get(row["victim"], 0) + 1)
        own = [each for each in log if each["type"] == "DAMAGE" and each["target"] == row["victim"]]
        for slack_s in -0.1, 0.1:  # an entry comes in the packet after it
            true[slack_s] = sum(
                e["value"] for e in own if first_s - slack_s <= e["timestamp"] <= died_s + 0.04
            )
        ours = sum(each["amount"] for each in reenacted.rows("recaps", kill=row["number"]))
        assert 0 < true[-0.1] <= ours <= true[0.1], row
        since_s[row["victim"]] = died_s
    assert len(kills) > 80


@needs_real_data
def test_no_recap_has_more_from_a_source_than_opendota_counts_for_the_match():
    ours = Counter()
    for row in reenacted.rows("recaps"):
        ours[row["victim_slot"], row["source"]] += row["amount"]
    taken = [player["damage_taken"] for player in reenacted.opendota()["players"]]
    assert len(ours) > 50 and all(n <= taken[slot][source] for (slot, source), n in ours.items())


@cache
def log_of_2025():
    """The entries on real heroes, and a script of them. The dump has no teams: its fights tell."""
    text = gzip.decompress((DATA / "combat" / "late-game-2025-11.txt.gz").read_bytes()).decode()
    entries = [dict(re.findall(r"(\w+): (.*)", each)[::-1]) for each in text.split("}")]
    entries = [e for e in entries if HERO in e.get("target", "") and e.get("type") in "0 2 3 4"]
    entries = [e for e in entries if e["is_target_illusion"] == "0"]
    heroes = "brewmaster death_prophet disruptor morphling pugna"
    heroes += " doom_bringer drow_ranger furion primal_beast pudge"
    script = Script()
    for slot, name in enumerate(heroes.split()):
        script.hero(slot + 1, slot, name)
    for e in entries:
        names = {"attacker": e.get("attacker_name")} | {
            n: e.get(n) for n in ("target", "inflictor", "damage_source")
        }
        details = {name: float(value) for name, value in e.items() if name.endswith("_duration")}
        details |= {name: value for name, value in names.items() if value}
        kind = gs.CombatType(int(e["type"])).name
        script.at(float(e["timestamp"])).combat(
            kind, value=int(e.get("value", 0)), is_target_hero=True, **details
        )
    return entries, script


@needs_real_data
def test_each_real_stun_lasts_as_long_as_the_game_says_when_it_ends():
    entries, script = log_of_2025()
    stuns = cells(script, Disables(), "disables", "kind", "hero", "end_s", "start_s")
    ours = sorted((hero, end, end - start) for kind, hero, end, start in stuns if kind == "stun")
    ended = [e for e in entries if e["type"] == "3" and "stun_duration" in e]
    true = sorted((e["target"], float(e["timestamp"]), float(e["stun_duration"])) for e in ended)
    assert [each[:2] for each in ours] == [each[:2] for each in true] and len(true) > 20
    assert [each[2] for each in ours] == pytest.approx([each[2] for each in true], abs=0.04)


@needs_real_data
def test_real_slows_are_those_of_enemies():
    found = cells(log_of_2025()[1], Disables(), "disables", "inflictor", *SPAN)
    assert ("modifier_item_shivas_guard_blast", 8, 1, "slow", 2534.333, 2535.333) in found
    assert not [each for each in found if "multishot" in each[0] or "siphon" in each[0]]


@needs_real_data
def test_each_real_death_of_2025_has_its_killer_in_its_recap():
    tables = gs.analyze(log_of_2025()[1].stream(), [Kills(), Recaps()]).tables()
    sources = {(row["kill"], row["victim_slot"], row["source"]) for row in tables["recaps"]}
    kills = {(row["number"], row["victim_slot"], row["killer"]) for row in tables["kills"]}
    assert len(kills) == 8 and kills < sources


def modify(script, change, attacker, name="modifier_stunned", **more):
    return script.combat(
        f"MODIFIER_{change}", attacker=attacker, target=AXE, inflictor=name, **more
    )


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
def test_each_removal_ends_its_own_modifier():
    script = modify(six_heroes(), "ADD", SVEN, stun_duration=5.0)
    modify(
        modify(script.at(1), "ADD", SVEN, stun_duration=1.0), "ADD", LINA, "x", slow_duration=3.0
    )
    modify(script.at(2), "REMOVE", SVEN)
    modify(script.at(3), "ADD", LION, "net", root_modifier=True, silence_modifier=True)
    modify(script.at(5), "REMOVE", SVEN).at(6).at(9).gap()
    assert cells(script, Disables(), "disables", *SPAN) == [
        (0, 5, "stun", 0, 5),
        (0, 5, "stun", 1, 2),
        (0, 6, "root", 3, None),
        (0, 6, "silence", 3, None),
    ]
    assert "no end_s: a gap" in gs.analyze(script.stream(), [Disables()]).warnings[-1]


@pytest.mark.parametrize(
    ("owners", "by_slot"), [([], None), ([SVEN], 5), ([SVEN, SVEN], 5), ([SVEN, LION], None)]
)
def test_a_summons_disable_is_of_the_player_who_has_the_credit_for_its_damage(owners, by_slot):
    script, centaur = six_heroes(), "npc_dota_neutral_centaur_khan"
    modify(script, "ADD", centaur, stun_duration=1.0, attacker_team=gs.DIRE)
    modify(script, "ADD", centaur, stun_duration=1.0, attacker_team=4)  # a wild one
    for second, owner in enumerate(owners):
        hurt(script.at(second), centaur, 25, damage_source=owner, attacker_team=gs.DIRE)
    modify(script.at(5), "ADD", centaur, stun_duration=1.0, attacker_team=gs.DIRE)
    assert cells(script, Disables(), "disables", "by_slot") == [(by_slot,), (None,), (by_slot,)]


def test_without_a_combat_log_there_are_no_tables():
    for result in gs.fold(six_heroes().at(1).stream(), Recaps(), Disables()):
        assert not result.tables() and "no combat log" in result.warnings[0]


def test_any_number_of_an_entry_is_a_column():
    script = Script().combat("HEAL").combat("HEAL", stun_duration=1.5, root_modifier=True)
    (batch,) = script.stream().batches(gs.Selection(combat="*"))
    found = gs.details_of(batch, ["stun_duration", "root_modifier"])
    assert np.isnan(found[0]).all() and found[1].tolist() == [1.5, 1]
    with pytest.raises(gs.UsageError, match="attacker is no number"):
        gs.details_of(batch, ["attacker"])
