"""A diagram of a match's map, drawn from its landmarks. A replay holds no terrain."""

from functools import lru_cache, partial
from pathlib import Path as FilePath
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Polygon, Rectangle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from gem_stream.art import find_art
from gem_stream.errors import UsageError
from gem_stream.game_map import HIGH, LANE_WIDTH, LOW, Map

from .style import DIRE, FAINT_INK, RADIANT, SIDES, Chart, new_chart

_SPAN = HIGH - LOW
_JUNGLE, _LANE, _BASE, _CAMP, _OTHER = "#e3edde", "#f5f4ee", "#dde1e8", "#c3d8ba", "#9aa3b0"
_SQUARE = Path([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], closed=True)
_ROUND = Path.unit_regular_polygon(10)
_SYMBOLS = {  # a shape, and its radius in world units
    "tower": (_SQUARE, 160),
    "barracks": (_SQUARE, 90),
    "ancient": (Path.unit_regular_star(5), 420),
    "fountain": (_ROUND, 220),
    "camp": (_SQUARE, 300),  # if it has no box
    "rune": (Path.unit_regular_polygon(4), 160),
    "outpost": (Path.unit_regular_polygon(5), 200),
    "lotus": (_ROUND, 110),
    "wisdom": (_ROUND, 110),
}
_WORDS = {"roshan": "Roshan", "tormentor": "Tormentor", "gate": "Gate"}
_WORDS_FROM_PT = 200  # a narrower map has no room for them
_PICTURE_PX = 640  # a page holds a copy for each map


def draw_map(plot: Axes, *results: Any) -> None:
    """Draw the map of `results` under whatever these axes hold, or get later, in world units.

    `results` are as `gs.Map.of` takes them. If they have no landmarks, the map is the newest one
    known, and a note in its corner says so. It shows the lanes, the bases, the buildings and a
    green box for each camp. A `map.png` in the folder of `gem-stream art` replaces the ground.
    """
    game_map = Map.of(*results)
    plot.set_axis_off()
    plot.set(xlim=(LOW, HIGH), ylim=(LOW, HIGH), aspect="equal")
    width_pt = min(plot.bbox.size) * 72 / plot.figure.dpi
    if picture := find_art().map:
        image = _faded(picture, picture.stat().st_mtime_ns)
        plot.imshow(image, extent=(LOW, HIGH, LOW, HIGH), interpolation="none", zorder=-4)
    else:
        _draw_ground(plot, game_map, width_pt / _SPAN)
    _draw_landmarks(plot, game_map)
    is_wide = width_pt >= _WORDS_FROM_PT
    label = partial(plot.annotate, size=7, color=FAINT_INK, zorder=-1)
    label(RADIANT.label, (LOW + 300, LOW + 300), color=RADIANT.colour)
    label(DIRE.label, (HIGH - 300, HIGH - 300), ha="right", va="top", color=DIRE.colour)
    for each in game_map.landmarks if is_wide else ():
        if each.kind in _WORDS:
            label(_WORDS[each.kind], (each.x, each.y), ha="center", va="center", size=6)
    if game_map.note:
        note = game_map.note if is_wide else game_map.note.partition(",")[0]
        label(note, (HIGH - 150, LOW + 100), ha="right", va="bottom", style="italic")


def new_map(title: str, *results: Any, bottom: float = 0.05) -> tuple[Chart, Axes]:
    """A titled chart and its axes, on which a table's `x` and `y` can be plotted as they are.

    results: what has the match's map, as for `draw_map`. In a view, pass `self`.
    bottom: the inches to leave under the map, such as for a legend.
    """
    chart, plot = new_chart(title, 3.9, top=0.25, bottom=bottom)
    draw_map(plot, *results)
    return chart, plot


def _draw_ground(plot: Axes, game_map: Map, pt_per_unit: float) -> None:
    plot.add_artist(Rectangle((LOW, LOW), _SPAN, _SPAN, fc=_JUNGLE, zorder=-4))
    lanes = Path.make_compound_path(*map(Path, game_map.lanes.values()))
    stroke = {"lw": LANE_WIDTH * pt_per_unit, "joinstyle": "round", "capstyle": "round"}
    plot.add_artist(PathPatch(lanes, fill=False, ec=_LANE, zorder=-3.5, **stroke))
    for corners in game_map.bases.values():
        plot.add_artist(Polygon(corners, fc=_BASE, zorder=-3))
    if boxes := [_outline(*each.box) for each in game_map.landmarks if each.box]:
        plot.add_artist(PathPatch(Path.make_compound_path(*boxes), fc=_CAMP, lw=0, zorder=-3))


def _outline(west: float, south: float, east: float, north: float) -> Path:
    corners = [(west, south), (east, south), (east, north), (west, north), (west, south)]
    return Path(corners, closed=True)


def _draw_landmarks(plot: Axes, game_map: Map) -> None:
    """One path for each colour keeps a page small, and leaves `plot.lines` to the caller."""
    tints: dict[str | None, str] = {side.key: side.tint for side in SIDES}
    paths: dict[str, list[Path]] = {}
    for kind, _, side, x, y, box in game_map.landmarks:
        if kind in _SYMBOLS and not box:
            shape, radius = _SYMBOLS[kind]
            colour = _CAMP if kind == "camp" else tints.get(side, _OTHER)
            paths.setdefault(colour, []).append(
                shape.transformed(Affine2D().scale(radius).translate(x, y))
            )
    for colour, own in paths.items():
        outline = {"ec": _OTHER, "lw": 0.3 * (colour != _CAMP)}
        plot.add_artist(PathPatch(Path.make_compound_path(*own), fc=colour, zorder=-2, **outline))


@lru_cache(1)
def _faded(file: FilePath, changed_ns: int) -> Any:
    """The user's picture, pale enough for marks to stand out. `changed_ns` renews the cache."""
    try:
        with Image.open(file) as image:
            small = image.convert("RGB").resize((_PICTURE_PX, _PICTURE_PX))
    except (OSError, Image.DecompressionBombError) as error:
        raise UsageError(
            f"{file} cannot be read as a picture ({error}): replace or remove it"
        ) from error
    return (
        Image.blend(small, Image.new("RGB", small.size, "white"), 0.45).quantize(64).convert("RGB")
    )
