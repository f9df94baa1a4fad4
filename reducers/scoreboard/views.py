"""The scoreboard as text, in the report and in a tail."""

from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import (
    NULL,
    Grid,
    LivePage,
    Pictured,
    Section,
    View,
    hero,
    listing,
    number,
    numbers,
    player_name,
    side,
)

from ..view_helpers import SIDE_KEYS, Row

_KDA = "kills", "deaths", "assists"
_NUMBERS = {
    "net_worth": "Net\nworth",
    "gold_per_min": "GPM",
    "xp_per_min": "XPM",
    "hero_damage": "Hero\ndamage",
}
_HEADINGS = numbers("Lvl", "K/D/A", "LH/DN", *_NUMBERS.values())
_SHORT_HEADINGS = numbers("Lvl", "K/D/A", "LH/DN", "Worth", "GPM", "XPM", "Dmg")  # for a phone
_NAMES_WIDTH = 31  # what the figures leave of a line, for a hero and its player


class ScoreboardView(View):
    place = 10
    needs = ("scoreboard",)
    is_quiet = True
    names_players = True

    def text(self) -> Iterator[Section]:
        """The sides share one grid, so that their columns line up."""
        heroes_width = max((len(hero(player.hero)) for player in self.match.players), default=0)
        names = {
            p.slot: player_name(p.name, _NAMES_WIDTH - heroes_width) for p in self.match.players
        }
        rows: list[list[str]] = []
        for title, players in self._sides():
            rows.append([title.upper(), *[""] * len(_HEADINGS), ""])
            rows += ([hero(row["hero"]), names[row["slot"]], *_figures(row)] for row in players)
        yield Section("Scoreboard", Grid(["", "Player", *_HEADINGS], rows, gap=1))
        if holders := [row for row in self.rows("scoreboard") if row["items"]]:
            items = ((hero(r["hero"]), [*map(gs.display_name, _held(r))]) for r in holders)
            lines = (listing(own, name.ljust(heroes_width + 2)) for name, own in items)
            yield Section("Items", *lines)

    def report(self) -> Iterator[Section]:
        names = {player.slot: (player.name or "").strip() for player in self.match.players}
        panels = []
        for title, players in self._sides():
            rows = [[Pictured(row["hero"]), *_figures(row)] for row in players]
            notes = [Pictured(*_held(row), label=names[row["slot"]]) for row in players]
            panels.append(Section(title, Grid(["", *_SHORT_HEADINGS], rows, notes=notes)))
        yield Section("Scoreboard", panels, "Worth is net worth, and Dmg is damage to heroes.")

    def live(self) -> LivePage:
        rows = self.rows("scoreboard")
        score = self.match.details.radiant_score, self.match.details.dire_score
        return LivePage(
            below=[] if None in score else [f"Score:          Radiant {score[0]}, Dire {score[1]}"],
            words={"K/D/A": {row["slot"]: _joined(row, *_KDA) for row in rows}},
            figures={"Lvl": {row["slot"]: row["level"] for row in rows}},
        )

    def _sides(self) -> list[tuple[str, list[Row]]]:
        found = ((side(key), self.rows("scoreboard", side=key)) for key in SIDE_KEYS)
        return [(name, rows) for name, rows in found if rows]


def _figures(row: Row) -> list[str]:
    counts = _joined(row, *_KDA), _joined(row, "last_hits", "denies")
    return [number(row["level"]), *counts, *(number(row[name]) for name in _NUMBERS)]


def _joined(row: Row, *names: str) -> str:
    return "/".join(NULL if row[name] is None else str(row[name]) for name in names)


def _held(row: Row) -> list[str]:
    return [*(row["items"] or ()), *(row["neutral_items"] or ())[:1]]
