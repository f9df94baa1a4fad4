"""Gold and experience: by minute, at the end, and against a perfect lane."""

from collections.abc import Mapping, Sequence

from gem_stream.engine.results import Table
from gem_stream.events.facts import TEAM_SIZE
from gem_stream.output.text.grid import NULL, Column, grid, numbers, section
from gem_stream.output.text.words import hero, number, side_of_slot

TOTALS = {
    "net_worth": "Net\nworth",
    "earned_gold": "Gold\nearned",
    "xp": "XP",
    "last_hits": "Last\nhits",
    "denies": "Denies",
}
_HERO_WIDTH = 6  # ten of them, the minute and the lead fill the page


def by_minute(tables: Mapping[str, Table]) -> list[str]:
    heroes = {row["slot"]: row["hero"] for row in tables["ledger"]}
    worth = {(row["minute"], row["slot"]): row["net_worth"] for row in tables["ledger"]}
    slots, rows = sorted(heroes), []
    for minute in sorted({minute for minute, _ in worth}):
        values = [worth.get((minute, slot)) for slot in slots]
        cells = [NULL if value is None else str(value) for value in values]
        rows.append([str(minute), *cells, _lead(slots, values)])
    titles = [_short_name(hero(heroes[slot])) for slot in slots]
    lines = grid(numbers("Min", *titles, "Radiant\nlead"), rows, gap=1)
    return section("Net worth by minute: Radiant's heroes, then Dire's", lines)


def _short_name(name: str) -> str:
    """One or two short lines, such as `Jugge.`, or `Shadow` over `Fiend`."""
    words = name.replace("-", "- ").split()
    del words[1:-1]
    return "\n".join(w if len(w) <= _HERO_WIDTH else f"{w[: _HERO_WIDTH - 1]}." for w in words)


def _lead(slots: Sequence[int], worths: Sequence[int | None]) -> str:
    signed = [
        w if s < TEAM_SIZE else -w for s, w in zip(slots, worths, strict=True) if w is not None
    ]
    return f"{sum(signed):+}" if len(signed) == len(slots) else NULL


def totals(tables: Mapping[str, Table]) -> list[str]:
    rows = [
        (side_of_slot(row["slot"]), hero(row["hero"]), *(number(row[name]) for name in TOTALS))
        for row in tables["totals"]
    ]
    return section(
        "Totals", grid([Column("Side"), Column("Hero"), *numbers(*TOTALS.values())], rows)
    )


def efficiency(tables: Mapping[str, Table]) -> list[str]:
    rows = [
        (side_of_slot(row["slot"]), hero(row["hero"]), _percent(row["lane_efficiency_pct"]))
        for row in tables["lane_efficiency"]
    ]
    lines = grid([Column("Side"), Column("Hero"), *numbers("Efficiency")], rows)
    return section("Lane efficiency: gold earned by 10:00, against a free lane's", lines)


def _percent(value: int | None) -> str:
    return NULL if value is None else f"{value}%"
