"""How much of the match the enemy saw each hero."""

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
            own = [r for r in self.rows("vision", slot=player.slot) if r["start_s"] is not None]
            ends = (now_s if row["end_s"] is None else row["end_s"] for row in own)
            seen_s = sum(ends) - sum(row["start_s"] for row in own)
            rows += [(side(player.side), Pictured(player.hero), len(own), clock(seen_s))] * bool(
                own
            )
        grid = Grid(["Side", "Hero", *numbers("Times", "In all")], rows)
        yield Section("Seen by the enemy", grid, is_folded=True)

    report = text
