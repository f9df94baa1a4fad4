"""Damage between the heroes, as text and in the report."""

from collections import Counter
from collections.abc import Iterator

import gem_stream as gs
from gem_stream.views import (
    NULL,
    Grid,
    Pictured,
    Section,
    View,
    number,
    numbers,
    side_of_slot,
)


class DamageView(View):
    place = 70
    needs = "damage", "damage_taken"
    is_quiet = True

    def text(self) -> Iterator[Section]:
        dealt: list[Counter[str | None]] = [Counter() for _ in range(gs.SLOTS)]
        for row in self.rows("damage"):
            if side_of_slot(row["target_slot"]) not in (NULL, side_of_slot(row["slot"])):
                dealt[row["slot"]][row["inflictor"]] += row["amount"]
        rows = []
        for player in self.match.players:
            taken = sum(row["amount"] for row in self.rows("damage_taken", slot=player.slot))
            own = dealt[player.slot]
            rows.append([Pictured(player.hero), number(own.total()), number(taken), _mostly(own)])
        titles = numbers("To enemy\nheroes", "Taken\nin all")
        sides = [player.side for player in self.match.players]
        grid = Grid(["Hero", *titles, "Dealt mostly by"], rows, sides=sides)
        yield Section("Damage", grid, is_folded=True)

    report = text


def _mostly(dealt: Counter[str | None]) -> str:
    if dealt.total() <= 0:
        return NULL
    ((inflictor, amount),) = dealt.most_common(1)
    name = gs.display_name(inflictor) if inflictor else "Attacks"
    return f"{name} ({amount / dealt.total():.0%})"
