"""What a reader of a simulated match should find, worked out from its script alone.

The rules are stated here a second time on purpose: this must not lean on the code that it checks.
"""

from typing import Any

from gem_stream.heroes import hero_name
from gem_stream.simulator.script.contents import (
    DIRE,
    SPAWN,
    STARTING_GOLD,
    STEPS_PER_SECOND,
    Script,
    at,
)
from gem_stream.simulator.script.economy import COLUMNS
from gem_stream.simulator.truth_lanes import Row, lane_tables, lanes_of_cells, side_of

Truth = dict[str, Any]
_PERFECT_LANE_GOLD = 4948


def truth_of(script: Script) -> Truth:
    """`tables` has a list of rows for each table of the built-in reducers."""
    ledger, totals = _ledger(script)
    tables = {
        "players": _players(script),
        "draft": _draft(script),
        "positions": _positions(script),
        "ledger": ledger,
        "totals": totals,
        "lane_efficiency": [_efficiency(row) for row in ledger if row["minute"] == 10],
        **lane_tables(script, ledger),
    }
    match = {
        "match_id": script.match_id,
        "seed": script.seed,
        "minutes": script.minutes,
        "duration_s": script.end / STEPS_PER_SECOND,
        "winner": script.winner,
        "coach_row": script.coach_row,
        "pause": {"time_s": script.pause.step / STEPS_PER_SECOND, "seconds": script.pause.seconds},
    }
    lane_pos = [lanes_of_cells(script, hero) for hero in script.heroes]
    return {"simulated": True, "match": match, "tables": tables, "lane_pos": lane_pos} | _log(
        script
    )


def _players(script: Script) -> list[Row]:
    return [
        {"slot": h.slot, "team": h.team, "side": side_of(h), "hero_id": h.hero_id, "hero": h.name}
        | {"name": f"Player {h.slot}"}
        for h in script.heroes
    ]


def _draft(script: Script) -> list[Row]:
    rows: list[Row] = []
    for order, (step, is_pick, team, hero_id) in enumerate(script.draft):
        earlier = sum((row["is_pick"], row["team"]) == (is_pick, team) for row in rows)
        slot_index = earlier + (0 if team != DIRE else 5 if is_pick else 7)
        rows.append(
            {"order": order, "tick": 2 * step, "slot_index": slot_index, "is_pick": is_pick}
            | {"team": team, "hero_id": hero_id, "hero_name": hero_name(hero_id)}
        )
    return rows


def _positions(script: Script) -> list[Row]:
    seconds = range(SPAWN // STEPS_PER_SECOND, script.end // STEPS_PER_SECOND + 2)
    return [
        {"slot": hero.slot, "time_s": second, "x": x, "y": y}
        for second in seconds
        if SPAWN <= script.sample_step(second) <= script.end
        for hero in script.heroes
        for x, y in [hero.position(script.sample_step(second))]
    ]


def _ledger(script: Script) -> tuple[list[Row], list[Row]]:
    """A row a player at each minute, and at the end."""
    totals = [dict.fromkeys(COLUMNS, 0) | {"net_worth": STARTING_GOLD} for _ in script.heroes]
    waiting = script.entries[::-1]

    def read(last_step: int, **when: Any) -> list[Row]:
        while waiting and waiting[-1].step <= last_step:
            entry = waiting.pop()
            for column, change in entry.changes.items():
                totals[entry.slot][column] += change
        return [{"slot": h.slot, "hero": h.name, **when, **totals[h.slot]} for h in script.heroes]

    ledger = []
    for minute in range(script.end // at(60) + 1):
        ledger += read(script.sample_step(60 * minute), minute=minute)
    return ledger, read(script.end)


def _efficiency(row: Row) -> Row:
    percent = row["earned_gold"] * 100 // _PERFECT_LANE_GOLD
    return {"slot": row["slot"], "hero": row["hero"], "lane_efficiency_pct": percent}


def _log(script: Script) -> Truth:
    """Also what the tables leave out: reincarnations, cancelled teleports and illusions."""
    names = [hero.name for hero in script.heroes]
    return {
        "deaths": [
            {"time_s": downtime.step / STEPS_PER_SECOND, "hero": names[victim], "by": names[killer]}
            | {"reincarnates": downtime.reincarnates, "by_summon": by_summon}
            for victim, killer, downtime, by_summon in script.deaths
        ],
        "teleports": [
            {"time_s": step / STEPS_PER_SECOND, "hero": hero.name, "is_cancelled": is_cancelled}
            for hero in script.heroes
            for step, is_cancelled in hero.teleports
        ],
        "illusions": [
            {"time_s": born / STEPS_PER_SECOND, "hero": names[slot]}
            for slot, born, _ in script.illusions
        ],
    }
