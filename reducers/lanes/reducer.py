"""Where each hero spent the first ten minutes, and the lane and role that this gives it."""

import math
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..positions.reducer import Points, Positions, PositionsResult, PositionsState
from .rules import GRID_CELL, Integers, cells_of, lane_of_samples, zone_role

_LANING_S = 600
_TICKS_PER_SECOND = 30
_LANING_TICKS = _LANING_S * _TICKS_PER_SECOND
_SIDE = (
    1 << 16
) // GRID_CELL  # positions are below 65536. A key is (slot * _SIDE + gx) * _SIDE + gy
_POSITIONS = Positions(_LANING_S)

Stays = NDArray[np.int32]  # rows of a cell's key and the ticks spent there, which are never 0


class LaneRole(msgspec.Struct, frozen=True):
    slot: int
    hero: str | None
    zone_role: int | None  # by the zone classifier; the rest are as OpenDota has them
    lane: int | None
    lane_role: int | None
    is_roaming: bool | None


class LanesResult(gs.Result, frozen=True, kw_only=True, eq=False):
    roles: tuple[LaneRole, ...]
    grid: Integers  # sorted rows of slot, gx, gy and ticks
    _samples: Integers  # sorted rows of slot, OpenDota's x and y, and a count

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LanesResult):
            return NotImplemented
        return (self.match, self.tables()) == (other.match, other.tables())

    def dwell(self, slot: int) -> dict[str, int]:
        """The slot's ticks by `"gx_gy"`, as `classify_lane` takes them."""
        return {f"{gx}_{gy}": ticks for gx, gy, ticks in _of_slot(self.grid, slot).tolist()}

    def lane_pos(self, slot: int) -> dict[str, dict[str, int]]:
        """The slot's samples as OpenDota gives them, and as `opendota_lane` takes them."""
        lane_pos: dict[str, dict[str, int]] = {}
        for x, y, count in _of_slot(self._samples, slot).tolist():
            lane_pos.setdefault(str(x), {})[str(y)] = count
        return lane_pos

    def tables(self) -> dict[str, gs.Table]:
        columns = dict.fromkeys(("slot", "gx", "gy", "ticks"), int)
        values = dict(zip(columns, self.grid.T, strict=True))
        return {
            "lane_grid": gs.Table.from_columns(columns, values, key=("slot", "gx", "gy")),
            "lane_roles": gs.Table.of(LaneRole, self.roles, key="slot"),
        }

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import LanesView

        return [LanesView(self)]


class LanesState(msgspec.Struct):
    positions: PositionsState
    last_points: Points  # by slot, after the last step
    stays: Stays
    counted_ticks: int = 0  # from the horn: no moment before this is counted again
    is_done: bool = False


class Lanes(gs.Reducer[LanesState, LanesResult]):
    """The dwell grid from 0:00 to 10:00, and each hero's lane by two methods."""

    selection = gs.Selection(looks_up=gs.HEROES)
    state_version = 2

    def start(self) -> LanesState:
        nowhere = np.full((1, gs.SLOTS, 2), np.nan, np.float32)
        return LanesState(_POSITIONS.start(), nowhere, np.zeros((0, 2), np.int32))

    def fold(self, state: LanesState, batch: gs.Batch) -> None:
        if state.is_done:
            return
        if batch.facts.over:
            batch = batch.cut(0, 1)
        last_raw_s = -math.inf if batch.gap else state.positions.seconds.raw_s
        _POSITIONS.fold(state.positions, batch)
        horn_s = batch.facts.horn_s
        path = batch.game.positions([-1] if horn_s is None else None)
        if horn_s is not None:
            times_s = np.concatenate(([last_raw_s], batch.steps.raw_s)) - horn_s
            _dwell(state, times_s, np.concatenate((state.last_points, path[:-1])))
        state.last_points = path[-1:].copy()
        has_both = state.counted_ticks == _LANING_TICKS and state.positions.is_done
        state.is_done = batch.facts.over or has_both

    def is_done(self, state: LanesState) -> bool:
        return state.is_done

    def check(self, state: LanesState) -> None:
        if state.last_points.shape != (1, gs.SLOTS, 2):
            raise ValueError("it lacks a position for each slot")

    def upgrade(self, saved: Any, version: int) -> LanesState:
        positions = _POSITIONS.upgrade(saved, version)
        return LanesState(positions, **{name: saved[name] for name in saved if name != "track"})

    def result(self, state: LanesState, match: gs.Match) -> LanesResult:
        keys, cell_of_stay = np.unique(state.stays[:, 0], return_inverse=True)
        grid = _rows(keys, np.bincount(cell_of_stay, state.stays[:, 1]).astype(np.int64))
        positions = _POSITIONS.result(state.positions, match)
        samples, losses = _count_samples(positions), positions.losses(_LANING_S)
        return LanesResult(
            match=match,
            warnings=tuple(f"lanes from 0:00 to 10:00 are incomplete: {loss}" for loss in losses),
            roles=tuple(_role(player, grid, samples) for player in match.players),
            grid=grid,
            _samples=samples,
        )


