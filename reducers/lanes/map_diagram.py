"""A plain diagram of the map, from OpenDota's grid of lanes. Its unit is that grid's cell."""

from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from gem_stream.drawing import DIRE, FAINT_INK, RADIANT

_WEST, _EAST, _SOUTH, _NORTH = 63.5, 191.5, 64.5, 192.5
_MARGIN = 7  # today's map is a little wider than the grid
_FILLS = {"top": "#e0e3e9", "bot": "#e0e3e9", "mid": "#eef0f3", "jungle": "#dbe8d7"}


class Region(NamedTuple):
    lane: str
    corners: list[tuple[float, float]]


def _box(
    lane: str,
    west: float = _WEST,
    east: float = _EAST,
    south: float = _SOUTH,
    north: float = _NORTH,
) -> Region:
    return Region(lane, [(west, south), (east, south), (east, north), (west, north)])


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
)


def to_cells(world: float) -> float:
    return (world + 6.4) / 128


def draw_map(plot: Axes) -> None:
    plot.set_axis_off()
    plot.set(xlim=(_WEST - _MARGIN, _EAST + _MARGIN), ylim=(_SOUTH - _MARGIN, _NORTH + _MARGIN))
    for region in REGIONS:
        plot.add_artist(Polygon(region.corners, facecolor=_FILLS[region.lane], zorder=0))
    plot.text(_WEST + 2, _NORTH - 2, "top", va="top", size=7, color=FAINT_INK)
    plot.text(_EAST - 2, _SOUTH + 2, "bottom", ha="right", size=7, color=FAINT_INK)
    plot.text(161, 129, "mid", ha="right", va="center", size=7, color=FAINT_INK, zorder=0.5)
    plot.text(_WEST + 2, _SOUTH + 2, RADIANT.label, size=7, color=RADIANT.colour)
    plot.text(_EAST - 2, _NORTH - 2, DIRE.label, ha="right", va="top", size=7, color=DIRE.colour)
