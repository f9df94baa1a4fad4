import pytest

from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import (
    AXE,
    LINA,
    cells,
    duel,
    fold,
    inflictor_key,
    opendota_second,
    sums,
)


def unit_key(row):
    return "illusion_" * row["is_target_illusion"] + (row["target"] or "dota_unknown")


def inflictor(row):
    return inflictor_key(row["inflictor"])


@needs_real_data
@pytest.mark.parametrize("slot", range(10))
@pytest.mark.parametrize(("peer", "nobody"), [("opendota", "dota_unknown"), ("gem_dota", "")])
def test_the_sums_equal_the_peers(peer, nobody, slot):
    theirs = getattr(reenacted, peer)()["players"][slot]
    dealt, taken = reenacted.rows("damage", slot=slot), reenacted.rows("damage_taken", slot=slot)
    assert sums(dealt, unit_key) == theirs["damage"]
    assert sums(reenacted.rows("healing", slot=slot), unit_key) == theirs["healing"]
    assert sums(taken, lambda row: row["source"] or nobody) == theirs["damage_taken"]
    on_heroes = [row for row in dealt if row["target_slot"] is not None]
    assert sums(on_heroes, inflictor, "hits") == theirs["hero_hits"]
    on_others = [row for row in on_heroes if row["target_slot"] != slot]
    assert sums(on_others, inflictor) == theirs["damage_inflictor"]
    (hit,), their_hit = reenacted.rows("biggest_hits", slot=slot), theirs["max_hero_hit"]
    ours = opendota_second(hit["timestamp"]), hit["target"], hit["amount"]
    assert ours == (their_hit["time"], their_hit["key"], their_hit["value"])


@needs_real_data
@pytest.mark.parametrize("column", ["hero_damage", "hero_healing"])
def test_the_running_sums_equal_opendotas(column):
    for slot, theirs in enumerate(reenacted.opendota()["players"]):
        ours = [row[column] for row in reenacted.rows("damage_by_minute", slot=slot)]
        assert ours == theirs[f"{column}_t"]


def test_two_players_of_one_hero_are_told_apart_by_their_teams():
    script = duel().hero(3, 6, "axe").at(5)
    script.combat("DAMAGE", attacker=AXE, attacker_team=3, target=AXE, target_team=2, value=40)
    script.combat("DAMAGE", attacker="npc_dota_boar", damage_source=LINA, target="x", value=7)
    result = fold(script, "damage")
    assert cells(result, "damage", "slot", "target_slot", "amount") == [(5, None, 7), (6, 0, 40)]
    assert cells(result, "damage_taken", "slot", "source", "amount") == [(0, AXE, 40)]
