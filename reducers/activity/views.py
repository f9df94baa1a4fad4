"""How busy each player was, and the pauses."""

from collections.abc import Iterator, Mapping
from statistics import median

import gem_stream as gs
from gem_stream.views import Grid, Section, View, clock, hero, listing, number, numbers, side

from .reducer import ActivityResult


class ActivityView(View[ActivityResult]):
    place = 80
    long_tables = "activity", "order_types"

    def text(self) -> Iterator[Section]:
        pauses = self._pauses()
        if "activity" in self.tables():
            yield Section(
                "Activity", self._by_player(), "", listing(pauses or ["none"], "Pauses: ")
            )
        elif pauses:
            yield Section("Activity", listing(pauses, "Pauses: "))

    def report(self) -> Iterator[Section]:
        if "activity" in self.tables():
            pauses = f"Pauses: {', '.join(self._pauses()) or 'none'}."
            yield Section("Activity", self._by_player(), pauses)

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        for row in changed.get("pauses", ()):
            length_s = row["length_s"]
            what = "Paused" if length_s is None else f"Play goes on after {length_s:.0f} s"
            if row["time_s"] is not None:
                yield f"{clock(row['time_s']):>6}  {what}"

    def _by_player(self) -> Grid:
        rows = []
        for player in self.match.players:
            own = self.rows("activity", slot=player.slot)
            played = [
                row["orders"] for row in own if row["minute"] is not None and row["minute"] >= 0
            ]
            usual = round(median(played)) if played else None
            totals = (number(sum(row[name] for row in own)) for name in ("orders", "pings"))
            rows.append((side(player.side), hero(player.hero), number(usual), *totals))
        return Grid(
            ["Side", "Hero", *numbers("Orders in a\nmedian minute", "Orders", "Pings")], rows
        )

    def _pauses(self) -> list[str]:
        return [
            f"at {clock(row['time_s'])}"
            + (f" for {row['length_s']:.0f} s" if row["length_s"] else "")
            for row in self.rows("pauses")
        ]
