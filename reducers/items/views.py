"""Item timings as text, in the report and in a tail."""

from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import NULL, Moment, Pictured, Section, View, clock, hero, listing, paragraph

from ..view_helpers import MAJOR_PRICE, Row, major_items, moment_of, side_panels

_TITLE = "Item timings"


class ItemsView(View):
    place = 23
    needs = ("purchases",)

    def text(self) -> Iterator[Section]:
        timings = [(hero(p.hero), t) for p in self.match.players if (t := self._timings(p.slot))]
        width = max((len(name) for name, _ in timings), default=0) + 2
        lines = [listing([*items.values()], name.ljust(width)) for name, items in timings]
        none = f"No finished item of {MAJOR_PRICE:,} gold or more was bought."
        yield Section(_TITLE, *lines, paragraph(self._unpriced()) if lines else none)

    def report(self) -> Iterator[Section]:
        def cells(slot: int) -> list[str]:
            return [Pictured(*self._timings(slot).items()) or NULL]

        if any(self._timings(player.slot) for player in self.match.players):
            note = f"When each finished item of {MAJOR_PRICE:,} gold or more was first bought."
            yield Section(
                _TITLE, f"{note} {self._unpriced()}".strip(), side_panels(self.match, [""], cells)
            )

    def moments(self) -> Iterator[Moment]:
        for row in major_items(self.rows("purchases")):
            if row["time_s"] is not None:  # an earlier one is told once the horn gives its time
                text = f"{hero(row['hero'])} buys {gs.display_name(row['item'])}"
                yield moment_of(row, "item", text, key=row["slot"])

    def _unpriced(self) -> str:
        """A note of the items that are listed because their price is unknown, if there are any."""
        items = dict.fromkeys(row["item"] for row in major_items(self.rows("purchases")))
        prices = {item: getattr(gs.catalog().get(item), "price", None) for item in items}
        names = ", ".join(gs.display_name(item) for item in items if prices[item] is None)
        return names and f"These are listed whatever they cost, as their price is unknown: {names}."

    def _timings(self, slot: int) -> dict[str, str]:
        """By item: its name and when it was first bought."""
        first: dict[str, Row] = {}
        for row in major_items(self.rows("purchases", slot=slot)):
            first.setdefault(gs.display_name(row["item"]), row)
        return {row["item"]: f"{name} {clock(row['time_s'])}" for name, row in first.items()}
