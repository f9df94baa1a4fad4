"""What killed each side's heroes, over the whole match."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import Section, View, listing, side_of_slot

_NAMED = 3


class RecapsView(View):
    place = 28
    is_quiet = True
    for_tables = long_tables = ("recaps",)

    def text(self) -> Iterator[Section]:
        by_side: dict[str, Counter[str]] = {"Radiant": Counter(), "Dire": Counter()}
        for row in self.rows("recaps"):
            source = gs.display_name(row["source"]) if row["source"] else "Unknown"
            by_side[side_of_slot(row["victim_slot"])][source] += row["amount"]
        lines = [listing(_shares(own), f"{side:9}") for side, own in by_side.items() if own]
        if lines:
            yield Section("Died to (share of the damage before each death)", *lines)

    def report(self) -> Iterator[Section]:
        return iter(())


def _shares(amounts: Counter[str]) -> list[str]:
    return [f"{name} {n / amounts.total():.0%}" for name, n in amounts.most_common(_NAMED)]
