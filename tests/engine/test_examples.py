import itertools
import math
from collections import Counter, defaultdict

import gem_stream as gs
from gem_stream.testing import Script
from tests.engine.support import AXE, LINA, example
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
    deaths = Counter(
        row["hero"] for row in truth["tables"]["lane_events"] if row["kind"] == "death"
    )
    assert deaths
    assert deaths == Counter({row["hero"]: row["deaths"] for row in early})
