"""Who got the runes."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Moment, Section, View, hero, listing, numbers, side

from ..view_helpers import SIDE_KEYS, moment_of, side_panels

_OWN_COLUMN = "bounty", "water", "wisdom"  # the others are power runes
_KINDS = "power", *_OWN_COLUMN


class RunesView(View):
    place = 60
    needs = ()

    def text(self) -> list[Section] | None:
        if "runes" not in self.tables():
            return None
        lines = []
        for key in SIDE_KEYS:
            counts = [f"{n} {kind}" for kind, n in self._counts(side=key).items() if n]
            lines += listing(counts or ["none"], f"{side(key):9}")
        return [Section("Runes", lines)]

    def report(self) -> Iterator[Section]:
        if self.rows("runes"):
            titles = numbers(*map(str.title, _KINDS))
            panels = side_panels(self.match, titles, lambda at: self._counts(slot=at).values())
            yield Section("Runes", panels, is_folded=True)

    def moments(self) -> Iterator[Moment]:
        for row in self.rows("runes"):
            if row["rune"] not in (*_OWN_COLUMN, None):
                rune = f"{gs.display_name(row['rune'])} rune {row['fate']}"
                yield moment_of(row, "rune", f"{rune} by {hero(row['hero'], 'someone')}")

    def _counts(self, **whose: object) -> dict[str, int]:
        runes = (row["rune"] for row in self.rows("runes", **whose) if row["fate"] != "denied")
        kinds = Counter(rune if rune in _OWN_COLUMN else "power" for rune in runes)
        return {kind: kinds[kind] for kind in _KINDS}
