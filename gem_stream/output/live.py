"""A match in progress as text: a page that is redrawn, or lines that follow one another."""

from collections.abc import Iterator, Mapping
from typing import Any

from gem_stream.engine.results import Table
from gem_stream.events.facts import TEAM_SIZE
from gem_stream.events.match import Match
from gem_stream.live.follow import Status
from gem_stream.live.update import Update
from gem_stream.output.safe import printable
from gem_stream.output.text.grid import NULL, Column, grid, listing, numbers
from gem_stream.output.text.words import clock, hero, number, side

Row = dict[str, Any]

_STAGES = {2: "Draft", 3: "Strategy time", 4: "Pre-game", 6: "Game over"}
_LANES = {1: "bot", 2: "mid", 3: "top", 4: "jungle", 5: "jungle"}
_FIGURES = {"net_worth": "Net worth", "xp": "XP", "last_hits": "LH", "denies": "DN"}
_DRAFT = "is_pick team hero_id hero_name"
_TOTALS = f"slot {' '.join(_FIGURES)}"
_OURS = "players draft lane_grid lane_roles ledger totals lane_efficiency positions hero_lanes "
_OURS += "lane_table lane_events lane_gaps"
_NAME_LETTERS = 16
_QUIET_S = 5  # a broadcast comes every 3 s


def status_line(status: Status) -> str:
    if status.match is None:
        return printable(f"Waiting for the source: {status.trouble or 'nothing has come yet'}")
    if status.behind_s is None:
        pace = "catching up"
    elif status.behind_s:
        pace = f"about {clock(status.behind_s)} behind the source"
    elif status.silent_s >= _QUIET_S:
        pace = f"silent for {status.silent_s:.0f} s"
    else:
        pace = "live, 0 s behind the source"
    match = status.match
    parts = [_when(match), f"match {match.match_id or NULL}", pace, status.trouble]
    return printable("  |  ".join(filter(None, [*parts, "SIMULATED" * match.header.simulated])))


def page_lines(update: Update) -> list[str]:
    """With the status line, it fits 80 by 24."""
    tables = update.tables()
    blocks = [_draft(tables), _scoreboard(update.match, tables), _leads(tables), _others(tables)]
    blocks.append([printable(f"PARTIAL: {loss}") for loss in update.match.losses])
    return [line for block in blocks if block for line in ("", *block)]


class Narrator:
    """For output that is no terminal: a line for each pick, each minute and each loss."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def lines(self, update: Update) -> Iterator[str]:
        for line in self._news(update):
            if line not in self._told:
                self._told.add(line)
                yield printable(line)
        for name, table in update.changed.items():
            if name not in _OURS.split():
                yield from (printable(f"{_when(update.match):>6}  {name}: {row}") for row in table)

    def _news(self, update: Update) -> Iterator[str]:
        for row in _rows(update.changed, "draft", _DRAFT):
            deed = "picks" if row["is_pick"] else "bans"
            yield f" Draft  {side(row['team'])} {deed} {_taken(row)}"
        if "ledger" in update.changed:
            ledger = _rows(update.tables(), "ledger", "slot minute net_worth")
            for minute in sorted({row["minute"] for row in ledger}):
                lead = _lead([row for row in ledger if row["minute"] == minute])
                yield f"{clock(60 * minute):>6}  Net worth lead: {lead}"
        yield from (f"PARTIAL: {loss}" for loss in update.match.losses)


def _when(match: Match) -> str:
    if match.time_s is not None and not match.facts.over:
        return clock(match.time_s)
    return "Game over" if match.facts.over else _STAGES.get(match.facts.game_state or 0, "Loading")


def _rows(tables: Mapping[str, Table], name: str, columns: str) -> list[Row]:
    """A user's reducer may have a table of the same name, with other columns."""
    fits = name in tables and set(columns.split()) <= tables[name].columns.keys()
    return list(tables[name]) if fits else []


def _taken(row: Row) -> str:
    return hero(row["hero_name"]) if row["hero_name"] else f"hero {row['hero_id']}"


def _draft(tables: Mapping[str, Table]) -> list[str]:
    """Picks move to the scoreboard once the players have their heroes."""
    draft = _rows(tables, "draft", _DRAFT)
    has_heroes = all(row["hero"] for row in tables["players"]) and len(tables["players"])
    lines = []
    for is_pick, what in [(True, "picks"), (False, "bans")][bool(has_heroes) :]:
        for team in "Radiant", "Dire", NULL:
            taken = [_taken(r) for r in draft if (r["is_pick"], side(r["team"])) == (is_pick, team)]
            label = what.capitalize() if team == NULL else f"{team} {what}"
            lines += listing(taken, label.ljust(14)) if taken else []
    return lines


def _scoreboard(match: Match, tables: Mapping[str, Table]) -> list[str]:
    totals = {row["slot"]: row for row in _rows(tables, "totals", _TOTALS)}
    lanes = {r["slot"]: _LANES.get(r["lane"]) for r in _rows(tables, "lane_roles", "slot lane")}
    lanes |= {r["slot"]: r["lane"] for r in _rows(tables, "hero_lanes", "slot lane")}
    rows = [
        [side(player.team), hero(player.hero), (player.name or NULL)[:_NAME_LETTERS]]
        + [lanes.get(player.slot) or NULL]
        + [number(totals.get(player.slot, {}).get(name)) for name in _FIGURES]
        for player in match.players
    ]
    return grid(
        [*map(Column, ("Side", "Hero", "Player", "Lane")), *numbers(*_FIGURES.values())], rows
    )


def _leads(tables: Mapping[str, Table]) -> list[str]:
    totals = _rows(tables, "totals", _TOTALS)
    lanes = {row["slot"]: row["lane"] for row in _rows(tables, "hero_lanes", "slot lane")}
    lines = [f"Net worth lead: {_lead(totals)}"] if totals else []
    by_lane = [
        f"{lane} {_lead(laners)}"
        for lane in ("top", "mid", "bot")
        if (laners := [row for row in totals if lanes.get(row["slot"]) == lane])
    ]
    return lines + (listing(by_lane, "Among laners:   ") if by_lane else [])


def _lead(rows: list[Row]) -> str:
    if any(row["net_worth"] is None for row in rows):
        return "unknown"
    lead = sum(row["net_worth"] * (1 if row["slot"] < TEAM_SIZE else -1) for row in rows)
    return f"{'Radiant' if lead > 0 else 'Dire'} +{abs(lead):,}" if lead else "level"


def _others(tables: Mapping[str, Table]) -> list[str]:
    lines = []
    for name, table in tables.items():
        if name not in _OURS.split():
            last = dict(zip(table.columns, table.rows[-1], strict=True)) if len(table) else NULL
            lines.append(printable(f"{name}: {len(table):,} rows, the last {last}"))
    return lines
