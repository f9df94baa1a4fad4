"""Kills and buybacks as text, in the report and in a tail."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import gem_stream as gs
from gem_stream.views import (
    Grid,
    Section,
    View,
    clock,
    hero,
    listing,
    number,
    numbers,
    paragraph,
    side,
    unit,
)

from .. import KillsResult

Row = dict[str, Any]


class KillsView(View[KillsResult]):
    place = 26

    def text(self) -> Iterator[Section]:
        first_blood = [paragraph(line) for line in self._first_blood()]
        buybacks = listing(self._buybacks(), "Buybacks: ") if self.rows("buybacks") else []
        yield Section("Deaths", *first_blood, self._costs(), buybacks)

    def report(self) -> Iterator[Section]:
        from .charts import death_map

        if self.rows("kills"):
            maps = [death_map(self, side=each) for each in ("radiant", "dire")]
            buybacks = [f"Buybacks: {', '.join(self._buybacks())}."] * bool(self.rows("buybacks"))
            yield Section("Deaths", self._first_blood(), maps, self._costs(), buybacks)

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        # A row changes again when its hero respawns, or when its cost becomes known.
        told = {row["number"] for row in dropped.get("kills", ())}
        for row in changed.get("kills", ()):
            if row["number"] not in told:
                yield f"{clock(row['time_s']):>6}  {_story(row)}"
        bought = {row["slot"] for row in dropped.get("buybacks", ())}
        for row in changed.get("buybacks", ()):
            if row["slot"] not in bought:
                yield f"{clock(row['time_s']):>6}  {hero(row['hero'])} buys back"

    def _first_blood(self) -> list[str]:
        rows = self.rows("kills", is_first_blood=True)
        return [f"First blood at {clock(row['time_s'])}: {_story(row)}." for row in rows]

    def _buybacks(self) -> list[str]:
        return [
            f"{hero(row['hero'])} at {clock(row['time_s'])}"
            + (f" ({row['cost']:,} gold)" if row["cost"] else "")
            for row in self.rows("buybacks")
        ]

    def _costs(self) -> Grid:
        rows = []
        for player in self.match.players:
            if deaths := self.rows("kills", victim_slot=player.slot):
                ((killer, times),) = Counter(row["killer"] for row in deaths).most_common(1)
                lost = [row["gold_lost"] for row in deaths]
                costs = number(None if None in lost else sum(lost)), clock(self._time_dead(deaths))
                who = side(player.team), hero(player.hero)
                rows.append([*who, len(deaths), *costs, f"{unit(killer)} ({times})"])
        titles = numbers("Deaths", "Gold\nlost", "Time\ndead")
        return Grid(["Side", "Hero", *titles, "Most often to"], rows)

    def _time_dead(self, deaths: list[Row]) -> float | None:
        """A hero that is seen to die, and not to return, is dead until now or the match's end."""
        spans, last = [row["dead_s"] for row in deaths], deaths[-1]
        until_s = self.match.details.duration_s or self.match.time_s
        is_open = spans[-1] is None and last["x"] is not None and not self.match.losses
        if is_open and until_s is not None and last["time_s"] is not None:
            spans[-1] = max(until_s - last["time_s"], 0)
        return None if None in spans else sum(spans)


def _story(row: Row) -> str:
    victim = hero(row["victim"])
    is_own_doing = row["killer"] == row["victim"] and row["killer_slot"] == row["victim_slot"]
    if row["killer"] is None or is_own_doing:
        return f"{victim} dies"
    if row["killer_slot"] is None:
        return f"{victim} dies to {unit(row['killer'])}"
    verb = "denies" if row["killer_side"] == row["victim_side"] else "kills"
    return f"{hero(row['killer'])} {verb} {victim}"
