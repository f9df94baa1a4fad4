import pytest

import gem_stream as gs


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("npc_dota_hero_nevermore", "Shadow Fiend"),
        ("npc_dota_hero_next_year", "Next Year"),
        ("item_blink", "Blink Dagger"),
        ("item_not_yet_made", "Not Yet Made"),
        ("antimage_mana_void", "Mana Void"),
        ("special_bonus_unique_antimage", "-1s Blink Cooldown"),
        ("special_bonus_unique_ancient_apparition_cold_feet_dps", "+Cold Feet Damage Per Second"),
        ("npc_dota_goodguys_tower2_bot", "Radiant Bottom Tier 2 Tower"),
        ("npc_dota_badguys_tower4", "Dire Tier 4 Tower"),
        ("npc_dota_badguys_range_rax_top", "Dire Top Ranged Barracks"),
        ("npc_dota_goodguys_fort", "Radiant Ancient"),
        ("npc_dota_creep_badguys_melee", "Dire Melee Creep"),
        ("npc_dota_neutral_black_dragon", "Black Dragon"),
        ("npc_dota_miniboss", "Tormentor"),
        ("double_damage", "Double Damage"),
        ("", ""),
    ],
)
def test_display_names(name, shown):
    assert gs.display_name(name) == shown


def test_the_catalog_has_ids_and_no_placeholders():
    assert (gs.catalog()["item_blink"].id, gs.catalog()["invoker_quas"].id) == (1, 5370)
    assert [name for name in gs.catalog() if "{" in gs.display_name(name)] == []


def test_the_catalog_has_the_items_of_patch_7_42_and_keeps_a_dropped_name():
    assert gs.catalog()["item_starforge"].price == 6000
    assert gs.display_name("item_desolator_2") == "Stygian Desolator"
