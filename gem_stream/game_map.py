"""The map of a match: its landmarks, and the lanes and bases that follow from them."""

import csv
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

from gem_stream.errors import UsageError
from gem_stream.tables.table import Table

Point = tuple[float, float]

CENTRE = 16_384
LOW, HIGH = CENTRE - 9_472, CENTRE + 9_472  # on both axes: the game's grid of fog, which holds all
LANE_WIDTH = 1_500
NEWEST_PATCH = "7.41"  # of game_map.tsv

_GUYS = {"radiant": "goodguys", "dire": "badguys"}
_BEND = 900  # a side lane starts to turn this far before its corner
_RAMP = 400  # a base ends this far outside its tier 3 towers


class Landmark(NamedTuple):
    """A row of the table `landmarks`, whose columns `gem-stream tables landmarks` explains."""

    kind: str
    name: str | None
    side: str | None
    x: float
    y: float
    box: Sequence[float] | None


class Map:
    """The geometry of a match's map. `Map.of(analysis)` finds it, if `Landmarks` ran.

    `Map(rows)` makes one from stored rows of the table `landmarks`. With no rows it is the newest
    map that gem-stream knows, that of patch 7.41. It serves wherever a map is taken from an
    analysis. A replay holds no terrain, so a map has no river, cliffs or trees.

    landmarks: those rows, each with `kind`, `name`, `side`, `x`, `y` and `box`.
    lanes: for `top`, `mid` and `bot`, a line from Radiant's base through the towers to Dire's.
    bases: for `radiant` and `dire`, the corners of the ground behind the tier 3 towers.
    is_own: whether the landmarks are the match's own.
    note: tells a picture's reader what of the map is not the match's own. Otherwise it is empty.
    """

    def __init__(self, rows: Iterable[Mapping[str, Any]] = ()) -> None:
        own = [Landmark(*(row[name] for name in Landmark._fields)) for row in rows]
        self.landmarks = own or list(newest_landmarks())
        # A source that starts late never shows the towers that had fallen by then.
        towers = _towers(newest_landmarks()) | _towers(own)
        self.lanes = {lane: _lane(towers, lane) for lane in ("top", "mid", "bot")}
        self.bases = {side: _base(towers, side) for side in _GUYS}
        self._boxes = [(each.name, each.box) for each in self.landmarks if each.box]
        self.is_own, self.note = bool(own), ""
        if not own:
            self.note = f"Map of patch {NEWEST_PATCH}, not the match's own"
        elif towers.keys() - _towers(own).keys():
            self.note = f"Lanes partly from patch {NEWEST_PATCH}"

    @classmethod
    def of(cls, *results: Any) -> "Map":
        """The first map in these analyses, results, views, tables or maps; else the newest known.

        It is found by its columns. A view also has the map of the views that are shown with it.
        """
        for each in results:
            if isinstance(each, Map):
                return each
            for table in _tables_in(each):
                if table.columns.keys() >= set(Landmark._fields):
                    return _map_of_table(table)
        return _newest_map()

    def area_at(self, x: float | None, y: float | None, *, camps: bool = False) -> str | None:
        """What is at a place. The first of these that fits is the answer:

        None: outside the world, which spans 6,912 to 25,856 on both axes, or for a null.
        jungle: in a camp's box. With `camps`, the answer is that camp's name.
        base: behind a side's tier 3 towers, and up to 400 units in front of them.
        top, mid, bot: within 750 units of the line through that lane's six towers.
        jungle: anywhere else, the river included.

        The lane roles and the laning report do not use this rule, but OpenDota's grid.
        """
        if x is None or y is None or not (LOW <= x <= HIGH and LOW <= y <= HIGH):
            return None
        for name, (west, south, east, north) in self._boxes:
            if west <= x <= east and south <= y <= north:
                return name if camps and name else "jungle"
        if any(_is_inside((x, y), corners) for corners in self.bases.values()):
            return "base"
        for lane, line in self.lanes.items():
            if any(_distance((x, y), *piece) <= LANE_WIDTH / 2 for piece in pairwise(line)):
                return lane
        return "jungle"


@cache
def newest_landmarks() -> tuple[Landmark, ...]:
    lines = files("gem_stream").joinpath("game_map.tsv").read_text("utf-8").splitlines()
    return tuple(
        Landmark(
            row["kind"],
            row["name"] or None,
            row["side"] or None,
            float(row["x"]),
            float(row["y"]),
            [*map(float, row["box"].split())] if row["box"] else None,
        )
        for row in csv.DictReader(lines, delimiter="\t")
    )


@cache
def _newest_map() -> Map:
    return Map()


_last: list[tuple[Table, Map]] = []  # a loop over places asks for one table's map many times


def _map_of_table(table: Table) -> Map:
    found = next((known for asked, known in _last if asked is table), None) or Map(table)
    _last[:] = [(table, found)]
    return found


def _tables_in(given: Any) -> Iterator[Table]:
    if isinstance(given, Table):
        yield given
    elif callable(getattr(given, "tables", None)):
        for each in given, *getattr(given, "others", ()):
            yield from each.tables().values()
    else:
        raise UsageError(f"a map comes from an analysis, a result or a table, not {given!r:.60}")


def _towers(landmarks: Iterable[Landmark]) -> dict[str | None, Point]:
    return {each.name: (each.x, each.y) for each in landmarks if each.kind == "tower"}


def _tower(towers: Mapping[str | None, Point], side: str, tier: int, lane: str) -> Point:
    return towers[f"dota_{_GUYS[side]}_tower{tier}_{lane}"]


def _lane(towers: Mapping[str | None, Point], lane: str) -> list[Point]:
    radiant, dire = ([_tower(towers, side, tier, lane) for tier in (3, 2, 1)] for side in _GUYS)
    (west, south), (east, north) = radiant[-1], dire[-1]
    bends = {
        "top": [(west, north - _BEND), (west + _BEND, north)],
        "bot": [(east - _BEND, south), (east, south + _BEND)],
    }
    return [*radiant, *bends.get(lane, []), *reversed(dire)]


def _base(towers: Mapping[str | None, Point], side: str) -> list[Point]:
    """A corner of the world, whose own inner corner is cut off at the mid tower. Anticlockwise."""
    edge, out, further = (LOW, _RAMP, max) if side == "radiant" else (HIGH, -_RAMP, min)
    top, mid, bot = (_tower(towers, side, 3, lane) for lane in ("top", "mid", "bot"))
    x, y = (further(pair) + out for pair in zip(top, bot, strict=True))
    cut = sum(mid) + out * math.sqrt(2)
    return [(edge, edge), (x, edge), (x, cut - x), (cut - y, y), (edge, y)]


def _is_inside(point: Point, corners: Sequence[Point]) -> bool:
    x, y = point
    sides = pairwise([*corners, corners[0]])
    return all((bx - ax) * (y - ay) >= (by - ay) * (x - ax) for (ax, ay), (bx, by) in sides)


def _distance(point: Point, start: Point, end: Point) -> float:
    """From a point to the piece of line between two others."""
    offset, piece = complex(*point) - complex(*start), complex(*end) - complex(*start)
    share = min(max((offset / piece).real, 0), 1) if piece else 0
    return abs(offset - share * piece)
