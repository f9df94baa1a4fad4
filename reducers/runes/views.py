"""Who got the runes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import gem_stream as gs
from gem_stream.views import Grid, Section, View, hero, listing, numbers, side

from ..view_helpers import SIDE_KEYS, Tables, new_rows, timed
from .reducer import RunesResult

_OWN_COLUMN = "bounty", "water", "wisdom"  # the others are power runes
_KINDS = "power", *_OWN_COLUMN


class RunesView(View[RunesResult]):
    place = 60

    def text(self) -> Iterator[Section]:
        if "runes" in self.tables():
            lines = []
            for key in SIDE_KEYS:
                counts = [f"{n} {kind}" for kind, n in self._counts(side=key).items() if n]
                lines += listing(counts or ["none"], f"{side(key):9}")
            yield Section("Runes", lines)

    def report(self) -> Iterator[Section]:
        if self.tables().get("runes"):
            sides: dict[str, list[Any]] = {}
            for player in self.match.players:
                cells = hero(player.hero), *self._counts(slot=player.slot).values()
                sides.setdefault(side(player.side), []).append(cells)
            titles: list[Any] = ["", *numbers(*map(str.title, _KINDS))]
            yield Section("Runes", [Section(k, Grid(titles, rows)) for k, rows in sides.items()])

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in new_rows(changed, dropped, "runes", "number"):
            if row["rune"] not in (*_OWN_COLUMN, None):
                rune = f"{gs.display_name(row['rune'])} rune {row['fate']}"
                yield timed(row["time_s"], f"{rune} by {hero(row['hero'], 'someone')}")

    def _counts(self, **whose: object) -> dict[str, int]:
        runes = (row["rune"] for row in self.rows("runes", **whose) if row["fate"] != "denied")
        kinds = Counter(rune if rune in _OWN_COLUMN else "power" for rune in runes)
        return {kind: kinds[kind] for kind in _KINDS}
