"""Each smoke in a line."""

from collections.abc import Iterator
from typing import Any

from gem_stream.views import NULL, Grid, Section, View, clock, hero, numbers, side

from ..view_helpers import Tables, new_rows, timed
from .reducer import SmokesResult

_ENDS = {True: "broke", False: "ran out", None: "ended"}


class SmokesView(View[SmokesResult]):
    place = 62
    for_tables = "smokes", "smoke_members"

    def text(self) -> Iterator[Section]:
        rows = [
            (
                clock(row["time_s"]),
                f"{hero(row['hero'])} ({side(row['side'])})",
                len(row["members"]),
                NULL
                if row["end_s"] is None
                else f"{_ENDS[row['is_broken']]}, {clock(row['end_s'])}",
                "no" if row["fight"] is None else "yes",
            )
            for row in self.rows("smokes")
        ]
        titles: list[Any] = [*numbers("At"), "Used by", *numbers("Heroes"), "End", "Kill in 60 s"]
        grid = Grid(titles, rows, sides=[row["side"] for row in self.rows("smokes")])
        yield Section("Smokes", grid if rows else "No smoke was used.")

    def report(self) -> Iterator[Section]:
        return self.text() if self.rows("smokes") else iter(())

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in new_rows(changed, dropped, "smokes", "smoke"):
            yield timed(row["time_s"], f"{hero(row['hero'], 'Someone')} used a smoke")
