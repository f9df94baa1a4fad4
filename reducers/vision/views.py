"""How much of the match the enemy saw each hero."""

from collections.abc import Iterator

from gem_stream.views import Grid, Section, View, clock, hero, numbers, side

from ..view_helpers import Tables
from .reducer import VisionResult


class VisionView(View[VisionResult]):
    place = 64
    for_tables = long_tables = ("vision",)

    def text(self) -> Iterator[Section]:
        if (now_s := self.match.time_s) is None:
            return
        spans, rows = self.rows("vision"), []
        for player in self.match.players:
            own = [
                row for row in spans if row["slot"] == player.slot and row["start_s"] is not None
            ]
            ends = (now_s if row["end_s"] is None else row["end_s"] for row in own)
            seen_s = sum(ends) - sum(row["start_s"] for row in own)
            rows += [(side(player.side), hero(player.hero), len(own), clock(seen_s))] * bool(own)
        yield Section(
            "Seen by the enemy", Grid(["Side", "Hero", *numbers("Times", "In all")], rows)
        )

    report = text

    def news(self, changed: Tables, dropped: Tables) -> list[str]:
        return []
