from collections import Counter

import pytest

import gem_stream as gs
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import EMPTY, cells, create, duel, fold, peer_items, real_replay

PLACES = ["inventory"] * 6 + ["backpack"] * 3 + ["stash"] * 6 + ["scroll"] + ["neutral"] * 3
PLACES_OF_2015 = ["inventory"] * 6 + ["stash"] * 8


@needs_real_data
@pytest.mark.parametrize(("year", "places"), [(2024, PLACES), (2015, PLACES_OF_2015)])
def test_the_real_replays_last_inventories(year, places):
    rows = real_replay(year).tables()["inventory"]
    ours = Counter((r["slot"], r["item"], r["place"]) for r in rows if r["is_held"])
    theirs = Counter(
        (slot, item, place)
        for slot, items in peer_items(year).items()
        for item, place in zip(items, places, strict=True)
        if item
    )
    assert ours == theirs and len(theirs) > 20


@needs_real_data
@pytest.mark.parametrize("slot", range(10))
def test_the_last_inventory_equals_gem_dotas(slot):
    held = reenacted.rows("inventory", slot=slot, is_held=True)
    ours = Counter((r["item"], r["place"]) for r in held if "enhancement" not in r["item"])
    theirs = reenacted.gem_dota()["players"][slot]["final_items"]
    assert ours == Counter((item, PLACES[int(at)]) for at, item in theirs.items())


def test_a_row_lasts_while_the_item_stays_in_its_place():
    script = duel(0, {"m_hItems.0000": EMPTY}).at(9).at(10)
    blink = create(script, 7, "CDOTA_Item", "item_blink")
    script.update(1, {"m_hItems.0009": blink})
    script.create(9, "CDOTA_Unit_Hero_Axe", {"m_hItems.0000": blink})  # an illusion
    script.at(19).at(20).update(1, {"m_hItems.0009": EMPTY, "m_hItems.0000": blink})
    script.at(30).update(1, {"m_hItems.0000": EMPTY, "m_hItems.0003": blink})
    script.at(40).at(90).gap()
    columns = "slot", "place", "start_s", "end_s", "is_start_exact", "is_end_exact"
    assert cells(fold(script, "inventory"), "inventory", *columns) == [
        (0, "stash", 10, 20, True, True),
        (0, "inventory", 20, 40, True, False),
        (0, "inventory", 90, None, False, None),
    ]


def test_what_is_held_when_a_window_opens_has_no_exact_start():
    script = duel(0, {"m_hItems.0000": EMPTY})
    script.update(1, {"m_hItems.0000": create(script, 7, "CDOTA_Item", "item_tango")})
    result = fold(script.at(1).at(2).at(3), gs.Window("inventory", 2))
    assert cells(result, "inventory", "start_s", "is_start_exact") == [(2, False)]


def test_a_handle_does_not_lead_to_the_next_item_at_its_index():
    script = duel(0, {"m_hItems.0000": EMPTY})
    script.update(1, {"m_hItems.0000": create(script, 7, "CDOTA_Item", "item_tango")})
    create(script.at(10), 7, "CDOTA_Item", "item_blink")
    result = fold(script, "inventory")
    assert cells(result, "inventory", "item", "end_s") == [("item_tango", 10)]
    assert any("some items are left out" in warning for warning in result.warnings)
