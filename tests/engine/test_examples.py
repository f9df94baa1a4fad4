import gzip
import itertools
import json
import math
import re
import statistics
from collections import Counter, defaultdict

import pytest

import gem_stream as gs
from gem_stream.testing import Script, check_laws
from tests.engine.support import AXE, LINA, example
from tests.real_data import DATA, REPLAY_2015, needs_real_data
from tests.simulated import simulated


def place(cell_x, vec_x, vec_y=0.0):
    values = {"cellX": cell_x, "cellY": 64, "vecX": vec_x, "vecY": vec_y}
    return {f"CBodyComponent.m_{name}": value for name, value in values.items()}


def test_hero_damage_credits_summons_and_leaves_out_illusions_and_creeps():
    script, on_lina = Script(), {"target": LINA, "is_target_hero": True}
    script.combat("DAMAGE", attacker=AXE, value=50, **on_lina)
    script.combat("DAMAGE", attacker="npc_dota_necronomicon", damage_source=AXE, value=7, **on_lina)
    script.combat("DAMAGE", attacker=AXE, value=900, is_target_illusion=True, **on_lina)
    script.combat("DAMAGE", attacker="npc_dota_creep", value=900, **on_lina)
    script.combat("HEAL", attacker=AXE, value=900, **on_lina)
    assert gs.fold(script.stream(), example("HeroDamage"))[0].rows == [(AXE, LINA, 57)]


def test_distance_crosses_cells_and_leaves_out_jumps_copies_and_the_pre_game():
    script = Script().at(-2).hero(1, 0, "axe", place(64, 90.0))
    script.create(2, "CDOTA_Unit_Hero_Axe", place(64, 0.0))
    script.at(-1).update(1, place(64, 100.0))
    script.at(1).update(1, place(65, 2.0, 40.0)).update(2, place(64, 50.0))
    script.at(2).update(1, place(100, 0.0)).at(3).update(1, place(100, 20.0))
    assert gs.fold(script.stream(), example("DistanceWalked"))[0].rows == [(0, AXE, 70, 1)]


def test_the_examples_agree_with_the_simulations_script():
    path, truth = simulated()
    walks, early = gs.fold(path, example("DistanceWalked"), example("EarlyGame"))
    tracks = defaultdict(list)
    for row in truth["tables"]["positions"]:
        if row["time_s"] >= 0:
            tracks[row["slot"]].append((row["x"], row["y"]))
    assert len(walks) == len(early) == 10
    for row in walks:
        # A place a second cuts corners, so it falls somewhat short.
        moves = itertools.starmap(math.dist, itertools.pairwise(tracks[row["slot"]]))
        assert 0.98 < row["distance"] / sum(move for move in moves if move < 600) < 1.2
    worths = [row["net_worth"] for row in truth["tables"]["ledger"] if row["minute"] == 10]
    assert [row["net_worth"] for row in early] == worths
    deaths = Counter(row["victim"] for row in truth["tables"]["kills"] if 0 <= row["time_s"] <= 600)
    assert deaths
    assert deaths == Counter({row["hero"]: row["deaths"] for row in early})


ON_THE_VIEW = "Deaths", "Wards", "ItemTimings"
REENACTED = DATA / "reenacted" / "reenacted.dem.zst"


@pytest.fixture(scope="module")
def reenacted():
    """Our three tables, and the players as OpenDota's parser gives them."""
    with gzip.open(REENACTED.with_name("reenacted.opendota.json.gz")) as file:
        theirs = json.load(file)
    analysis = gs.analyze(REENACTED, map(example, ON_THE_VIEW))
    assert analysis.warnings == []
    return *map(list, analysis.results), theirs, [each.hero for each in analysis.match.players]


@needs_real_data
def test_deaths_agree_with_opendotas_parser_and_the_real_scoreboard(reenacted):
    deaths, _, _, theirs, heroes = reenacted
    for hero, player in zip(heroes, theirs["players"], strict=True):
        assert sum(row["hero"] == hero for row in deaths) == sum(player["killed_by"].values())
    for kill in (each for player in theirs["players"] for each in player["kills_log"]):
        assert any(r["hero"] == kill["key"] and abs(r["time_s"] - kill["time"]) < 1 for r in deaths)
    # OpenDota has the 128-unit cell of that second's sample, which is up to half a second earlier.
    cells_off = [
        min(
            math.dist((r["x"] / 128, r["y"] / 128), (int(x), int(y)))
            for r in deaths
            if r["hero"] == hero
        )
        for fight in theirs["teamfights"]
        for hero, player in zip(heroes, fight["players"], strict=True)
        for x, column in player["deaths_pos"].items()
        for y in column
    ]
    assert statistics.median(cells_off) < 0.71 and max(cells_off) < 5


