"""Kills and buybacks as text, in the report and in a tail."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from gem_stream.views import (
    Grid,
    Line,
    Mark,
    Section,
    View,
    clock,
    hero,
    number,
    numbers,
    side,
    unit,
)

from ..objectives.story import Moment, is_told
from ..view_helpers import ENEMY, SIDE_KEYS, Row, Tables, new_rows, timed, timed_paragraph
from .reducer import KillsResult

_COSTS: list[Any] = ["Hero", *numbers("Deaths", "Gold\nlost", "Time\ndead"), "Most often to"]
_MARKED_S = 60  # how long the viewer's map shows where a hero died


class KillsView(View[KillsResult]):
    place = 26

    def text(self) -> Iterator[Section]:
        costs = [[side(key), *row] for key in SIDE_KEYS for row in self._costs(key)]
        grid = Grid(["Side", *_COSTS], costs) if costs else "No hero died."
        untold = [] if is_told(self) else kill_moments(self)
        lines = [line for at, _, what in untold for line in timed_paragraph(at, what)]
        yield Section("Deaths", lines + [""] * bool(lines), grid)

    def report(self) -> Iterator[Section]:
        from .charts import death_map

        if self.rows("kills"):
            untold = [] if is_told(self) else kill_moments(self)
            lines = [f"{clock(at)} {what}." for at, _, what in untold]
            panels = [
                Section("", death_map(self, side=key), Grid(_COSTS, self._costs(key)))
                for key in SIDE_KEYS
            ]
            yield Section("Deaths", lines, panels)

    def scene(self) -> Iterator[Line | Mark]:
        for row in self.rows("kills"):
            if (time_s := row["time_s"]) is not None:
                story, loser = _story(row), row["victim_side"]
                first = "First blood: " if row["is_first_blood"] else ""
                yield Line("kill", first + story, ENEMY.get(loser), time_s)
                yield Mark("death", story, loser, row["x"], row["y"], time_s, time_s + _MARKED_S)
        for row in self.rows("buybacks"):
            if row["time_s"] is not None:
                yield Line("buyback", f"{hero(row['hero'])} buys back", row["side"], row["time_s"])

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        # A row changes again when its hero respawns, or when its cost becomes known.
        for row in new_rows(changed, dropped, "kills", "number"):
            yield timed(row["time_s"], _story(row))
        for row in new_rows(changed, dropped, "buybacks", "slot"):
            yield timed(row["time_s"], f"{hero(row['hero'])} buys back")

    def _costs(self, key: str) -> list[list[Any]]:
        rows = []
        for player in (each for each in self.match.players if each.side == key):
            if deaths := self.rows("kills", victim_slot=player.slot):
                ((killer, times),) = Counter(row["killer"] for row in deaths).most_common(1)
                lost = [row["gold_lost"] for row in deaths]
                costs = number(None if None in lost else sum(lost)), clock(self._time_dead(deaths))
                rows.append([hero(player.hero), len(deaths), *costs, f"{unit(killer)} ({times})"])
        return rows

    def _time_dead(self, deaths: list[Row]) -> float | None:
        """A hero that is seen to die, and not to return, is dead until now or the match's end."""
        spans, last = [row["dead_s"] for row in deaths], deaths[-1]
        until_s = self.match.details.duration_s or self.match.time_s
        is_open = spans[-1] is None and last["x"] is not None and not self.match.losses
        if is_open and until_s is not None and last["time_s"] is not None:
            spans[-1] = max(until_s - last["time_s"], 0)
        return None if None in spans else sum(spans)


def kill_moments(kills: View[KillsResult]) -> Iterator[Moment]:
    """First blood and each buyback."""
    for row in kills.rows("kills", is_first_blood=True):
        yield Moment(row["time_s"], row["killer_side"], f"First blood: {_story(row)}")
    for row in kills.rows("buybacks"):
        cost = f" for {row['cost']:,} gold" if row["cost"] else ""
        yield Moment(row["time_s"], row["side"], f"{hero(row['hero'])} buys back{cost}")


def _story(row: Row) -> str:
    victim = hero(row["victim"])
    is_own_doing = row["killer"] == row["victim"] and row["killer_slot"] == row["victim_slot"]
    if row["killer"] is None or is_own_doing:
        return f"{victim} dies"
    if row["killer_slot"] is None:
        return f"{victim} dies to {unit(row['killer'])}"
    verb = "denies" if row["killer_side"] == row["victim_side"] else "kills"
    return f"{hero(row['killer'])} {verb} {victim}"
