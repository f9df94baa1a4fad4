"""Where one hero spent the first ten minutes, on the map."""

from bisect import bisect_right
from collections import Counter, defaultdict

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.patches import PathPatch
from matplotlib.path import Path

import gem_stream as gs
from gem_stream.drawing import (
    FAINT_INK,
    SIDES,
    Chart,
    HasTables,
    Side,
    draw_map,
    new_chart,
    rows_of,
    styled,
)
from gem_stream.views import Key, hero, side_of_slot

from ..view_helpers import LANE_NAMES, Row
from .rules import GRID_CELL

_SHADE_STEPS_S = 2, 5, 15, 40  # one scale for all heroes, so that maps can be compared
_SQUARE_UNITS = 448  # finer squares than this look like dust at the size of a chart
_TICKS_PER_S = 30
_SIZE_IN = 1.9


def _shades(side: Side) -> list[str]:
    """A colour for each step of time in a square, from the lightest."""
    ramp = LinearSegmentedColormap.from_list("dwell", [side.tint, side.colour, "#10131a"])
    return [to_hex(ramp(depth)) for depth in (0.05, 0.22, 0.42, 0.62, 0.88)]


def shade_key() -> Key:
    labels = [f"under {_SHADE_STEPS_S[0]}", *(f"{step}+" for step in _SHADE_STEPS_S)]
    colours = zip(*map(_shades, SIDES), strict=True)
    return Key("Seconds in a square:", dict(zip(labels, colours, strict=True)))


def dwell_map(*results: HasTables, slot: int) -> Chart:
    """A hero's heat map from 0:00 to 10:00, with its lane and share. Needs `Lanes` and `Laning`.

    A shade is the seconds in a square of 448 units, on one scale for all heroes.
    """
    if slot not in range(gs.SLOTS):
        raise gs.UsageError(f"there is no slot {slot!r}: Radiant has 0 to 4, and Dire 5 to 9")
    cells = rows_of(results, "Lanes", "lane_grid", slot=slot)
    lanes = rows_of(results, "Laning", "hero_lanes", slot=slot)
    return heat_map(results[0].match, gs.Map.of(*results), slot, cells, lanes)


@styled
def heat_map(
    match: gs.Match, game_map: gs.Map, slot: int, cells: list[Row], lanes: list[Row] | None
) -> Chart:
    """From the slot's rows of `lane_grid`, and of `hero_lanes` if `Laning` ran."""
    side = next(each for each in SIDES if each.label == side_of_slot(slot))
    name = next((each.hero for each in match.players if each.slot == slot), None)
    title = hero(name, "Unknown hero")
    chart, plot = new_chart(title, _SIZE_IN, width=_SIZE_IN, left=0, right=0, top=0.33, bottom=0)
    caption = side.label if lanes is None else f"{side.label}, {_lane_and_share(lanes)}"
    chart.text(0.05 / _SIZE_IN, 0.865, caption, size=8, color=side.colour)
    draw_map(plot, game_map)
    _draw_heat(plot, cells, side)
    if not cells:
        plot.text(0.5, 0.5, "no positions", transform=plot.transAxes, ha="center", color=FAINT_INK)
    return chart


def _lane_and_share(lanes: list[Row]) -> str:
    lane, share = (lanes[0]["lane"], lanes[0]["share"]) if lanes else (None, None)
    if lane not in LANE_NAMES:
        return "lane unknown" if share is None else "in no lane"
    return f"{LANE_NAMES[lane]} lane" + ("" if share is None else f" {share:.0%}")


def _draw_heat(plot: Axes, cells: list[Row], side: Side) -> None:
    ticks: Counter[tuple[int, int]] = Counter()
    for cell in cells:
        x, y = (cell[axis] * GRID_CELL // _SQUARE_UNITS for axis in ("gx", "gy"))
        ticks[x, y] += cell["ticks"]
    squares_by_shade = defaultdict(list)
    for square, count in ticks.items():
        squares_by_shade[bisect_right(_SHADE_STEPS_S, count / _TICKS_PER_S)].append(
            _outline(*square)
        )
    colours = _shades(side)
    for shade, squares in sorted(squares_by_shade.items()):  # one path a shade keeps a page small
        plot.add_artist(PathPatch(Path.make_compound_path(*squares), fc=colours[shade], lw=0))


def _outline(x: int, y: int) -> Path:
    west, east, south, north = (edge * _SQUARE_UNITS for edge in (x, x + 1, y, y + 1))
    corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    return Path(corners, closed=True)
