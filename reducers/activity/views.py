"""How busy each player was, and the pauses."""

from collections.abc import Iterator
from statistics import median
from typing import Any

from gem_stream.views import Grid, Section, View, clock, hero, listing, number, numbers, side

from ..view_helpers import Tables, timed
from .reducer import ActivityResult


class ActivityView(View[ActivityResult]):
    place = 80

    def text(self) -> Iterator[Section]:
        pauses, lines = self._pauses(), []
        if "activity" in self.tables():
            lines = ["Orders in a median minute:"]
            for title, rows in self._sides().items():
                told = [f"{name} {usual}" for name, usual, *_ in rows]
                lines += listing(told, f"{title:9}")
        if lines or pauses:
            yield Section("Activity", lines, listing(pauses or ["none"], "Pauses   "))

    def report(self) -> Iterator[Section]:
        if "activity" in self.tables():
            titles: list[Any] = ["", *numbers("Orders in a median minute", "Orders", "Pings")]
            panels = [Section(title, Grid(titles, rows)) for title, rows in self._sides().items()]
            yield Section("Activity", panels, f"Pauses: {', '.join(self._pauses()) or 'none'}.")

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in changed.get("pauses", ()):
            length_s = row["length_s"]
            what = "Paused" if length_s is None else f"Play goes on after {length_s:.0f} s"
            if row["time_s"] is not None:
                yield timed(row["time_s"], what)

    def _sides(self) -> dict[str, list[list[str]]]:
        sides: dict[str, list[list[str]]] = {}
        for player in self.match.players:
            own = self.rows("activity", slot=player.slot)
            played = [
                row["orders"] for row in own if row["minute"] is not None and row["minute"] >= 0
            ]
            usual = round(median(played)) if played else None
            totals = (number(sum(row[name] for row in own)) for name in ("orders", "pings"))
            cells = [hero(player.hero), number(usual), *totals]
            sides.setdefault(side(player.side), []).append(cells)
        return sides

    def _pauses(self) -> list[str]:
        return [
            f"at {clock(row['time_s'])}"
            + (f" for {row['length_s']:.0f} s" if row["length_s"] else "")
            for row in self.rows("pauses")
        ]
