"""Where the fights were, and who won them."""

import math
from typing import Any, NamedTuple

from matplotlib.lines import Line2D

from gem_stream.drawing import (
    DIRE,
    FAINT_INK,
    RADIANT,
    RULE,
    Chart,
    HasTables,
    new_map,
    rows_of,
    styled,
)

from .views import LARGE, contested, deaths, winner_of

_MARKS: dict[str | None, tuple[str, dict[str, Any]]] = {  # by the winner
    "radiant": ("Radiant won", {"marker": "o", "mfc": RADIANT.tint, "mec": RADIANT.colour}),
    "dire": ("Dire won", {"marker": "s", "mfc": DIRE.tint, "mec": DIRE.colour}),
    None: ("even", {"marker": "D", "mfc": RULE, "mec": FAINT_INK}),
}
_REACH = 0.62  # of a mark's size: how far from its centre no other numbered mark may come
_GOLDEN_ANGLE, _MOST_TRIES = 2.4, 2000


class _Disc(NamedTuple):
    x: float
    y: float
    radius: float


@styled
def fight_map(*results: HasTables) -> Chart:
    """A mark for each fight, by its winner and its number of deaths. Needs `Fights`.

    Only a fight in which a player killed an enemy is drawn. Those with three or more deaths are
    numbered, and a number that would cover another stands aside, with a line to its place.
    """
    chart, plot = new_map("Fights: the larger ones by their number", *results, bottom=0.3)
    tables = (rows_of(results, "Fights", name) for name in ("fights", "fight_players"))
    fights = [row for row in contested(*tables) if row["x"] is not None]
    low, high = plot.get_xlim()
    units_a_point = (high - low) / (plot.get_position().width * chart.get_figwidth() * 72)
    numbered: list[_Disc] = []
    for fight in sorted(fights, key=deaths, reverse=True):
        size, (_, mark) = 6.5 * deaths(fight) ** 0.5, _MARKS[winner_of(fight)]
        x, y = fight["x"], fight["y"]
        if deaths(fight) < LARGE:
            plot.plot(x, y, ms=size, zorder=1, **mark)
            continue
        wanted = _Disc(x, y, _REACH * size * units_a_point)
        numbered.append(at := _nearest_free(wanted, numbered, low, high))
        if at != wanted:
            plot.plot([x, at.x], [y, at.y], ".-", color=FAINT_INK, lw=0.6, ms=3, zorder=1.5)
        plot.plot(at.x, at.y, ms=size, zorder=2, **mark)
        plot.text(at.x, at.y, str(fight["fight"]), ha="center", va="center", size=7, zorder=3)
    keys = [Line2D([], [], lw=0, label=label, **mark) for label, mark in _MARKS.values()]
    chart.legend(handles=keys, loc="lower center", ncols=3, borderaxespad=0.1)
    return chart


def _nearest_free(wanted: _Disc, taken: list[_Disc], low: float, high: float) -> _Disc:
    """The first place on a spiral around `wanted` that is on the map and touches no other."""
    for turn in range(_MOST_TRIES):
        away, angle = wanted.radius * turn**0.5 / 3, turn * _GOLDEN_ANGLE
        x, y = wanted.x + away * math.cos(angle), wanted.y + away * math.sin(angle)
        is_inside = low <= min(x, y) - wanted.radius and max(x, y) + wanted.radius <= high
        if is_inside and all(math.dist((x, y), d[:2]) >= wanted.radius + d.radius for d in taken):
            return wanted._replace(x=x, y=y)
    return wanted
