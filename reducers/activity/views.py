"""How busy each player was, and the pauses."""

from collections.abc import Iterator
from statistics import median

from gem_stream.views import Moment, Section, View, clock, hero, listing, number, numbers, side

from ..view_helpers import SIDE_KEYS, moment_of, side_panels


class ActivityView(View):
    place = 80

    def text(self) -> Iterator[Section]:
        lines = []
        if "activity" in self.tables():
            lines = ["Orders in a median minute:"]
            for key in SIDE_KEYS:
                own = (player for player in self.match.players if player.side == key)
                told = [f"{hero(each.hero)} {self._figures(each.slot)[0]}" for each in own]
                lines += listing(told, f"{side(key):9}") if told else []
        if lines or self.rows("pauses"):
            yield Section("Activity", lines, listing(self._pauses(), "Pauses   "))

    def report(self) -> Iterator[Section]:
        if "activity" in self.tables():
            titles = numbers("Orders in a median minute", "Orders", "Pings")
            panels = side_panels(self.match, titles, self._figures)
            pauses = f"Pauses: {', '.join(self._pauses())}."
            yield Section("Activity", panels, pauses, is_folded=True)

    def moments(self) -> Iterator[Moment]:
        for row in self.rows("pauses"):
            if row["time_s"] is not None:
                yield moment_of(row, "pause", "Paused", weight="minor")
                if (length_s := row["length_s"]) is not None:
                    text = f"Play goes on after {length_s:.0f} s"
                    yield moment_of(row, "unpause", text, weight="minor")

    def _figures(self, slot: int) -> list[str]:
        own = self.rows("activity", slot=slot)
        played = [row["orders"] for row in own if row["minute"] is not None and row["minute"] >= 0]
        totals = (sum(row[name] for row in own) for name in ("orders", "pings"))
        return [number(round(median(played)) if played else None), *map(number, totals)]

    def _pauses(self) -> list[str]:
        return [
            f"at {clock(row['time_s'])}"
            + (f" for {row['length_s']:.0f} s" if row["length_s"] else "")
            for row in self.rows("pauses")
        ] or ["none" if "pauses" in self.tables() else "unknown"]
