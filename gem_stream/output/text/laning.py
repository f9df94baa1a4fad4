"""The laning report for a coach: a block a lane, with both sides, the gap and what happened."""

from collections.abc import Mapping
from typing import Any

from gem_stream.engine.results import Table
from gem_stream.output.text.grid import Column, grid, listing, numbers, paragraph, section
from gem_stream.output.text.words import LANE_NAMES, clock, hero, number, side, unit

Row = dict[str, Any]

FIGURES = {
    "net_worth": "Net\nworth",
    "xp": "XP",
    "last_hits": "Last\nhits",
    "denies": "Denies",
    "lane_creep_gold": "Creep\ngold",
    "hero_kill_gold": "Kill\ngold",
    "neutral_gold": "Neutral\ngold",
    "other_gold": "Other\ngold",
}
_SETTLED_SHARE = 0.8  # of the time in a lane; under this, the lane's figures need a grain of salt
_LABEL_WIDTH = 9
_LEGEND = (
    "Each hero belongs to the lane where it spent most of the opening minutes. A side's figures "
    "add up its heroes in that lane, wherever they earned them."
)


def report(tables: Mapping[str, Table]) -> list[str]:
    heroes, events = list(tables["hero_lanes"]), list(tables["lane_events"])
    if not events and not any(row["lane"] for row in heroes):
        return section("Laning", [])
    blocks = [section("Laning", paragraph(_LEGEND)), *(_lane(lane, tables) for lane in LANE_NAMES)]
    if outside := [row for row in events if row["lane"] not in LANE_NAMES]:
        blocks.append(section("Outside the lanes", _happenings(outside)))
    if laneless := [hero(row["hero"]) for row in heroes if row["lane"] not in LANE_NAMES]:
        blocks.append(listing(laneless, "In no lane: "))
    return [line for block in blocks for line in ("", *block)][1:]


def _lane(lane: str, tables: Mapping[str, Table]) -> list[str]:
    heroes, readings, events, gaps = (
        [row for row in tables[name] if row["lane"] == lane]
        for name in ("hero_lanes", "lane_table", "lane_events", "lane_gaps")
    )
    lines = []
    for team in "radiant", "dire":
        names = [_laner(row) for row in heroes if row["side"] == team]
        lines += listing(names or ["nobody"], side(team).ljust(_LABEL_WIDTH))
    for part in _readings(readings), _gaps(gaps), _happenings(events):
        lines += ["", *part] if part else []
    return section(f"{LANE_NAMES[lane].capitalize()} lane", lines)


def _laner(row: Row) -> str:
    share = row["share"]
    if share is None or share >= _SETTLED_SHARE:
        return hero(row["hero"])
    return f"{hero(row['hero'])} (here {min(share, _SETTLED_SHARE - 0.01):.0%} of the time)"


def _readings(readings: list[Row]) -> list[str]:
    rows = [
        (clock(row["reading_s"]), side(row["side"]), *(number(row[name]) for name in FIGURES))
        for row in readings
    ]
    return grid([*numbers("At"), Column("Side"), *numbers(*FIGURES.values())], rows)


def _gaps(rows: list[Row]) -> list[str]:
    gaps = [
        f"{_gap(gap)} at {clock(int(name.removeprefix('gap_')))}"
        for row in rows
        for name, gap in row.items()
        if name.removeprefix("gap_").isdecimal() and gap is not None
    ]
    return listing(gaps, "Net worth gap: ") if gaps else []


def _gap(gap: int) -> str:
    return f"{'Radiant' if gap > 0 else 'Dire'} +{abs(gap):,}" if gap else "level"


def _happenings(events: list[Row]) -> list[str]:
    return [
        line for row in events for line in paragraph(_story(row), f"{clock(row['time_s']):>5}  ")
    ]


def _story(row: Row) -> str:
    """`from_lane` is the killer's lane for a death, and otherwise the hero's own."""
    name, team, lane = hero(row["hero"]), side(row["side"]), row["lane"]
    came_from = LANE_NAMES.get(row["from_lane"]) if row["from_lane"] != lane else None
    origin = f" from {came_from}" if came_from else ""
    place = None if lane in LANE_NAMES else f"the {lane}" if lane else "an unknown place"
    match row["kind"]:
        case "death":
            deed = f"died in {place}" if place else "died"
            deed += f", killed by {unit(row['by'])}{origin}" if row["by"] else ""
        case "teleport":
            deed = f"teleported to {place}" if place else "teleported here"
            team += f", {came_from} laner" if came_from else ""
        case "visit":
            deed = f"visited{origin} until {clock(row['end_s'])}"
        case other:
            deed = other
    return f"{name} ({team}) {deed}"
