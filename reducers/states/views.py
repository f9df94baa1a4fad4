"""The players as the latest reading found them."""

from collections.abc import Iterator
from typing import Any

from gem_stream.views import NULL, Grid, Section, View, clock, hero, numbers, side

_SHOWN = "side", "hero", "can_buy_back", "health", "mana", "gold", "buyback_cost"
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
