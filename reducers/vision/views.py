"""How much of the match the enemy saw each hero."""

import math
from collections.abc import Iterator

from gem_stream.views import Grid, Pictured, Section, View, clock, numbers, side


class VisionView(View):
    place = 64
    is_quiet = True
    for_tables = long_tables = ("vision",)

    def text(self) -> Iterator[Section]:
        if (now_s := self.match.details.duration_s or self.match.time_s) is None:
            return
        rows = []
        for player in self.match.players:
            if lengths_s := self._lengths_s(player.slot, now_s):
                who = side(player.side), Pictured(player.hero)
                rows.append((*who, len(lengths_s), clock(sum(lengths_s))))
        grid = Grid(["Side", "Hero", *numbers("Times", "In all")], rows)
        yield Section("Seen by the enemy", grid, is_folded=True)

    report = text

    def _lengths_s(self, slot: int, now_s: float) -> list[float]:
        """Of the stretches whose ends are both known. One that began after the last gap lasts."""
        resumed_s = max(self.gaps_s().values(), default=-math.inf)
        return [
            (now_s if row["end_s"] is None else row["end_s"]) - row["start_s"]
            for row in self.rows("vision", slot=slot)
            if row["start_s"] is not None
            and (row["end_s"] is not None or row["start_s"] >= resumed_s)
        ]
