"""How often each hero used its ultimate."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import gem_stream as gs
from gem_stream.views import Grid, Pictured, Section, View, clock, numbers, side

from ..view_helpers import last_s


class CooldownsView(View):
    place = 67
    is_quiet = True
    for_tables = long_tables = ("cooldowns",)

    def text(self) -> Iterator[Section]:
        if (now_s := last_s(self.match)) is None:
            return
        rows, ultimates = [], self.rows("cooldowns", is_ultimate=True)
        for player in self.match.players:
            if own := [row for row in ultimates if row["slot"] == player.slot]:
                ends = (now_s if row["end_s"] is None else row["end_s"] for row in own)
                down_s = sum(ends) - sum(row["start_s"] for row in own)
                # A row that a gap cut off goes on in the next.
                times = sum(
                    now["is_start_exact"] or before["is_end_exact"] is not False
                    for before, now in pairwise(own)
                )
                cells = gs.display_name(own[0]["name"]), 1 + times, clock(down_s)
                rows.append((side(player.side), Pictured(player.hero), *cells))
        titles: list[Any] = ["Side", "Hero", "Ultimate", *numbers("Times", "In all")]
        yield Section("Ultimates on cooldown", Grid(titles, rows), is_folded=True)

    report = text