@needs_real_data
def test_a_deaths_net_worth_is_the_last_one_written_before_it(reenacted):
    deaths, *_, heroes = reenacted
    written = defaultdict(list)
    for event in gs.open(REENACTED).events("CDOTA_Data*", "m_vecDataTeam.*.m_iNetWorth"):
        for name, value in event.fields.items():
            slot = int(name.split(".")[1]) + 5 * event.class_name.endswith("Dire")
            written[heroes[slot]].append((event.time_s or 0, value))
    for row in deaths:
        earlier = [value for at, value in written[row["hero"]] if at < row["time_s"] - 0.01]
        assert row["net_worth"] == earlier[-1]


@needs_real_data
def test_wards_agree_with_opendotas_parser(reenacted):
    _, wards, _, theirs, heroes = reenacted
    for hero, player in zip(heroes, theirs["players"], strict=True):
        for kind, log in ("observer", "obs_log"), ("sentry", "sen_log"):
            ours = [row for row in wards if (row["hero"], row["kind"]) == (hero, kind)]
            for row, ward in zip(ours, player[log], strict=True):
                assert abs(row["time_s"] - ward["time"]) < 1.1
                assert (row["x"] / 128, row["y"] / 128) == pytest.approx(
                    (ward["x"], ward["y"]), abs=0.06
                )
    assert len(wards) == 81


@needs_real_data
def test_item_timings_agree_with_opendotas_parser(reenacted):
    *_, items, theirs, _ = reenacted
    ours = {(row["slot"], row["item"]): row["time_s"] for row in items}
    bought = {
        (slot, f"item_{each['key']}"): each["time"]
        for slot, player in enumerate(theirs["players"])
        for each in reversed(player["purchase_log"])
    }
    # The first scroll is free, and a ward that joins a stack is no new item.
    compared = {key: at for key, at in bought.items() if not re.search("tpscroll|ward_", key[1])}
    assert len(compared) > 200
    assert {key: ours[key] for key in compared} == pytest.approx(compared, abs=1.1)


@needs_real_data
def test_wards_and_items_of_a_real_match_agree_with_another_parser():
    wards, items = gs.fold(REPLAY_2015, example("Wards"), example("ItemTimings"))
    summary = json.loads(REPLAY_2015.with_suffix(".summary.json").read_text())
    observers = "CDOTA_NPC_Observer_Ward"
    creates = [
        summary["classes"][name]["creates"] for name in (observers, f"{observers}_TrueSight")
    ]
    assert [sum(row["kind"] == kind for row in wards) for kind in ("observer", "sentry")] == creates
    teams = {player["hero"]: player["team"] for player in summary["roster"]}
    placed = gs.open(REPLAY_2015).events(f"{observers}*", "m_iTeamNum", kinds="created")
    assert [teams[row["hero"]] for row in wards] == [each.fields["m_iTeamNum"] for each in placed]

    with gzip.open(REPLAY_2015.with_suffix(".entities.jsonl.gz")) as file:
        last = [json.loads(line) for line in file]
    slots = {
        player["entity"]: player["slot"] + 5 * (player["team"] == 3) for player in summary["roster"]
    }
    horn_s, held = summary["rules"]["m_flGameStartTime"], defaultdict(dict)
    for each in last:
        if (slot := slots.get(each["fields"].get("m_hPurchaser", 0) % 16384)) is not None:
            held[each["class"]][slot] = each["fields"]["m_flPurchaseTime"] - horn_s
    ours = defaultdict(dict)
    for row in items:
        ours[row["item"]][row["slot"]] = row["time_s"]
    # The game moves an item's time on, as at each use, so few still have their first at the end.
    later_by = []
    for item, class_name in ("blink", "BlinkDagger"), ("ultimate_scepter", "UltimateScepter"):
        first, final = ours[f"item_{item}"], held[f"CDOTA_Item_{class_name}"]
        assert first.keys() == final.keys() != set()
        later_by += [final[slot] - first[slot] for slot in first]
    assert min(later_by) == pytest.approx(0, abs=0.01)
    created = gs.open(REPLAY_2015).events("CDOTA_Item_BlinkDagger", kinds="created")
    seen_s = [event.time_s for event in created]  # a snapshot comes every 60 s
    assert all(
        any(0 <= at - time_s <= 60 for at in seen_s) for time_s in ours["item_blink"].values()
    )


@needs_real_data
def test_the_examples_on_the_view_keep_the_laws():
    check_laws([example(name) for name in ON_THE_VIEW], REENACTED)
