from collections import Counter

import pytest
from gem_stream.reducers import Items

import gem_stream as gs
from tests.real_data import needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import (
    AXE,
    EMPTY,
    cells,
    create,
    duel,
    fold,
    opendota_second,
    real_log,
    real_replay,
)


@needs_real_data
def test_the_real_purchases():
    real = [(e["target"], e["item"]) for e in real_log() if e["type"] == "PURCHASE"]
    assert [(r["hero"], r["item"]) for r in reenacted.rows("purchases", is_starting=False)] == real


@needs_real_data
@pytest.mark.parametrize("slot", range(10))
def test_purchases_equal_the_peers(slot):
    rows = reenacted.rows("purchases", slot=slot)
    ours = [
        (-89 if row["is_starting"] else opendota_second(row["timestamp"]), row["item"][5:])
        for row in rows
        if not row["item"].startswith("item_recipe")
    ]
    theirs = reenacted.opendota()["players"][slot]["purchase_log"]
    assert ours == [(each["time"], each["key"]) for each in theirs]
    counts = Counter(row["item"][5:] for row in rows)
    assert counts == reenacted.gem_dota()["players"][slot]["purchase"]


@needs_real_data
def test_a_recording_that_misses_the_heroes_arrival_says_so():
    assert any("slots 0 to 9 lack starting items" in w for w in real_replay(2024).warnings)


def test_starting_items_may_follow_their_hero_and_are_counted_once():
    script = duel(-90).at(-89.9)
    tango = create(script, 7, "CDOTA_Item", "item_tango", m_iCurrentCharges=3)
    script.update(1, {"m_hItems.0000": tango}).at(-89.8)
    script.update(1, {"m_hItems.0000": EMPTY, "m_hItems.0001": tango})
    script.at(5).combat("PURCHASE", target=AXE, value="item_blink")
    script.update(2, {"m_hItems.0000": create(script, 8, "CDOTA_Item", "item_blink")})
    assert cells(fold(script, "items"), "purchases", "time_s", "slot", "item", "charges") == [
        (-89.9, 0, "item_tango", 3),
        (5, 0, "item_blink", None),
    ]


def test_what_a_hero_holds_when_a_window_opens_is_no_starting_item():
    script = duel(-90)
    script.update(1, {"m_hItems.0000": create(script, 7, "CDOTA_Item", "item_tango")})
    script.at(0).at(60).combat("PURCHASE", target=AXE, value="item_blink")
    assert cells(fold(script, gs.Window(Items(), 30)), "purchases", "item") == [("item_blink",)]
