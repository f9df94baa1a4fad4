"""Kills and buybacks, and what each hero's deaths cost."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gem_stream.views import (
    Grid,
    Mark,
    Moment,
    Pictured,
    Section,
    View,
    clock,
    hero,
    number,
    numbers,
    side,
    unit,
)

from ..view_helpers import ENEMY, SIDE_KEYS, Row, last_s, moment_of

_COSTS: list[Any] = ["Hero", *numbers("Deaths", "Gold\nlost", "Time\ndead"), "Most often to"]
_MARKED_S = 60  # how long the viewer's map shows where a hero died
_COUNTED_S = 1  # the game has counted a kill this long after it


class KillsView(View):
    place = 26
    needs = ("kills",)

    def text(self) -> Iterator[Section]:
        costs = [[side(key), *row] for key in SIDE_KEYS for row in self._costs(key)]
        yield Section("Deaths", Grid(["Side", *_COSTS], costs) if costs else "No hero died.")

    def report(self) -> Iterator[Section]:
        from .charts import death_map

        if self.rows("kills"):
            panels = [
                Section("", death_map(self, side=key), Grid(_COSTS, self._costs(key)))
                for key in SIDE_KEYS
            ]
            yield Section("Deaths", panels)

    def moments(self) -> Iterator[Moment]:
        """A death is the other side's kill, whoever struck last, as it is in the score."""
        kills = self.rows("kills")
        is_first_blood_told = any(row["is_first_blood"] for row in kills)
        for row in kills:
            if not is_first_blood_told and self._may_become_first_blood(row):
                break
            moment = moment_of(
                row,
                "kill",
                _story(row),
                side=ENEMY.get(row["victim_side"]),
                slot=row["killer_slot"],
                others=tuple(
                    s for s in (row["victim_slot"], *(row["assists"] or ())) if s is not None
                ),
                group="kill",
                key=row["victim_slot"],
            )
            if row["is_first_blood"]:
                text = f"First blood: {moment.text}"
                moment = moment._replace(kind="first_blood", text=text, weight="major")
            yield moment
        for row in self.rows("buybacks"):
            text = f"{hero(row['hero'])} buys back"
            text += f" for {row['cost']:,} gold" if row["cost"] else ""
            yield moment_of(row, "buyback", text, weight="major", key=row["slot"])

    def scene(self) -> Iterator[Mark]:
        for row in self.rows("kills"):
            if (time_s := row["time_s"]) is not None:
                where = row["victim_side"], row["x"], row["y"]
                yield Mark(
                    "death", _story(row), *where, time_s, time_s + _MARKED_S, row["victim_slot"]
                )

    def is_waiting(self) -> bool:
        kills = self.rows("kills")
        is_told = any(row["is_first_blood"] for row in kills)
        return not is_told and any(map(self._may_become_first_blood, kills))

    def _may_become_first_blood(self, kill: Row) -> bool:
        """Whether a live match should wait, as the game can name first blood a packet late."""
        match = self.match
        if match.end or match.facts.over or match.first_s or match.gaps:
            return False
        age_s = abs((match.raw_s or 0) - (kill["timestamp"] or math.inf))
        return kill["is_first_blood"] is False and age_s < _COUNTED_S

    def _costs(self, key: str) -> list[list[Any]]:
        rows = []
        for player in (each for each in self.match.players if each.side == key):
            if deaths := self.rows("kills", victim_slot=player.slot):
                ((killer, times),) = Counter(row["killer"] for row in deaths).most_common(1)
                lost = [row["gold_lost"] for row in deaths]
                costs = number(None if None in lost else sum(lost)), clock(self._time_dead(deaths))
                worst = Pictured((killer, f"{unit(killer)} ({times})"))
                rows.append([Pictured(player.hero), len(deaths), *costs, worst])
        return rows

    def _time_dead(self, deaths: list[Row]) -> float | None:
        """A hero that is seen to die, and not to return, is dead until now."""
        spans, last = [row["dead_s"] for row in deaths], deaths[-1]
        until_s = last_s(self.match)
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
