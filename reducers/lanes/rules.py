"""Two ways to tell a hero's lane from where it has been: OpenDota's, and the zone classifier."""

import re
from collections.abc import Mapping
from enum import IntEnum
from numbers import Integral
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

import gem_stream as gs

Integers = NDArray[np.int64]

GRID_CELL = 64  # world units, in the dwell grid
_OPENDOTA_CELL = 128
_ROAMING_SHARE = 0.45
_COORDINATE = r"(-?[0-9]{1,9})"
OFF_GRID = 0
AREAS = None, "bot", "mid", "top", "jungle", "jungle", "base", None  # 1 to 5 are OpenDota's lanes
_BASE, UNSEEN = 6, 7


class Lane(IntEnum):
    """A lane by OpenDota's numbers, as in the column `lane` of `lane_roles`."""

    BOT = 1
    MID = 2
    TOP = 3
    RADIANT_JUNGLE = 4
    DIRE_JUNGLE = 5


class Role(IntEnum):
    """A hero's role in the lanes. `lane_role` uses 1 to 4, and `zone_role` all of them."""

    UNKNOWN = 0
    SAFE = 1
    MID = 2
    OFF = 3
    JUNGLE = 4
    ROAMING = 5


class OpenDotaLane(msgspec.Struct, frozen=True):
    """What `opendota_lane` gives. Each is None if no sample lies on OpenDota's grid.

    lane: the `Lane` with most samples.
    lane_role: the `Role` which that lane is for the hero's side.
    is_roaming: whether that lane has under 45% of the samples.
    """

    lane: Lane | None = None
    lane_role: Role | None = None
    is_roaming: bool | None = None


def _first_fit(*rules: tuple[NDArray[np.bool_], int]) -> Integers:
    """By cell: the outcome of the first rule that holds, or 0."""
    outcome = np.zeros(rules[0][0].shape, np.int64)
    for holds, value in reversed(rules):
        outcome[holds] = value
    return outcome


def _lay_out_lanes() -> Integers:
    x, y = np.indices((193, 194))  # with a rim that is off the grid
    return _first_fit(
        ((x < 64) | (x > 191) | (y < 65) | (y > 192), OFF_GRID),
        (abs(x - y + 1) < 8, Lane.MID),
        ((x <= 90) | (y >= 166), Lane.TOP),
        ((x >= 164) | (y <= 92), Lane.BOT),
        (y >= 143, Lane.DIRE_JUNGLE),
        (y <= 115, Lane.RADIANT_JUNGLE),
        (y > 115, Lane.MID),
    )


_LANE_OF_CELL = _lay_out_lanes()


def lanes_of_cells(cells: Integers) -> Integers:
    """The last axis of `cells` is x and y."""
    lanes = _LANE_OF_CELL.ravel()
    return lanes[np.ravel_multi_index((cells[..., 0], cells[..., 1]), _LANE_OF_CELL.shape, "clip")]


def cells_of(points: NDArray[np.float32], before_horn: Any = False) -> Integers:
    """OpenDota's cells, or -1 for NaN. From the horn on it rounds twice, first to one decimal."""
    shifted = points + np.where(before_horn, 0.5, 0.55) * _OPENDOTA_CELL
    cells: Integers = np.fmax(np.floor(shifted / _OPENDOTA_CELL), -1).astype(np.int64)
    return cells


def areas_of(points: NDArray[np.float32], bases_are_mid: bool = False) -> Integers:
    """Indexes into AREAS. A base is the ground behind its three tier 3 towers."""
    cells = cells_of(points)
    areas, x, y = lanes_of_cells(cells), cells[..., 0], cells[..., 1]
    if not bases_are_mid:
        is_radiants = (x <= 97) & (y <= 101) & (x + y <= 188)
        is_dires = (x >= 156) & (y >= 152) & (x + y >= 318)
        areas = np.where(is_radiants | is_dires, _BASE, areas)
    return np.where(np.isnan(points[..., 0]), UNSEEN, areas)


def lanes_of_seconds(seconds: Integers, missed_s: ArrayLike) -> tuple[Integers, NDArray[np.bool_]]:
    """The lane with most seconds, and whether the seconds that were missed leave that certain.

    The last axis of `seconds` is the lane, and the first of equals wins. A lane is its place on
    that axis, or -1 if the hero was in none or another is possible.
    """
    *_, next_most, most = np.moveaxis(np.sort(seconds), -1, 0)
    is_certain = np.equal(missed_s, 0) | (most - next_most > missed_s)
    return np.where((most > 0) & is_certain, seconds.argmax(axis=-1), -1), is_certain


def grid_area_at(x: float | None, y: float | None) -> str | None:
    """`top`, `mid`, `bot`, `jungle` or `base`, by the laning report's rule. None off its grid."""
    return AREAS[areas_of(np.array([[x, y]], np.float32))[0]]


