"""Each player's farm in the lanes and in the jungle."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import gem_stream as gs
from gem_stream.views import Gallery, Grid, Section, View, hero, number, numbers

from ..view_helpers import Row

_TITLES = "Lane\ncreeps", "Their\ngold", "Neutral\ncreeps", "Their\ngold", "Denies"
_HINT = (
    "Each circle is a stop on the hero's route, and its area is the gold of the creeps that it "
    "finished there: hollow for lane creeps, and filled for neutrals."
)


class FarmView(View):
    place = 71
    is_quiet = True

    def text(self) -> Iterator[Section]:
        rows = []
        for slot, own in self._by_slot().items():
            count, gold = Counter(row["kind"] for row in own), gold_by_kind(own)
            cells = count["lane"], gold["lane"], count["neutral"], gold["neutral"], count["deny"]
            rows.append([hero(own[0]["hero"], f"Slot {slot}"), *map(number, cells)])
        yield Section("Farm", Grid(["Hero", *numbers(*_TITLES)], rows) if rows else "Nothing yet.")

    def report(self) -> Iterator[Section]:
        from .charts import route_map

        if not (by_slot := self._by_slot()):
            return
        routes: dict[str, list[Any]] = {}
        for player in self.match.players:
            chart = route_map(gs.Map.of(self), player, by_slot.get(player.slot, []))
            routes.setdefault(player.side, []).append((chart, player.name or ""))
        yield Section("Farm", _HINT, [*map(Gallery, routes.values())], is_folded=True)

    def _by_slot(self) -> dict[int, list[Row]]:
        found: dict[int, list[Row]] = {}
        for row in self.rows("farm"):
            found.setdefault(row["slot"], []).append(row)
        return dict(sorted(found.items()))


def gold_by_kind(rows: list[Row]) -> dict[str, int | None]:
    """Of lane creeps and of neutrals. None where there are some, and none has its gold."""
    found: dict[str, int | None] = {}
    for kind in "lane", "neutral":
        golds = [row["gold"] for row in rows if row["kind"] == kind]
        found[kind] = sum(filter(None, golds)) if any(golds) or not golds else None
    return found
