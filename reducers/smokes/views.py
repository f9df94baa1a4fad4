"""Each smoke in a line."""

from collections.abc import Iterator
from typing import Any

from gem_stream.views import NULL, Grid, Moment, Section, View, clock, hero, number, numbers, side

from ..view_helpers import Row, moment_of

_ENDS = {True: "broke", False: "ran out", None: "ended"}


class SmokesView(View):
    place = 62
    for_tables = "smokes", "smoke_members"
    needs = ("smokes",)

    def text(self) -> Iterator[Section]:
        smokes = self.rows("smokes")
        titles: list[Any] = [*numbers("At"), "Used by", *numbers("Heroes"), "End"]
        titles += numbers("Kills\nin 60 s", "Deaths\nin 60 s")
        grid = Grid(titles, list(map(_cells, smokes)), sides=[row["side"] for row in smokes])
        yield Section("Smokes", grid if smokes else "No smoke was used.")

    def report(self) -> Iterator[Section]:
        return self.text() if self.rows("smokes") else iter(())

    def moments(self) -> Iterator[Moment]:
        for row in self.rows("smokes"):
            others = tuple(slot for slot in row["members"] if slot != row["slot"])
            text = f"{hero(row['hero'], 'Someone')} used a smoke"
            yield moment_of(row, "smoke", text, others=others, key=row["slot"])


def _cells(row: Row) -> list[object]:
    end = NULL if row["end_s"] is None else f"{_ENDS[row['is_broken']]}, {clock(row['end_s'])}"
    user = f"{hero(row['hero'])} ({side(row['side'])})"
    outcome = number(row["kills"]), number(row["deaths"])
    return [clock(row["time_s"]), user, len(row["members"]), end, *outcome]
