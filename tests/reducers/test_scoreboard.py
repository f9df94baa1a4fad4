import json

import pytest
from gem_stream.reducers import Scoreboard

import gem_stream as gs
from tests.real_data import REPLAY_2015, needs_real_data
from tests.reducers import reenacted
from tests.reducers.player_cases import cells, duel, fold, peer_items, real_replay, real_scoreboard

COUNTS = "level", "kills", "deaths", "assists", "last_hits", "denies"
OTHERS = "net_worth", "gold_per_min", "xp_per_min", "hero_damage", "tower_damage", "hero_healing"


class WithoutSummary(Scoreboard):
    def on_message(self, state, summary):
        pass


@needs_real_data
def test_the_summary_and_the_entities_both_give_the_real_scoreboard():
    (from_entities,) = gs.fold(reenacted.REPLAY, WithoutSummary())
    for rows in reenacted.rows("scoreboard"), from_entities.tables()["scoreboard"]:
        gem = reenacted.gem_dota()["players"]
        for row, real, theirs in zip(rows, real_scoreboard(), gem, strict=True):
            assert [row[name] for name in COUNTS] == [real[name] for name in COUNTS]
            assert [row[name] for name in OTHERS] == [theirs[name] for name in OTHERS]
            assert row["items"] == [v for at, v in theirs["final_items"].items() if int(at) < 6]
    assert len(reenacted.rows("scoreboard", is_from_summary=True)) == 10


@needs_real_data
def test_the_real_match_of_2015():
    roster = json.loads(REPLAY_2015.with_suffix(".summary.json").read_bytes())["roster"]
    for row, real in zip(real_replay(2015).tables()["scoreboard"], roster, strict=True):
        assert [row[name] for name in COUNTS] == [real[name] for name in COUNTS]
        assert row["gold_per_min"] == real["earned_gold"] * 60 // 3028  # the match lasts 50:28.9
        assert row["items"] == list(filter(None, peer_items(2015)[row["slot"]][:6]))
        assert (row["hero_damage"], row["backpack"]) == (None, [])
    assert any("nulls for hero_damage, tower_damage:" in w for w in real_replay(2015).warnings)


@needs_real_data
def test_before_the_horn_there_are_no_rates():
    rows = real_replay(2024).tables()["scoreboard"]
    assert {(row["level"], row["kills"], row["gold_per_min"]) for row in rows} == {(1, 0, None)}


@pytest.mark.parametrize(("first_item", "items"), [(1, ["item_blink"]), (99999, ["item_99999"])])
def test_the_summary_stands_in_for_entities_that_the_source_lacks(first_item, items):
    ids = {f"item_{position}": 0 for position in range(6)} | {"item_0": first_item}
    script = (
        duel().at(60).message("MatchDetails", players=[{"player_slot": 128, "kills": 7, **ids}])
    )
    result = fold(script, "scoreboard")
    assert cells(result, "scoreboard", "slot", "kills", "deaths", "items") == [
        (0, None, None, None),
        (5, 7, None, items),
    ]
    assert any("has nulls for level, kills" in warning for warning in result.warnings)


@needs_real_data
@pytest.mark.parametrize("start_s", [0, 300])
def test_a_windows_rates_are_over_the_time_until_it_closed(start_s):
    (result,) = gs.fold(reenacted.REPLAY, gs.Window("scoreboard", start_s, "10:00"))
    rates = [row["gold_per_min"] for row in result.tables()["scoreboard"]]
    theirs = [player["gold_t"][10] / 10 for player in reenacted.opendota()["players"]]
    assert rates[4] == 359 and rates == pytest.approx(theirs, abs=2)
