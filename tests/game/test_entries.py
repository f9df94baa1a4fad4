"""Whole batches of combat entries, and results that rest on them."""

import numpy as np
import pytest

import gem_stream as gs
from gem_stream.testing import Script

AXE, LINA = "npc_dota_hero_axe", "npc_dota_hero_lina"
SELECTION = gs.Selection(combat="*", looks_up=gs.HEROES)


def batch_of(script):
    return next(iter(script.stream().batches(SELECTION)))


@pytest.mark.filterwarnings("ignore:.*play the same hero")
def test_slots_follow_sources_illusions_teams_and_lives():
    script = Script().hero(1, 0, "axe").hero(2, 1, "lina").hero(3, 5, "axe")
    script.combat("DAMAGE", attacker="npc_dota_wolf", damage_source=LINA, target=AXE, target_team=3)
    script.combat("DAMAGE", attacker=AXE, attacker_team=2, is_attacker_illusion=True, target=AXE)
    script.combat("MODIFIER_ADD", attacker=LINA, damage_source=AXE, target=LINA)
    script.combat("HEAL", attacker=LINA, target=LINA, is_target_illusion=True)
    for batch in script.stream().batches(SELECTION):
        assert gs.slots_of(batch, "attacker").tolist() == [-1, -1, 1, 1]
        assert gs.slots_of(batch, "source").tolist() == [1, 0, 1, 1]
        assert gs.slots_of(batch, "target").tolist() == [5, -1, 1, -1]


def test_entries_are_found_by_all_the_names_given():
    script = Script().combat("DEATH", attacker=AXE, target="a_tower1").combat("DEATH", attacker=AXE)
    batch = batch_of(script.combat("DEATH", attacker=LINA, target="a_fort"))
    found = gs.find_entries(batch, target=["*_tower*", "*_fort"])
    assert [entry.attacker for _, entry in found] == [AXE, LINA]
    assert len(gs.find_entries(batch, target="*", attacker=AXE)) == 1
    masked = gs.find_entries(batch, np.array([False, True, True]), target="*")
    assert [entry.attacker for _, entry in masked] == [LINA]
    with pytest.raises(gs.UsageError, match="victim is no name"):
        gs.find_entries(batch, victim=AXE)


def test_a_table_that_cannot_be_known_is_absent():
    match = gs.analyze(Script().at(70).hero(1, 0, "axe").stream(), []).match
    result = gs.TableResult.of(match, SELECTION, hits=gs.Rows({"value": int}))
    assert result.tables() == {}
    assert result.warnings == ("there is no table hits: the source has no combat log",)
