"""The farm, against real combat logs, OpenDota's parser and small scripts."""

import gzip
import json
import re
from collections import Counter
from itertools import pairwise

import pytest
from gem_stream.reducers import Farm

import gem_stream as gs
from gem_stream.testing import Script, check_laws
from tests.real_data import DATA, needs_real_data
from tests.reducers import reenacted
from tests.reducers.scripts import at, cells
from tests.simulated import simulated

AXE, LINA = "npc_dota_hero_axe", "npc_dota_hero_lina"
KOBOLD, MELEE = "npc_dota_neutral_kobold", "npc_dota_creep_badguys_melee"
NO_CREEP = "hero_|tower|rax|fillers|fort|wards|courier|roshan|miniboss"


@needs_real_data
def test_the_reenacted_match_has_opendotas_kills_and_the_real_scoreboards_denies():
    board = json.loads((DATA / "combat" / "match-5575832309.scoreboard.json").read_bytes())
    denies = {player["hero"]: player["denies"] for player in board["players"]}
    for slot, theirs in enumerate(reenacted.opendota()["players"]):
        rows = reenacted.rows("farm", slot=slot)
        killed = {unit: n for unit, n in theirs["killed"].items() if not re.search(NO_CREEP, unit)}
        if rows[0]["hero"] == "npc_dota_hero_enigma":  # OpenDota takes these denies for expiries
            killed["npc_dota_eidolon"] += 2
        assert Counter(row["unit"] for row in rows) == killed
        assert sum(row["kind"] == "deny" for row in rows) == denies[rows[0]["hero"]]
        assert None not in [row["gold"] for row in rows if row["kind"] in ("lane", "neutral")]


@needs_real_data
def test_each_bounty_of_2020_is_the_entry_before_its_death():
    with gzip.open(DATA / "combat" / "match-5575832309.jsonl.gz") as lines:
        entries = [e for e in map(json.loads, lines) if e["type"] in ("GOLD", "DEATH")]
    paid = Counter(
        (gold["target"], death["target"], gold["value"])
        for gold, death in pairwise(entries)
        if (gold["type"], death["type"], gold["timestamp"]) == ("GOLD", "DEATH", death["timestamp"])
    )
    ours = Counter((r["hero"], r["unit"], r["gold"]) for r in reenacted.rows("farm") if r["gold"])
    assert ours.total() > 1400 and ours <= paid


@needs_real_data
def test_the_log_of_2025_has_a_row_for_each_rise_of_its_count_of_last_hits():
    text = gzip.decompress((DATA / "combat" / "late-game-2025-11.txt.gz").read_bytes()).decode()
    entries = [dict(re.findall(r"(\w+): (\S+)", each)) for each in text.split("}")]
    # Deaths, and gold but for that which a death costs.
    entries = [e for e in entries if e.get("type") == "4" or e.get("gold_reason", "1") != "1"]
    dire = "drow_ranger doom_bringer furion pudge primal_beast"
    radiant = "morphling pugna brewmaster death_prophet disruptor"
    script, expected, counts = Script(), [], {}
    for slot, name in enumerate(f"{radiant} {dire}".split()):
        script.hero(slot + 1, slot, name, at(16000, 16000))
    for before, entry in pairwise([{}, *entries]):
        names = {
            key: entry[key] for key in ("target", "target_source", "damage_source") if key in entry
        }
        if entry["timestamp"] != before.get("timestamp"):
            script.at(float(entry["timestamp"]))
        if entry["type"] == "8":
            script.combat(
                "GOLD", **names, value=int(entry["value"]), gold_reason=int(entry["gold_reason"])
            )
            continue
        script.combat("DEATH", **names, attacker=entry["attacker_name"])
        hero, count = entry["damage_source"], int(entry["last_hits"])
        if (
            "hero" in hero
            and count != counts.get(hero)
            and not re.search(NO_CREEP, entry["target"])
        ):
            kind = {"13": "lane", "14": "neutral"}.get(before.get("gold_reason"))
            gold = int(before["value"]) if kind else None
            is_summon = entry["target_source"] != entry["target"]
            expected.append((hero, entry["target"], "other" if is_summon else kind, gold))
        counts[hero] = count
    found = cells(script, Farm(), "farm", "hero", "unit", "kind", "gold")
    assert len(expected) > 50 and found == expected


def jungle():
    """Axe stands at the first of two camps, and Lina at the second. Each camp has a creep."""
    script = Script().hero(1, 0, "axe", at(20000, 11000)).hero(2, 5, "lina", at(15000, 21000))
    boxes = {}
    for row, (name, place) in enumerate(
        {"good_1": (20100, 11000), "evil_1": (15000, 21400)}.items()
    ):
        script.create(30 + row, "CDOTA_NeutralSpawner", at(*place))
        creep = {"m_hNeutralSpawner": script.handle(30 + row), "m_lifeState": 0}
        script.create(40 + row, "CDOTA_BaseNPC_Creep_Neutral", creep)
        prefix = f"m_pGameRules.m_NeutralSpawnBoxes.{row:04}."
        boxes |= {prefix + "iSpawnerEntIndex": 30 + row, prefix + "strCampName": name}
    return script.create(20, "CDOTAGamerulesProxy", boxes)


