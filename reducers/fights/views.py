"""The larger fights: where, who won, and each player's part."""

from collections.abc import Iterator, Mapping
from typing import Any

import gem_stream as gs
from gem_stream.views import Grid, Section, Span, View, clock, hero, number, numbers, paragraph

from .. import area_at
from ..objectives.story import Moment, is_told
from .reducer import FightsResult

Row = dict[str, Any]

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
                winner = _outcome(row).split()[0].lower()
                text = f"Fight at {clock(row['first_death_s'])} ({_place(row)}): {_outcome(row)}"
                yield Span(
                    "fight", text, None if winner == "even" else winner, row["start_s"], end_s
                )

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        for row in changed.get("fights", ()):
            if row["end_s"] is not None and deaths(row) > 1:
                yield f"{clock(row['end_s']):>6}  Fight over ({_place(row)}): {_outcome(row)}"

    def _summary(self) -> str:
        margins = [row["radiant_kills"] - row["dire_kills"] for row in self.rows("fights")]
        if not margins:
            return "No hero died."
        radiant, dire = sum(each > 0 for each in margins), sum(each < 0 for each in margins)
        return (
            f"Counting lone kills, Radiant won {radiant} of {len(margins)} and Dire {dire}. "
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
        winner, score = _outcome(row).split()
        what = f"A fight ends {score}" if winner == "even" else f"{winner} wins a fight {score}"
        told = f"{what}{_WHERE.get(_place(row), '')} (gold: {_gain(row, 'gold')})"
        yield Moment(row["first_death_s"], None if winner == "even" else winner.lower(), told)


def _large(fights: View[FightsResult]) -> list[Row]:
    return [row for row in fights.tables().get("fights", ()) if deaths(row) >= LARGE]


def deaths(fight: Row) -> int:
    return int(fight["radiant_kills"] + fight["dire_kills"])


def _name(row: Row) -> str:
    return f"{hero(row['hero'])} ({row['side'][0].upper()})"


def _place(fight: Row) -> str:
    return area_at(fight["x"], fight["y"]) or "unknown"


def _outcome(fight: Row) -> str:
    radiant, dire = fight["radiant_kills"], fight["dire_kills"]
    winner = "even" if radiant == dire else "Radiant" if radiant > dire else "Dire"
    return f"{winner} {max(radiant, dire)}-{min(radiant, dire)}"


def _gain(fight: Row, name: str) -> str:
    lead = fight[f"radiant_{name}"] - fight[f"dire_{name}"]
    return f"{'Radiant' if lead > 0 else 'Dire'} +{abs(lead):,}" if lead else "level"
