"""The real replays, against the values that two other parsers read from them."""

import json
import math
from functools import cache

import pytest
from gem_stream.reducers import Draft, Lanes, Ledger, Positions

import gem_stream as gs
from tests.real_data import REPLAY_2015, REPLAY_2024, needs_real_data
from tests.reducers.helpers import rows

pytestmark = needs_real_data
FIGURES = [
    "slot", "hero", "net_worth", "earned_gold", "xp", "last_hits", "denies", "hero_kill_gold",
    "creep_kill_gold", "income_gold", "shared_gold",
]  # fmt: skip


def summary(replay):
    return json.loads(replay.with_suffix(".summary.json").read_bytes())


@cache
def snapshots():
    lines = REPLAY_2015.with_suffix(".minutes.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def figures(row):
    slot = row.get("player", row["slot"])  # the expected files count slots within a team
    return {name: row[name] for name in FIGURES} | {"slot": slot}


@pytest.mark.parametrize(("replay", "bans"), [(REPLAY_2024, 16), (REPLAY_2015, 0)])
def test_players_picks_and_bans(replay, bans):
    (draft,), expected = gs.fold(replay, Draft()), summary(replay)
    assert [p.hero for p in draft.match.players] == [p["hero"] for p in expected["roster"]]
    assert (len(draft.picks), len(draft.bans)) == (10, bans)
    for kind in ("picks", "bans"):
        found = [(e.tick, e.hero_id, e.hero_name) for e in getattr(draft, kind)]
        assert found == [(e["tick"], e["hero_id"], e["hero"]) for e in expected["draft"][kind]]
    assert [event.team for event in draft.events] == [0] * bans + [2] * 5 + [3] * 5
    assert [player.row for player in draft.match.players] == list(range(10))


@pytest.mark.parametrize("replay", [REPLAY_2024, REPLAY_2015])
def test_totals(replay):
    (ledger,) = gs.fold(replay, Ledger())
    assert [*map(figures, rows(ledger, "totals"))] == [*map(figures, summary(replay)["roster"])]


def test_2015_ledger_has_the_first_snapshot_that_reaches_each_minute():
    (ledger,) = gs.fold(REPLAY_2015, Ledger())
    horn = math.floor(summary(REPLAY_2015)["rules"]["m_flGameStartTime"] + 0.5)
    expected = []
    for minute in range(51):
        reached = [s for s in snapshots() if s["game_time"] + 0.5 >= horn + 60 * minute]
        expected += [(minute, figures(row), row["clock"]) for row in reached[:10]]
    found = rows(ledger, "ledger")
    assert [(row["minute"], figures(row), row["time_s"]) for row in found] == expected
    assert {row[name] for row in found for name in ("neutral_kill_gold", "roshan_gold")} == {None}
    assert "43 s late" in ledger.warnings[0]
    assert "neutral_kill_gold" in ledger.warnings[1]


def test_2015_positions_are_the_real_heroes_and_nothing_between_snapshots():
    positions, lanes = gs.fold(REPLAY_2015, Positions(), Lanes())
    playing = [row for row in snapshots() if row["state"] == 5 and not row["paused"]]
    for row in playing:
        assert positions.at(row["player"], row["clock"]) == pytest.approx((row["x"], row["y"]))
    assert positions.at(0, 60) is None
    assert "591 of 601 seconds" in lanes.warnings[0]


def test_2024_has_no_game_time_to_guess_from():
    positions, lanes, ledger = gs.fold(REPLAY_2024, Positions(), Lanes(), Ledger())
    assert {row["time_s"] for row in rows(positions, "positions")} == {None}
    assert {(role.zone_role, role.lane) for role in lanes.roles} == {(None, None)}
    assert ledger.rows == ()
    for result in positions, lanes, ledger:
        assert "before the horn" in result.warnings[0]
