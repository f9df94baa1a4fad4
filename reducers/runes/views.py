"""Who got the runes."""

from collections import Counter
from collections.abc import Iterator, Mapping

import gem_stream as gs
from gem_stream.views import Grid, Section, View, clock, hero, numbers, side

from .reducer import RunesResult

_OWN_COLUMN = "bounty", "water", "wisdom"  # the others are power runes


class RunesView(View[RunesResult]):
    place = 60
    long_tables = "runes", "rune_spawns"

    def text(self) -> Iterator[Section]:
        if "runes" not in self.tables():
            return
        rows = []
        for player in self.match.players:
            own = [row for row in self.rows("runes", slot=player.slot) if row["fate"] != "denied"]
            kinds = Counter(row["rune"] if row["rune"] in _OWN_COLUMN else "power" for row in own)
            counts = (kinds[kind] for kind in ("power", *_OWN_COLUMN))
            rows += [(side(player.side), hero(player.hero), *counts)] if own else []
        grid = Grid(["Side", "Hero", *numbers("Power", *map(str.title, _OWN_COLUMN))], rows)
        yield Section("Runes", grid if rows else "No rune was taken.")

    def report(self) -> Iterator[Section]:
        return self.text() if self.tables().get("runes") else iter(())

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        known = {row["number"] for row in dropped.get("runes", ())}
        for row in changed.get("runes", ()):
            if row["number"] not in known and row["rune"] not in (*_OWN_COLUMN, None):
                rune = f"{gs.display_name(row['rune'])} rune {row['fate']}"
                yield f"{clock(row['time_s']):>6}  {rune} by {hero(row['hero'], 'someone')}"
