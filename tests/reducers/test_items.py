from collections import Counter

import pytest
from gem_stream.reducers import Items

import gem_stream as gs
from gem_stream.output.text.analysis import analysis_lines
from tests.real_data import DATA, needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import (
    AXE,
    EMPTY,
    case_results,
    cells,
    create,
    duel,
    fold,
    opendota_second,
    real_log,
    real_replay,
    script_results,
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


def hold(script, index, item, position=0):
    script.create(index, "CDOTA_Item", name=item)
    return script.update(1, {f"m_hItems.{position:04}": script.handle(index)})


def buy(script, item):
    return script.combat("PURCHASE", target=AXE, value=item)


def sell(script, gold):
    return script.combat("GOLD", target=AXE, value=gold, gold_reason=6)


@needs_real_data
def test_an_item_whose_name_comes_a_packet_late_is_bought():
    for result in case_results("name-comes-late", "items"):
        assert cells(result, "purchases", "slot", "item") == [(0, "item_blink")]


@needs_real_data
def test_refunded_purchases_are_marked():
    for result in case_results("gem-refunded", "items"):
        found = cells(result, "purchases", "time_s", "is_refunded")
        assert found == [(10, True), (20, True), (30, False)]


@needs_real_data
def test_without_item_entities_no_refund_is_known(tmp_path):
    log = tmp_path / "heroes.gemlog"
    classes = ["CDOTA_Unit_Hero_*", "CDOTA_PlayerResource"]
    gs.record(DATA / "cases" / "gem-refunded.dem.zst", log, classes=classes)
    with pytest.warns(gs.ResultWarning):
        (result,) = gs.fold(log, "items")
    assert cells(result, "purchases", "is_refunded") == [(None,)] * 3
    assert any("is_refunded is null" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("item", "gone_s", "sold_s", "gold", "is_refunded"),
    [
        ("item_blink", 13, 13.1, 2250, True),
        ("item_blink", 13.1, 13, 2250, True),
        ("item_blink", 13, 13.1, 2150, True),  # another patch's price
        ("item_not_yet_made", 13, 13.1, 6000, None),
        ("item_blink", 13, 13.1, 1600, None),  # neither its price nor half of it
        ("item_blink", 13, 13.1, 1125, False),  # it was used first
        ("item_blink", 21, 21.1, 2250, False),
        ("item_blink", 18, 13, 2250, False),  # something else was sold
    ],
)
def test_a_refund_is_a_prompt_sale_of_that_item_at_its_price(
    item, gone_s, sold_s, gold, is_refunded
):
    script = buy(hold(duel().at(10), 7, item), item)
    for time_s in sorted((gone_s, sold_s)):
        script.at(time_s - 0.05).at(time_s)
        script.delete(7) if time_s == gone_s else sell(script, gold)
    for result in script_results(script.at(30), "items"):
        assert cells(result, "purchases", "is_refunded") == [(is_refunded,)]
        assert ("is_refunded is null" in "".join(result.warnings)) == (is_refunded is None)


def test_a_refunded_item_takes_its_parts_and_its_recipe_with_it():
    script = duel().at(10)
    wand = "branches branches magic_stick recipe_magic_wand magic_wand"
    for item in f"branches tango {wand}".split():
        buy(script, f"item_{item}")
    sell(hold(script, 7, "item_magic_wand").at(12.9).at(13).delete(7), 460)
    for result in script_results(script.at(30), "items"):
        assert cells(result, "purchases", "is_refunded") == [(False,)] * 2 + [(True,)] * 5


def test_a_gap_may_hide_a_refund():
    script = buy(buy(duel().at(1), "item_tango").at(20), "item_blink").at(21).at(60).gap()
    result = fold(script, "items")
    assert cells(result, "purchases", "is_refunded") == [(False,), (None,)]
    assert any("a gap may hide their sale" in warning for warning in result.warnings)


def test_item_timings_leave_out_refunds_and_keep_what_is_newer_than_the_catalog():
    script = buy(hold(duel().at(10), 7, "item_blink"), "item_blink")
    sell(script.at(13).delete(7), 2250)
    for item in "blink", "starforge", "not_yet_made", "recipe_not_yet_made", "branches":
        buy(script.at(60) if item == "blink" else script, f"item_{item}")
    text = " ".join(" ".join(analysis_lines(gs.analyze(script.stream(), ["items"]))).split())
    assert "Axe Blink Dagger 1:00, Starforge 1:00, Not Yet Made 1:00 " in text
    assert "their price is unknown: Not Yet Made." in text
    assert "Recipe" not in text and "Branch" not in text


@pytest.mark.parametrize("logged_s", [-89.6, -89.5, -89.4])
def test_what_a_bot_buys_as_it_arrives_counts_once(logged_s):
    script = duel(-90)
    for time_s in sorted({logged_s, -89.5}):
        script.at(time_s)
        if time_s == -89.5:
            hold(script, 7, "item_tango")
        if time_s == logged_s:
            buy(script, "item_tango")
    for result in script_results(script.at(0), "items"):
        assert cells(result, "purchases", "time_s", "is_starting") == [(logged_s, False)]
