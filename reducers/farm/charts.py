"""The route along which a hero farmed."""

import math
from collections.abc import Iterator

import numpy as np

import gem_stream as gs
from gem_stream.drawing import SIDES, Chart, HasTables, draw_map, new_chart, rows_of, styled
from gem_stream.views import hero, number

from ..view_helpers import Row, side_index
from .views import gold_by_kind

_STOP_UNITS = 1200  # kills of one kind this near to a stop's first belong to it
_USUAL_GOLD = 35  # stands in for a bounty that is unknown, in a circle's size
_GOLD_A_POINT = 9  # of a circle's area, at the small size
_SMALL_IN, _LARGE_IN = 1.9, 3.9


def farm_route(
    *results: HasTables, slot: int, from_s: float = -math.inf, to_s: float = math.inf
) -> Chart:
    """Where a hero finished creeps, stop by stop, from `from_s` until `to_s`. Needs `Farm`.

    A circle's area is the gold of its stop. It is hollow for lane creeps, and filled for neutrals.
    """
    rows = rows_of(results, "Farm", "farm", slot=slot)
    player = next((each for each in results[0].match.players if each.slot == slot), None)
    if not player:
        raise gs.UsageError(f"there is no slot {slot!r}: Radiant has 0 to 4, and Dire 5 to 9")
    rows = [row for row in rows if from_s <= (row["time_s"] or 0) < to_s]
    return route_map(gs.Map.of(*results), player, rows, _LARGE_IN)


@styled
def route_map(
    game_map: gs.Map, player: gs.Player, rows: list[Row], size_in: float = _SMALL_IN
) -> Chart:
    """From the player's rows of `farm`. The small size is for a gallery."""
    side, gold = SIDES[side_index(player.side)], gold_by_kind(rows)
    title = hero(player.hero, "Unknown hero")
    chart, plot = new_chart(title, size_in, width=size_in, left=0, right=0, top=0.36, bottom=0)
    caption = f"○ lane {number(gold['lane'])}  ● jungle {number(gold['neutral'])}"
    chart.text(
        0.05 / size_in, 1 - 0.31 / chart.get_figheight(), caption, size=7.5, color=side.colour
    )
    draw_map(plot, game_map)
    if stops := list(_stops(rows)):
        x, y = (np.array([np.mean([row[axis] for row in stop]) for stop in stops]) for axis in "xy")
        golds = np.array([sum(row["gold"] or _USUAL_GOLD for row in stop) for stop in stops])
        fills = [side.colour if stop[0]["kind"] == "neutral" else "white" for stop in stops]
        sizes = golds / _GOLD_A_POINT * size_in / _SMALL_IN
        plot.plot(x, y, color=side.colour, lw=0.6, alpha=0.55, zorder=1)
        plot.scatter(x, y, sizes, fills, edgecolor=side.colour, lw=0.6, alpha=0.75, zorder=2)
    return chart


def _stops(rows: list[Row]) -> Iterator[list[Row]]:
    stop: list[Row] = []
    for row in (row for row in rows if row["kind"] in ("lane", "neutral") and row["x"] is not None):
        first = stop[0] if stop else row
        if (
            row["kind"] != first["kind"]
            or math.hypot(row["x"] - first["x"], row["y"] - first["y"]) > _STOP_UNITS
        ):
            yield stop
            stop = []
        stop.append(row)
    if stop:
        yield stop