def kill(script, hero, unit, **details):
    return script.combat(
        "DEATH", **{"attacker": hero, "damage_source": hero, "target": unit} | details
    )


def pay(script, hero, gold, **details):
    return script.combat("GOLD", target=hero, value=gold, gold_reason=14, **details)


@pytest.mark.parametrize("order", ["gold kill creep", "creep kill gold", "kill creep gold"])
def test_a_kills_records_may_come_in_three_packets(order):
    """The camp is the dead creep's, though the hero stands at another."""
    script = jungle()
    write = {
        "gold": lambda: pay(script, AXE, 21, timestamp=1070),
        "kill": lambda: kill(script, AXE, KOBOLD, timestamp=1070),
        "creep": lambda: script.update(41, {"m_lifeState": 1}),
    }
    for nth, record in enumerate(order.split()):
        script.at(70 + nth / 15)
        write[record]()
    found = cells(script, Farm(), "farm", "slot", "kind", "gold", "camp", "x")
    assert found == [(0, "neutral", 21, "evil_1", 20000)]


def test_two_kills_of_one_packet_each_get_their_own_gold_and_camp():
    script = jungle().at(70).update(40, {"m_lifeState": 1}).update(41, {"m_lifeState": 1})
    for hero, gold in (LINA, 30), (AXE, 20):
        kill(pay(script, hero, gold), hero, KOBOLD)
    found = cells(script, Farm(), "farm", "slot", "gold", "camp")
    assert found == [(5, 30, "evil_1"), (0, 20, "good_1")]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
@pytest.mark.parametrize(
    ("attacker", "place", "other_home"),
    [
        ("npc_dota_eidolon", (20000, 11000), None),  # a summon may be anywhere
        (AXE, (17000, 16000), None),  # both camps are far
        (AXE, (20000, 11000), 0xFFFFFF),  # a neutral's summon, of no camp, may have died there
    ],
)
def test_a_kill_that_several_camps_fit_has_none(attacker, place, other_home):
    script = jungle().update(1, at(*place))
    script.update(41, {"m_hNeutralSpawner": other_home} if other_home else {})
    script.at(70).update(40, {"m_lifeState": 1}).update(41, {"m_lifeState": 1})
    (result,) = gs.fold(kill(script, AXE, KOBOLD, attacker=attacker).stream(), Farm())
    assert [row["camp"] for row in result.tables()["farm"]] == [None]
    assert "neutrals of several camps died at once" in result.warnings[0]


def test_what_the_source_does_not_tell_is_null():
    script = pay(jungle().at(70), AXE, 20)
    kill(kill(script, AXE, KOBOLD), AXE, MELEE)
    found = cells(script, Farm(), "farm", "kind", "gold", "camp")
    assert found == [("neutral", None, None), ("lane", None, None)]


def test_a_converted_creep_is_no_neutral_and_one_that_runs_out_no_kill():
    script = jungle().at(70)
    kill(script, AXE, KOBOLD, target_source=LINA, target_team=3)
    kill(script, LINA, KOBOLD, target_source=LINA, target_team=3)
    kill(script, LINA, KOBOLD, target_source=LINA, attacker=KOBOLD)
    kill(script, LINA, KOBOLD, target_source=KOBOLD, attacker=KOBOLD)
    assert cells(script, Farm(), "farm", "slot", "kind") == [
        (0, "other"),
        (5, "deny"),
        (5, "neutral"),
    ]


@needs_real_data
@pytest.mark.slow
def test_the_laws_hold_on_the_reenacted_match():
    check_laws([Farm()], reenacted.REPLAY)


def test_the_route_has_the_gold_of_its_stretch_where_it_was_earned():
    path, truth = simulated()
    analysis = gs.analyze(path, ["farm", "landmarks"])
    slot = next(row["slot"] for row in truth["tables"]["farm"] if row["kind"] == "neutral")
    rows = [
        r for r in truth["tables"]["farm"] if r["slot"] == slot and r["time_s"] >= 300 and r["gold"]
    ]
    chart = gs.charts.farm_route(analysis, slot=slot, from_s=300)
    lane, jungle = (sum(r["gold"] for r in rows if r["kind"] == k) for k in ("lane", "neutral"))
    assert f"lane {lane:,}  ● jungle {jungle:,}" in chart.to_svg()
    (stops,) = chart.axes[0].collections
    middle = (stops.get_offsets().T * stops.get_sizes()).sum(1) / stops.get_sizes().sum()
    true = [sum(r[axis] * r["gold"] for r in rows) / (lane + jungle) for axis in "xy"]
    assert middle.tolist() == pytest.approx(true, abs=100)
    with pytest.raises(gs.UsageError, match="there is no slot 10"):
        gs.charts.farm_route(analysis, slot=10)