def lane_for_cell(x: int, y: int) -> Lane | None:
    """OpenDota's lane for one of its 128-unit cells, or None off its grid."""
    width, height = _LANE_OF_CELL.shape
    lane = _LANE_OF_CELL[x, y] if 0 <= x < width and 0 <= y < height else OFF_GRID
    return Lane(lane) if lane else None


def opendota_lane(lane_pos: Mapping[Any, Mapping[Any, int]], team: int) -> OpenDotaLane:
    """A hero's lane by OpenDota's rule.

    lane_pos: `{x: {y: samples}}` by 128-unit cell, from OpenDota or from `LanesResult.lane_pos`.
    team: 2 for Radiant or 3 for Dire.
    """
    check_team(team)
    rows = []
    for x, column in lane_pos.items():
        if not isinstance(column, Mapping):
            raise gs.UsageError(f"lane_pos is {{x: {{y: samples}}}}, but {x!r} holds {column!r}")
        rows += [_grid_row(f"{x}_{y}", count) for y, count in column.items()]
    return lane_of_samples(np.array(sorted(rows), np.int64).reshape(-1, 3), team)


def lane_of_samples(grid: Integers, team: int) -> OpenDotaLane:
    """`grid` has rows of x, y and samples, sorted."""
    lanes = lanes_of_cells(grid[:, :2])
    counted = (lanes != OFF_GRID) & (grid[:, 2] > 0)
    if not counted.any():
        return OpenDotaLane()
    lanes = lanes[counted]
    totals = np.bincount(lanes, grid[counted, 2])
    # Of equals, the first to reach the count wins: the one whose last cell comes first.
    equals: list[int] = np.flatnonzero(totals == totals.max()).tolist()
    lane = min(equals, key=lambda each: np.flatnonzero(lanes == each)[-1])
    is_roaming = bool(totals[lane] / totals.sum() < _ROAMING_SHARE)
    return OpenDotaLane(Lane(lane), _role(lane, team), is_roaming)


def classify_lane(lane_pos: Mapping[str, int], team: int) -> int:
    """A hero's role by gem-dota 0.2's zones: the role of the zone in which it spent most time.

    1 is the safe lane, 2 mid, 3 the off lane, 4 the jungle, 5 roaming (no zone has 45% of the time)
    and 0 unknown.

    lane_pos: counts by 64-unit cell, with keys `"gx_gy"`, as `LanesResult.dwell` gives them.
    team: 2 for Radiant or 3 for Dire.
    """
    check_team(team)
    rows = [_grid_row(key, count) for key, count in lane_pos.items()]
    return zone_role(np.array(rows, np.int64).reshape(-1, 3), team)


def zone_role(grid: Integers, team: int) -> Role:
    """`grid` has rows of gx, gy and a count. Of equal zones, the one met first wins."""
    if not grid[:, 2].any():
        return Role.UNKNOWN
    x, y = grid[:, :2].T * GRID_CELL + GRID_CELL // 2
    zones = _first_fit(
        ((abs(x - y) < 2000) & (x > 10500) & (x < 22000), Lane.MID),
        ((y < 12500) | ((x > 20000) & (y < 16000)), Lane.BOT),
        ((x < 12500) & (y > 19000), Lane.TOP),
        ((x >= 12500) & (x <= 20000) & (y >= 12500) & (y <= 19000), Lane.RADIANT_JUNGLE),
    )
    totals = np.bincount(zones, grid[:, 2])
    zone = zones[totals[zones].argmax()]
    return Role.ROAMING if totals[zone] / totals.sum() < _ROAMING_SHARE else _role(zone, team)


def check_team(team: int) -> None:
    if team not in (gs.RADIANT, gs.DIRE):
        raise gs.UsageError(f"a team is {gs.RADIANT} (Radiant) or {gs.DIRE} (Dire), not {team!r}")


def _role(lane: int, team: int) -> Role:
    safe, off = (Lane.BOT, Lane.TOP) if team == gs.RADIANT else (Lane.TOP, Lane.BOT)
    roles = {safe: Role.SAFE, Lane.MID: Role.MID, off: Role.OFF, OFF_GRID: Role.UNKNOWN}
    return roles.get(lane, Role.JUNGLE)


def _grid_row(key: object, count: object) -> tuple[int, int, int]:
    cell = re.fullmatch(f"{_COORDINATE}_{_COORDINATE}", key) if isinstance(key, str) else None
    if not cell:
        raise gs.UsageError(f'a grid key is two whole numbers, as in "150_172", not {key!r}')
    if not isinstance(count, Integral) or not 0 <= int(count) < 1 << 53:
        raise gs.UsageError(f"the count of cell {key} is a whole number from 0, not {count!r}")
    return int(cell[1]), int(cell[2]), int(count)
