"""The scoreboard as text, in the report and in a tail."""

from collections.abc import Iterator
from typing import Any

import gem_stream as gs
from gem_stream.views import (
    NULL,
    Grid,
    LivePage,
    Section,
    View,
    hero,
    listing,
    number,
    numbers,
    side,
)

from .. import ScoreboardResult

Row = dict[str, Any]

_KDA = "kills", "deaths", "assists"
_NUMBERS = {
    "net_worth": "Net\nworth",
    "gold_per_min": "GPM",
    "xp_per_min": "XPM",
    "hero_damage": "Hero\ndamage",
    "tower_damage": "Tower\ndamage",
}


class ScoreboardView(View[ScoreboardResult]):
    place = 10

    def text(self) -> Iterator[Section]:
        """The sides share one grid, so that their columns line up."""
        rows: list[list[str]] = []
        for name, players in self._sides():
            rows += [[f"{name}:", *[""] * (3 + len(_NUMBERS))], *map(_cells, players)]
        yield Section("Scoreboard", Grid(_headings(""), rows, gap=1))
        holders = [row for row in self.rows("scoreboard") if row["items"]]
        width = max((len(hero(row["hero"])) for row in holders), default=0) + 2
        if holders:
            lines = (listing(_items(row), hero(row["hero"]).ljust(width)) for row in holders)
            yield Section("Items", *lines)

    def report(self) -> Iterator[Section]:
        sides = [  # a phone has no room for the last column
            Grid(_headings(name)[:-1], [_cells(row)[:-1] for row in rows])
            for name, rows in self._sides()
        ]
        holders = [row for row in self.rows("scoreboard") if row["items"]]
        items = [(hero(row["hero"]), ", ".join(_items(row))) for row in holders]
        yield Section("Scoreboard", sides, [Grid(["Hero", "Items"], items)] if items else [])

    def live(self) -> LivePage:
        rows = self.rows("scoreboard")
        return LivePage(
            words={"K/D/A": {row["slot"]: _joined(row, *_KDA) for row in rows}},
            figures={"Lvl": {row["slot"]: row["level"] for row in rows}},
        )

    def news(self, changed: object, dropped: object) -> list[str]:
        """Its figures change all the time, and `Kills` tells of each death."""
        return []

    def _sides(self) -> list[tuple[str, list[Row]]]:
        found = ((side(key), self.rows("scoreboard", side=key)) for key in ("radiant", "dire"))
        return [(name, rows) for name, rows in found if rows]


def _headings(first: str) -> list[Any]:
    return [first, *numbers("Lvl", "K/D/A", "LH/DN", *_NUMBERS.values())]


def _cells(row: Row) -> list[str]:
    counts = _joined(row, *_KDA), _joined(row, "last_hits", "denies")
    return [hero(row["hero"]), number(row["level"]), *counts, *(number(row[n]) for n in _NUMBERS)]


def _joined(row: Row, *names: str) -> str:
    return "/".join(NULL if row[name] is None else str(row[name]) for name in names)


def _items(row: Row) -> list[str]:
    return [gs.display_name(name) for name in (*row["items"], *(row["neutral_items"] or ())[:1])]
