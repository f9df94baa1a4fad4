"""The stretches of a match by which wards and smokes are counted."""

import math
from typing import NamedTuple

from ..view_helpers import Row
from .subject import Game


class Stretch(NamedTuple):
    name: str
    start_s: float
    stop_s: float

    def holds(self, row: Row) -> bool:
        return bool(self.start_s <= row["time_s"] < self.stop_s)

    def reached(self, games: list[Game]) -> list[Game]:
        return [game for game in games if (game.length_s or 0) > self.start_s]


_LATER = Stretch("10:00\N{EN DASH}25:00", 600, 1500), Stretch("From 25:00", 1500, math.inf)
OF_WARDS = Stretch("Before 10:00", -math.inf, 600), *_LATER
OF_SMOKES = Stretch("Before 0:00", -math.inf, 0), Stretch("0:00\N{EN DASH}10:00", 0, 600), *_LATER
