import gzip
import json

import pytest
from gem_stream.reducers import Runes

import gem_stream as gs
from tests.real_data import REPLAY_2015, needs_real_data
from tests.reducers import player_cases, reenacted
from tests.reducers.scripts import at, cells, six_heroes

TYPES = {0: "double_damage", 1: "haste", 2: "illusion", 3: "invisibility", 4: "regeneration"}
TYPES |= {5: "bounty", 6: "arcane", 7: "water", 8: "wisdom", 9: "shield"}
FATES = {"picked_up": "taken", "bottled": "bottled", "denied": "denied"}


@needs_real_data
def test_used_runes_are_opendotas():
    for slot, player in enumerate(reenacted.opendota()["players"]):
        used = [row for row in reenacted.rows("runes", slot=slot) if row["used_s"] is not None]
        for row, theirs in zip(
            sorted(used, key=lambda row: row["used_s"]), player["runes_log"], strict=True
        ):
            assert row["rune"] == TYPES[int(theirs["key"])]
            assert 0 <= reenacted.second(row["used_s"]) - theirs["time"] <= 1


@needs_real_data
def test_places_and_fates_are_gem_dotas():
    runes = reenacted.gem_dota()["runes"]
    theirs = [
        (r["x"], r["y"], FATES[r["outcome"]], r["player_id"])
        for r in runes
        if r["outcome"] in FATES
    ]
    ours = [
        (r["x"], r["y"], r["fate"], r["slot"])
        for r in reenacted.rows("runes")
        if r["rune"] != "wisdom"
    ]
    assert sorted(ours) == sorted(theirs)
    assert [row["rune"] for row in reenacted.rows("rune_spawns")] == [
        TYPES[r["rune_type"]] for r in runes
    ]


@needs_real_data
def test_the_runes_left_lying_in_2015_are_those_that_independent_parsers_read():
    lines = gzip.decompress(REPLAY_2015.with_suffix(".entities.jsonl.gz").read_bytes()).splitlines()
    theirs = [
        e["fields"]["m_iRuneType"]
        for e in map(json.loads, lines)
        if e["class"] == "CDOTA_Item_Rune"
    ]
    (result,) = gs.fold(REPLAY_2015, Runes())
    lying = [row["rune"] for row in result.tables()["rune_spawns"] if row["end_s"] is None]
    assert sorted(lying) == sorted(TYPES[each] for each in theirs)
    counted = json.loads(REPLAY_2015.with_suffix(".summary.json").read_text())["classes"]
    assert len(result.tables()["rune_spawns"]) == counted["CDOTA_Item_Rune"]["creates"]
    assert "runes" not in result.tables()


def test_a_rune_from_the_ground_is_not_the_one_in_the_bottle():
    script = six_heroes()
    for index, x in (20, 16100), (21, 15900), (22, 9000):
        script.create(index, "CDOTA_Item_Rune", {"m_iRuneType": 5} | at(x, 16000))
    notice = {"playerid_1": 1, "value": 5}
    script.at(1).delete(20).message("ChatEvent", type="CHAT_MESSAGE_RUNE_BOTTLE", **notice)
    script.at(5).message("ChatEvent", type="CHAT_MESSAGE_RUNE_PICKUP", **notice)
    script.at(5.067).delete(22).delete(21)
    script.at(9).message("ChatEvent", type="CHAT_MESSAGE_RUNE_PICKUP", **notice)
    found = cells(script, Runes(), "runes", "time_s", "fate", "x", "used_s")
    assert found == [(1, "bottled", 16100, 9), (5, "taken", 15900, 5)]


@needs_real_data
def test_a_bottle_that_is_handed_over_gives_no_second_rune():
    for result in player_cases.case_results("bottle-handed-over", "runes"):
        found = player_cases.cells(result, "runes", "fate", "slot", "used_s")
        assert found == [("bottled", 2, 45)]


@pytest.mark.parametrize("user", [1, 2, 6])
def test_a_bottle_that_is_used_beside_such_a_rune_does_not_take_it(user):
    script = six_heroes()
    for index in 20, 21:
        script.create(index, "CDOTA_Item_Rune", {"m_iRuneType": 12} | at(16100, 16000))
    script.at(1).delete(20)
    script.message("ChatEvent", type="CHAT_MESSAGE_RUNE_BOTTLE", playerid_1=1, value=12)
    script.at(5).message("ChatEvent", type="CHAT_MESSAGE_RUNE_PICKUP", playerid_1=user, value=12)
    assert cells(script, Runes(), "runes", "rune", "slot", "used_s") == [("12", 1, 5)]


@pytest.mark.filterwarnings("ignore::gem_stream.ResultWarning")
@pytest.mark.parametrize("has_gap", [False, True])
def test_a_rune_whose_bottling_was_not_seen_is_not_taken_from_the_map(has_gap):
    script = six_heroes(0 if has_gap else 400)
    if has_gap:
        script.at(400).gap()
    script.create(20, "CDOTA_Item_Rune", {"m_iRuneType": 5} | at(16100, 16000))
    for time_s, rune in (410, 1), (420, 8), (430, 5):  # haste from a bottle, wisdom and bounty
        script.at(time_s)
        script.message("ChatEvent", type="CHAT_MESSAGE_RUNE_PICKUP", playerid_1=1, value=rune)
    (result,) = gs.fold(script.at(430.067).delete(20).stream(), Runes())
    found = player_cases.cells(result, "runes", "time_s", "rune", "fate", "x")
    assert found == [(420, "wisdom", "taken", None), (430, "bounty", "taken", 16100)]
    assert "bottled before the start or a gap's end" in " ".join(result.warnings)
