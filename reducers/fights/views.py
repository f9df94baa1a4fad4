"""The larger fights: where, who won, and each player's part."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import gem_stream as gs
from gem_stream.views import (
    Grid,
    Moment,
    Pictured,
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

from ..view_helpers import SIDE_KEYS, Row, last_s, leader, moment_of

LARGE = 3  # deaths
_PARTS = {"damage": "Dealt", "damage_taken": "Taken", "healing": "Healed", "gold": "Gold"}
_WHERE = {"top": "the top lane", "bot": "the bottom lane", "jungle": "the jungle", "base": "a base"}


class FightsView(View):
    place = 27
    for_tables = "fights", "fight_players", "teamfights", "teamfight_players"
    needs = "fights", "fight_players"

    def text(self) -> Iterator[Section]:
        rows = list(map(self._cells, self._large()))
        grid = Grid([*numbers("At"), "Where", "Kills", "Gold", "XP", "Most damage"], rows, gap=1)
        yield Section("Fights", paragraph(self._summary()), ["", grid] if rows else [])

    def report(self) -> Iterator[Section]:
        from .charts import fight_map

        if self._fights():
            panels = [self._account(row) for row in self._large()]
            parts = Section("Each player's part in the larger fights", panels, is_folded=True)
            rows = [[row["fight"], *self._cells(row)[:-2]] for row in self._large()]
            sides = [winner_of(row) for row in self._large()]
            grid = Grid([*numbers("No.", "At"), "Where", "Kills", "Gold"], rows, sides=sides)
            overview = [fight_map(self), Section("", grid)]
            yield Section("Fights", self._summary(), overview, [parts] if panels else [])

    def moments(self) -> Iterator[Moment]:
        """Each fight with more than one death, once it is over."""
        fighters = defaultdict(list)
        for row in filter(_took_part, self.rows("fight_players")):
            fighters[row["fight"]].append(row["slot"])
        for row, end_s in self._ended():
            if deaths(row) > 1:
                yield moment_of(
                    row,
                    "fight",
                    _story(row, self._area(row)),
                    time_s=row["first_death_s"],
                    end_s=end_s,
                    side=winner_of(row),
                    others=tuple(fighters[row["fight"]]),
                    weight="major" if deaths(row) >= LARGE else "minor",
                )

    def scene(self) -> Iterator[Span]:
        for row, end_s in self._ended():
            if deaths(row) >= LARGE:
                text = f"{clock(row['first_death_s'])} {_story(row, self._area(row))}"
                yield Span("fight", text, winner_of(row), row["start_s"], end_s)

    def _ended(self) -> Iterator[tuple[Row, float]]:
        """Each fight that is over, and its end. The end of the match or the source ends any."""
        is_over = self.match.facts.over or self.match.end
        for row in self._fights():
            end_s = last_s(self.match) if row["end_s"] is None and is_over else row["end_s"]
            if end_s is not None and row["first_death_s"] is not None:
                yield row, end_s

    def _fights(self) -> list[Row]:
        return contested(self.rows("fights"), self.rows("fight_players"))

    def _large(self) -> list[Row]:
        return [row for row in self._fights() if deaths(row) >= LARGE]

    def _summary(self) -> str:
        winners = [winner_of(row) for row in self._fights()]
        if not winners:
            return "No hero killed an enemy." if self.rows("fights") else "No hero died."
        radiant, dire = map(winners.count, SIDE_KEYS)
        return (
            f"Counting lone kills, Radiant won {radiant} of {len(winners)} and Dire {dire}. "
            f"Fights with {LARGE} or more deaths: {len(self._large())}."
        )

    def _cells(self, fight: Row) -> list[str]:
        best = max(self.rows("fight_players", fight=fight["fight"]), key=lambda row: row["damage"])
        what = clock(fight["first_death_s"]), self._area(fight) or "unknown", _outcome(fight)
        gains = _gain(fight, "gold"), _gain(fight, "xp")
        return [*what, *gains, hero(best["hero"] if best["damage"] else None)]

    def _area(self, fight: Row) -> str | None:
        return gs.Map.of(self).area_at(fight["x"], fight["y"])

    def _account(self, fight: Row) -> Section:
        where = self._area(fight) or "unknown"
        title = f"Fight {fight['fight']}, {clock(fight['first_death_s'])}, {where}: "
        rows = list(filter(_took_part, self.rows("fight_players", fight=fight["fight"])))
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


def _story(fight: Row, area: str | None) -> str:
    winner, score = winner_of(fight), _score(fight)
    what = f"{side(winner)} wins a fight {score}" if winner else f"A fight ends {score}"
    if area:
        what += f" in {_WHERE.get(area, area)}"
    return f"{what} (gold: {_gain(fight, 'gold')})"


def contested(fights: list[Row], players: list[Row]) -> list[Row]:
    """The fights in which a player killed an enemy. Nobody wins a suicide, or a death to creeps."""
    with_kills = {row["fight"] for row in players if row["kills"]}
    return [row for row in fights if row["fight"] in with_kills]


def _took_part(player: Row) -> bool:
    return any(player[name] for name in ("kills", "deaths", "damage", "damage_taken", "healing"))


def deaths(fight: Row) -> int:
    return int(fight["radiant_kills"] + fight["dire_kills"])


def _name(row: Row) -> str:
    return Pictured((row["hero"], f"{hero(row['hero'])} ({row['side'][0].upper()})"))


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
