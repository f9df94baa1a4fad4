"""Item timings as text, in the report and in a tail."""

from collections.abc import Iterable, Iterator

import gem_stream as gs
from gem_stream.views import NULL, Grid, Section, View, clock, hero, listing, side

from ..view_helpers import Row, Tables, timed
from .reducer import ItemsResult

_MAJOR_PRICE = 1400  # from finished boots up
_PARTS = {  # as costly, but bought only to make something else
    f"item_{name}"
    for name in """
    demon_edge eagle hyperstone mithril_hammer mystic_staff platemail reaver relic ultimate_orb
    pers oblivion_staff soul_booster cornucopia tiara_of_selemene
    """.split()  # noqa: SIM905
}
_TITLE = "Item timings"


class ItemsView(View[ItemsResult]):
    place = 23

    def text(self) -> Iterator[Section]:
        timings = [(hero(player.hero), items) for player, items in self._timings() if items]
        width = max((len(name) for name, _ in timings), default=0) + 2
        lines = [listing(items, name.ljust(width)) for name, items in timings]
        none = f"No finished item of {_MAJOR_PRICE:,} gold or more was bought."
        yield Section(_TITLE, *lines, [] if lines else none)

    def report(self) -> Iterator[Section]:
        # With spaces that do not break, a narrow page keeps an item and its time together.
        sides: dict[str, list[tuple[str, str]]] = {}
        for player, items in self._timings():
            whole = ", ".join(item.replace(" ", "\N{NO-BREAK SPACE}") for item in items)
            sides.setdefault(side(player.side), []).append((hero(player.hero), whole or NULL))
        if any(items for _, items in self._timings()):
            note = f"When each finished item of {_MAJOR_PRICE:,} gold or more was first bought."
            yield Section(_TITLE, note, [Section(k, Grid(["", ""], v)) for k, v in sides.items()])

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in _major(changed.get("purchases", ())):
            if row["time_s"] is not None:  # an earlier one is told once the horn gives its time
                bought = f"{hero(row['hero'])} buys {gs.display_name(row['item'])}"
                yield timed(row["time_s"], bought)

    def _timings(self) -> list[tuple[gs.Player, list[str]]]:
        first: dict[int, dict[str, str]] = {player.slot: {} for player in self.match.players}
        for row in _major(self.rows("purchases")):
            name = gs.display_name(row["item"])
            first.get(row["slot"], {}).setdefault(name, f"{name} {clock(row['time_s'])}")
        return [(p, list(first[p.slot].values())) for p in self.match.players]


def _major(purchases: Iterable[Row]) -> Iterator[Row]:
    for row in purchases:
        known = gs.catalog().get(row["item"])
        is_costly = known and (known.price or 0) >= _MAJOR_PRICE
        if is_costly and row["item"] not in _PARTS and not row["item"].startswith("item_recipe"):
            yield row
