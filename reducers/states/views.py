"""The players as the latest reading found them, and their buybacks for `watch`."""

from collections.abc import Iterator
from typing import Any

import gem_stream as gs
from gem_stream.views import NULL, Grid, Section, Values, View, clock, hero, numbers, side

_SHOWN = "side", "hero", "can_buy_back", "health", "mana", "gold", "buyback_cost"
_BUYBACK = "gold", "buyback_cost", "can_buy_back"
_ANSWERS = {True: "yes", False: "no", None: NULL}


class StatesView(View):
    place = 66
    is_quiet = True
    for_tables = long_tables = ("player_states",)

    def text(self) -> Iterator[Section]:
        table = self.tables()["player_states"]
        if (times := table.to_numpy("time_s")).count():
            columns = (table.to_numpy(name)[times == times.max()].tolist() for name in _SHOWN)
            rows = [
                [side(key), hero(name), *(each and round(each) for each in figures), _ANSWERS[can]]
                for key, name, can, *figures in zip(*columns, strict=True)
            ]
            titles: list[Any] = [
                "Side",
                "Hero",
                *numbers("Health", "Mana", "Gold", "Buyback"),
                "Has it",
            ]
            yield Section(f"The players at {clock(int(times.max()))}", Grid(titles, rows))

    report = text

    def scene(self) -> Iterator[Values]:
        """From the horn on, as a live match has no seconds before it."""
        if self.match.facts.horn_s is None:
            return
        table = self.tables()["player_states"]
        times_s, slots = table.to_numpy("time_s").filled(-1), table.to_numpy("slot").data
        columns = {name: table.to_numpy(name) for name in _BUYBACK}
        for slot in range(gs.SLOTS):
            (rows,) = ((slots == slot) & (times_s >= 0)).nonzero()
            yield Values(times_s[rows], {name: each[rows] for name, each in columns.items()}, slot)
