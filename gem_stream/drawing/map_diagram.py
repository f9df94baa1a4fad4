"""A plain diagram of the map: OpenDota's grid of lanes, and the two bases."""

from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from .style import DIRE, FAINT_INK, RADIANT, Chart, new_chart

# The shapes are laid out in the grid's cells, and drawn in world units.
_WEST, _EAST, _SOUTH, _NORTH = 63.5, 191.5, 64.5, 192.5
_MARGIN = 7  # today's map is a little wider than the grid
_FILLS = {
    "top": "#e0e3e9",
    "bot": "#e0e3e9",
    "mid": "#eef0f3",
    "jungle": "#dbe8d7",
    "base": "#cfd4dd",
}


class Region(NamedTuple):
    area: str
    corners: list[tuple[float, float]]


def _box(
    area: str,
    west: float = _WEST,
    east: float = _EAST,
    south: float = _SOUTH,
    north: float = _NORTH,
) -> Region:
    return Region(area, [(west, south), (east, south), (east, north), (west, north)])


def _diagonal(half_width: float) -> Region:
    start = [(_WEST, _SOUTH + half_width), (_WEST, _SOUTH), (_WEST + half_width, _SOUTH)]
    end = [(_EAST, _NORTH - half_width), (_EAST, _NORTH), (_EAST - half_width, _NORTH)]
    return Region("mid", start + end)


REGIONS = (  # each covers those before it
    _box("mid"),
    _box("jungle", north=115.5),
    _box("jungle", south=142.5),
    _box("bot", west=163.5),
    _box("bot", north=92.5),
    _box("top", east=90.5),
    _box("top", south=165.5),
    _diagonal(7.5),
    Region("base", [(_WEST, _SOUTH), (97.5, _SOUTH), (97.5, 91), (87, 101.5), (_WEST, 101.5)]),
    Region("base", [(_EAST, _NORTH), (155.5, _NORTH), (155.5, 162), (166, 151.5), (_EAST, 151.5)]),
)


def _world(x: float, y: float) -> tuple[float, float]:
    return x * 128 - 6.4, y * 128 - 6.4


def draw_map(plot: Axes) -> None:
    """Make these axes the map, so that a table's `x` and `y` can be plotted as they are."""
    west, south = _world(_WEST - _MARGIN, _SOUTH - _MARGIN)
    east, north = _world(_EAST + _MARGIN, _NORTH + _MARGIN)
    plot.set_axis_off()
    plot.set(xlim=(west, east), ylim=(south, north), aspect="equal")
    for area, corners in REGIONS:
        plot.add_artist(Polygon([_world(*each) for each in corners], fc=_FILLS[area], zorder=0))
    label = partial(plot.annotate, size=7, color=FAINT_INK, zorder=0.5)
    label("top", _world(_WEST + 2, _NORTH - 2), va="top")
    label("bottom", _world(_EAST - 2, _SOUTH + 2), ha="right")
    label("mid", _world(161, 129), ha="right", va="center")
    label(RADIANT.label, _world(_WEST + 2, _SOUTH + 2), color=RADIANT.colour)
    label(DIRE.label, _world(_EAST - 2, _NORTH - 2), ha="right", va="top", color=DIRE.colour)


def new_map(title: str, *, bottom: float = 0.05) -> tuple[Chart, Axes]:
    """A titled chart of the map, with `bottom` inches under it for a legend."""
    chart, plot = new_chart(title, 3.9, top=0.2, bottom=bottom)
    draw_map(plot)
    return chart, plot
