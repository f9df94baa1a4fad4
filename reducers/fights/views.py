"""The larger fights: where, who won, and each player's part."""

from collections.abc import Iterator
from typing import Any

from gem_stream.views import (
    Grid,
    Section,
    Span,
    View,
    clock,
    hero,
    number,
    numbers,
    paragraph,
    side,
)

from .. import area_at
from ..objectives.story import Moment, is_told
from ..view_helpers import SIDE_KEYS, Row, Tables, leader, timed
from .reducer import FightsResult

LARGE = 3  # deaths
_PARTS = {"damage": "Dealt", "damage_taken": "Taken", "healing": "Healed", "gold": "Gold"}
_WHERE = {
    "top": " in the top lane",
    "mid": " in mid",
    "bot": " in the bottom lane",
    "jungle": " in the jungle",
    "base": " in a base",
}


class FightsView(View[FightsResult]):
    place = 27
    for_tables = "fights", "fight_players", "teamfights", "teamfight_players"

    def text(self) -> Iterator[Section]:
        """Where the objectives tell the match's story, the fights are in it."""
        if is_told(self):
            return
        rows = [
            (
                clock(row["first_death_s"]),
                _place(row),
                _outcome(row),
                _gain(row, "gold"),
                _gain(row, "xp"),
                self._most_damage(row),
            )
            for row in _large(self)
        ]
        grid = Grid([*numbers("At"), "Where", "Kills", "Gold", "XP", "Most damage"], rows, gap=1)
        yield Section("Fights", paragraph(self._summary()), ["", grid] if rows else [])

    def report(self) -> Iterator[Section]:
        from .charts import fight_map

        if self.rows("fights"):
            panels = [self._account(row) for row in _large(self)]
            yield Section("Fights", self._summary(), fight_map(self), panels)

    def scene(self) -> Iterator[Span]:
        """A fight is marked once it is over, or the match is."""
        for row in self.rows("fights"):
            end_s = self.match.details.duration_s if row["end_s"] is None else row["end_s"]
            if deaths(row) >= LARGE and end_s is not None:
                text = f"Fight at {clock(row['first_death_s'])} ({_place(row)}): {_outcome(row)}"
                yield Span("fight", text, winner_of(row), row["start_s"], end_s)

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in changed.get("fights", ()):
            if row["end_s"] is not None and deaths(row) > 1:
                yield timed(row["end_s"], f"Fight over ({_place(row)}): {_outcome(row)}")

    def _summary(self) -> str:
        winners = [winner_of(row) for row in self.rows("fights")]
        if not winners:
            return "No hero died."
        radiant, dire = map(winners.count, SIDE_KEYS)
        return (
            f"Counting lone kills, Radiant won {radiant} of {len(winners)} and Dire {dire}. "
            f"Fights with {LARGE} or more deaths: {len(_large(self))}."
        )

    def _most_damage(self, fight: Row) -> str:
        best = max(self.rows("fight_players", fight=fight["fight"]), key=lambda row: row["damage"])
        return hero(best["hero"] if best["damage"] else None)

    def _account(self, fight: Row) -> Section:
        title = f"Fight {fight['fight']}, {clock(fight['first_death_s'])}, {_place(fight)}: "
        rows = [
            row
            for row in self.rows("fight_players", fight=fight["fight"])
            if any(row[name] for name in ("kills", "deaths", "damage", "damage_taken", "healing"))
        ]
        shown = [name for name in _PARTS if name != "healing" or any(row[name] for row in rows)]
        cells = [
            (_name(row), f"{row['kills']}/{row['deaths']}", *(number(row[n]) for n in shown))
            for row in rows
        ]
        titles: list[Any] = ["Hero", *numbers("K/D", *(_PARTS[name] for name in shown))]
        buyers = ", ".join(hero(row["hero"]) for row in rows if row["buybacks"])
        return Section(
            title + _outcome(fight),
            f"Gold: {_gain(fight, 'gold')}. XP: {_gain(fight, 'xp')}.",
            Grid(titles, cells, sides=[row["side"] for row in rows]),
            buyers and f"Bought back: {buyers}.",
        )


def fight_moments(fights: View[FightsResult]) -> Iterator[Moment]:
    """Each larger fight in a sentence."""
    for row in _large(fights):
        winner, score = winner_of(row), _score(row)
        what = f"{side(winner)} wins a fight {score}" if winner else f"A fight ends {score}"
        told = f"{what}{_WHERE.get(_place(row), '')} (gold: {_gain(row, 'gold')})"
        yield Moment(row["first_death_s"], winner, told)


def _large(fights: View[FightsResult]) -> list[Row]:
    return [row for row in fights.tables().get("fights", ()) if deaths(row) >= LARGE]


def deaths(fight: Row) -> int:
    return int(fight["radiant_kills"] + fight["dire_kills"])


def _name(row: Row) -> str:
    return f"{hero(row['hero'])} ({row['side'][0].upper()})"


def _place(fight: Row) -> str:
    return area_at(fight["x"], fight["y"]) or "unknown"


def winner_of(fight: Row) -> str | None:
    """The side with more kills."""
    radiant, dire = fight["radiant_kills"], fight["dire_kills"]
    return None if radiant == dire else "radiant" if radiant > dire else "dire"


def _score(fight: Row) -> str:
    fewer, more = sorted((fight["radiant_kills"], fight["dire_kills"]))
    return f"{more}-{fewer}"


def _outcome(fight: Row) -> str:
    winner = winner_of(fight)
    return f"{side(winner) if winner else 'even'} {_score(fight)}"


def _gain(fight: Row, name: str) -> str:
    return leader(fight[f"radiant_{name}"] - fight[f"dire_{name}"])
