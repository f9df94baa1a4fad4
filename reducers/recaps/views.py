"""What killed each side's heroes: over the whole match, and death by death."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import (
    Grid,
    Pictured,
    Section,
    View,
    clock,
    hero,
    listing,
    number,
    numbers,
    side_of_slot,
    unit,
)

from ..view_helpers import Row
from .reducer import LAST_S

_NAMED = 3
_HINT = (
    f"The damage that each hero took in the {LAST_S} s before it died, the {_NAMED} who dealt the "
    "most, and what each mostly used."
)


class RecapsView(View):
    place = 26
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
        """A panel for each hero that died."""
        deaths: dict[int, dict[int, list[Row]]] = {}
        for row in self.rows("recaps"):
            deaths.setdefault(row["victim_slot"], {}).setdefault(row["kill"], []).append(row)
        panels = []
        for player in (each for each in self.match.players if each.slot in deaths):
            rows = [
                (clock(hits[0]["time_s"]), number(sum(hit["amount"] for hit in hits)), _blame(hits))
                for hits in deaths[player.slot].values()
            ]
            grid = Grid([*numbers("At", "Took"), "From"], rows, sides=[player.side] * len(rows))
            panels.append(Section(hero(player.hero, "Unknown hero"), grid))
        if panels:
            yield Section("Death recaps", _HINT, panels, is_folded=True)


def _blame(hits: list[Row]) -> Pictured:
    """Who dealt the most, as in `Lina 60% (Laguna Blade)`. `hits` has the worst first."""
    amounts, worst = Counter[str | None](), dict[str | None, str]()
    for hit in hits:
        amounts[hit["source"]] += hit["amount"]
        how = gs.display_name(hit["inflictor"]) if hit["inflictor"] else "attacks"
        worst.setdefault(hit["source"], how)
    total = amounts.total() or 1
    return Pictured(
        *(
            (source, f"{unit(source) if source else 'unknown'} {n / total:.0%} ({worst[source]})")
            for source, n in amounts.most_common(_NAMED)
        )
    )


def _shares(amounts: Counter[str]) -> list[str]:
    return [f"{name} {n / amounts.total():.0%}" for name, n in amounts.most_common(_NAMED)]