def _dwell(state: LanesState, times_s: NDArray[np.float64], held: Points) -> None:
    """`held[i]` is where the heroes stood from `times_s[i]` to `times_s[i + 1]`."""
    ticks = np.fmax(np.floor(times_s * _TICKS_PER_SECOND + 0.5), -math.inf)  # NaN too
    counted = np.maximum.accumulate(np.clip(ticks, state.counted_ticks, _LANING_TICKS))
    state.counted_ticks = int(counted[-1])
    stops = np.minimum(counted[1:], ticks[:-1] + gs.Seconds.CLOSE_S * _TICKS_PER_SECOND)
    lengths = np.maximum(stops - counted[:-1], 0).astype(np.int64)
    stays = np.empty((len(held) * gs.SLOTS, 2), np.int32)
    state.stays = np.concatenate((state.stays, stays[: _find_stays(held, lengths, stays)]))


@gs.kernel
def _find_stays(held: Points, lengths: Integers, stays: Stays) -> int:
    """Joins the steps that a hero spends in one cell. Returns the number of such stays."""
    count = 0
    for slot in range(held.shape[1]):
        for step in range(len(held)):
            x, y = held[step, slot, 0], held[step, slot, 1]
            if lengths[step] and not math.isnan(x):
                key = (slot * _SIDE + int(x) // GRID_CELL) * _SIDE + int(y) // GRID_CELL
                if not count or stays[count - 1, 0] != key:
                    stays[count, 0], stays[count, 1] = key, 0
                    count += 1
                stays[count - 1, 1] += lengths[step]
    return count


def _rows(keys: NDArray[np.integer], counts: Integers) -> Integers:
    return np.column_stack((*np.unravel_index(keys, (gs.SLOTS, _SIDE, _SIDE)), counts))


def _of_slot(rows: Integers, slot: int) -> Integers:
    start, stop = np.searchsorted(rows[:, 0], (slot, slot + 1))
    return rows[start:stop, 1:]


def _count_samples(positions: PositionsResult) -> Integers:
    """Sorted rows of slot, OpenDota's cell and samples. Until the horn, a lane would be a guess."""
    if (seconds := positions.seconds) is None:
        return np.zeros((0, 4), np.int64)
    x, y = cells_of(positions.points, seconds[:, None, None] < 0).transpose(2, 0, 1)
    keys = (np.arange(gs.SLOTS) * _SIDE + x) * _SIDE + y
    return _rows(*np.unique(keys[(x >= 0) & (seconds[:, None] <= _LANING_S)], return_counts=True))


def _role(player: gs.Player, grid: Integers, samples: Integers) -> LaneRole:
    dwell = _of_slot(grid, player.slot)
    zone = int(zone_role(dwell, player.team)) if len(dwell) else None
    found = lane_of_samples(_of_slot(samples, player.slot), player.team)
    lane, role = (each and int(each) for each in (found.lane, found.lane_role))
    return LaneRole(player.slot, player.hero, zone, lane, role, found.is_roaming)
