"""Where each hero spent the first ten minutes, and the lane and role that this gives it."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..positions.track import COLUMNS, Points, Track, add_positions
from ..records import rows_like
from .rules import GRID_CELL, Integers, cells_of, lane_of_samples, zone_role

_LANING_S, _PRE_GAME_S = 600, 90
_TICKS_PER_SECOND = 30
_LANING_TICKS = _LANING_S * _TICKS_PER_SECOND
_LONGEST_TICKS = round(gs.Seconds.CLOSE_S * _TICKS_PER_SECOND)  # that one position counts for
_GRID = dict.fromkeys(("slot", "gx", "gy", "ticks"), int)
_CELLS = gs.SLOTS, 1 << 10, 1 << 10  # by slot, x and y: more of OpenDota's than the world has
_IN_EACH_AREA = np.array(  # top, mid, bottom and the two jungles
    [(10000, 20000), (16000, 16000), (20000, 10000), (18000, 13500), (15000, 19500)], np.float32
)
_ABOUT_GRID = """A row for each cell that a hero stood in, from 0:00 to 10:00 by the exact clock.

gx, gy: the position's x and y, divided by 64 and rounded down.
ticks: thirtieths of a second there, and 18,000 a hero in all. A position counts until the next
    packet, for at most 2 s.

gem-dota 0.2 counts a sample every 30 ticks, in a pause too. Here a pause is no time spent.
"""


class LaneRole(msgspec.Struct, frozen=True):
    """A row for each player, with the lane by two rules. Both are in use, so both are given.

    zone_role: `classify_lane` of lane_grid: 1 safe lane, 2 mid, 3 off lane, 4 jungle, 5 roaming
        (no zone has 45%), or 0 for mostly outside the zones. It leaves out the pre-game.
    lane: OpenDota's: 1 bottom, 2 mid, 3 top, 4 Radiant jungle or 5 Dire jungle. It is the one with
        most samples, from the spawn through second 600. Both fountains count as mid.
    lane_role: OpenDota's: 1 safe lane, 2 mid, 3 off lane or 4 jungle.
    is_roaming: whether that lane has under 45% of the samples.

    Until 10:00, each is as it stands so far. Where the source missed some of the time, a value is
    given only if it would be the same wherever the hero was then. Otherwise it is null.

    Results that OpenDota parsed before mid-2024 use only even cells, so a close call can differ.
    """

    slot: int
    hero: str | None
    zone_role: int | None
    lane: int | None
    lane_role: int | None
    is_roaming: bool | None


class LanesResult(gs.TableResult, frozen=True, kw_only=True, eq=False):
    """The result of `Lanes`.

    roles: the rows of `lane_roles`, each a `LaneRole`.
    grid: `lane_grid` as an integer array of slot, gx, gy and ticks, sorted.
    """

    roles: tuple[LaneRole, ...]
    grid: Integers
    _samples: Integers  # sorted rows of slot, OpenDota's x and y, and a count

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LanesResult):
            return NotImplemented
        return (self.match, self.by_name) == (other.match, other.by_name)

    def dwell(self, slot: int) -> dict[str, int]:
        """The slot's ticks by `"gx_gy"`, as `classify_lane` takes them."""
        return {f"{gx}_{gy}": ticks for gx, gy, ticks in _of_slot(self.grid, slot).tolist()}

    def lane_pos(self, slot: int) -> dict[str, dict[str, int]]:
        """The slot's samples as OpenDota gives them, and as `opendota_lane` takes them."""
        lane_pos: dict[str, dict[str, int]] = {}
        for x, y, count in _of_slot(self._samples, slot).tolist():
            lane_pos.setdefault(str(x), {})[str(y)] = count
        return lane_pos


class Lanes(gs.Sampler[LanesResult]):
    """Where each hero stood from 0:00 to 10:00, and its lane and role by two rules.

    The rules are also plain functions: `opendota_lane` and `classify_lane`.
    """

    selection = gs.Selection(looks_up=gs.HEROES)
    has_pre_game, until_s = True, _LANING_S
    view = ".views:LanesView"
    tables = {
        "lane_grid": gs.Sums(_GRID, of="ticks", needs=gs.HEROES, about=_ABOUT_GRID),
        "lane_roles": rows_like(LaneRole, "slot", needs=gs.HEROES),
    }

    class State(gs.Sampler.State):
        positions: gs.Rows = msgspec.field(default_factory=partial(gs.Rows, COLUMNS))
        last_points: Points = msgspec.field(  # by slot, after the last step
            default_factory=partial(np.full, (gs.SLOTS, 2), np.nan, np.float32)
        )
        counted_ticks: int = 0  # from the horn: no moment before this is counted again

    def sample(self, state: State, due: gs.Due, game: gs.Game) -> None:
        add_positions(state.positions, due)

    def fold(self, state: State, batch: gs.Batch) -> None:
        batch, horn_s = batch.cut(0, 1) if batch.facts.over else batch, batch.facts.horn_s
        path = batch.game.positions([-1] if horn_s is None else None)
        if horn_s is not None:
            before_s = math.nan if batch.gap else state.seconds.raw_s - horn_s
            stays = np.empty((len(_GRID), len(path) * gs.SLOTS), np.int64)
            count, state.counted_ticks = _find_stays(
                before_s, state.last_points, batch.time_s, path, state.counted_ticks, stays
            )
            state.lane_grid.extend(**dict(zip(_GRID, stays[:, :count], strict=True)))
        state.last_points = path[-1].copy()
        super().fold(state, batch)
        state.is_done &= batch.facts.over or state.counted_ticks == _LANING_TICKS

    def check(self, state: State) -> None:
        if state.last_points.shape != (gs.SLOTS, 2):
            raise ValueError("it lacks a position for each slot")

    def result_basis(self, state: State) -> object:
        return state.is_done or None

    def result(self, state: State, match: gs.Match) -> LanesResult:
        track = Track(state.positions, self.readings(state, match))
        table, samples = state.lane_grid.table(match), _count_samples(track)
        grid = np.column_stack([column.values for column in table.data])
        missed_s, early_s = track.missed_s(_LANING_S), _missed_before_the_horn(track)
        roles = tuple(
            _role(each, grid, samples, missed_s[each.slot], early_s) for each in match.players
        )
        warnings = track.losses("lanes from 0:00 to 10:00 are incomplete", _LANING_S)
        if early_s and not warnings and any(None in (r.lane, r.is_roaming) for r in roles):
            why = "the source lacks some of the time before the horn, which OpenDota's rule counts"
            warnings.append(gs.Miss(f"some lane roles are null: {why}", gs.Causes.IN_PART))
        return self.tabulate(
            match,
            {"lane_grid": table, "lane_roles": gs.Table.of(LaneRole, roles, "slot")},
            warnings,
            LanesResult,
            roles=roles,
            grid=grid,
            _samples=samples,
        )


@gs.kernel
def _find_stays(
    before_s: float,
    before: Points,
    times_s: NDArray[np.float64],
    path: Points,
    counted_ticks: int,
    stays: Integers,
) -> tuple[int, int]:
    """Writes a column of the grid's figures for each unbroken stay of a hero in a cell.

    A position holds from its step to the next. Returns the count of stays, and `counted_ticks`.
    """
    count, counted = 0, counted_ticks
    for slot in range(gs.SLOTS):
        x, y, counted = before[slot, 0], before[slot, 1], counted_ticks
        since = np.floor(before_s * _TICKS_PER_SECOND + 0.5)
        for step in range(len(path)):
            now, start = np.floor(times_s[step] * _TICKS_PER_SECOND + 0.5), counted
            if now > counted:
                counted = int(min(now, _LANING_TICKS))
            if since + _LONGEST_TICKS > start and counted > start and not math.isnan(x):
                cell = slot, int(x) // GRID_CELL, int(y) // GRID_CELL
                last = count - 1
                if not count or (stays[0, last], stays[1, last], stays[2, last]) != cell:
                    stays[0, count], stays[1, count], stays[2, count] = cell
                    stays[3, count] = 0
                    count += 1
                stays[3, count - 1] += int(min(counted, since + _LONGEST_TICKS)) - start
            x, y, since = path[step, slot, 0], path[step, slot, 1], now
    return count, counted


def _of_slot(rows: Integers, slot: int) -> Integers:
    start, stop = np.searchsorted(rows[:, 0], (slot, slot + 1))
    return rows[start:stop, 1:]


def _count_samples(track: Track) -> Integers:
    """Sorted rows of slot, OpenDota's cell and the samples in it."""
    x, y = cells_of(track.points, track.seconds[:, None, None] < 0).transpose(2, 0, 1)
    keys = np.ravel_multi_index((np.arange(gs.SLOTS), x, y), _CELLS, "clip")
    keys, counts = np.unique(keys[x >= 0], return_counts=True)
    return np.column_stack((*np.unravel_index(keys, _CELLS), counts))


def _missed_before_the_horn(track: Track) -> int:
    """How many seconds of the pre-game the source lacks. They matter once the lanes are final."""
    seen_s = int(((track.seconds >= -_PRE_GAME_S) & (track.seconds < 0)).sum())
    return _PRE_GAME_S - seen_s if track.readings.reached_s >= _LANING_S else 0


def _role(
    player: gs.Player, grid: Integers, samples: Integers, missed_s: int, early_s: int
) -> LaneRole:
    dwell, own = _of_slot(grid, player.slot), _of_slot(samples, player.slot)
    grids = _completions(dwell, _IN_EACH_AREA // GRID_CELL, missed_s * _TICKS_PER_SECOND)
    zone = _agreed(int(zone_role(each, player.team)) for each in grids) if len(dwell) else None
    found = [
        lane_of_samples(each, player.team)
        for each in _completions(own, cells_of(_IN_EACH_AREA), missed_s + early_s)
    ]
    lane = _agreed(each.lane and int(each.lane) for each in found)
    role = _agreed(each.lane_role and int(each.lane_role) for each in found)
    is_roaming = _agreed(each.is_roaming for each in found)
    return LaneRole(player.slot, player.hero, zone, lane, role, is_roaming)


def _completions(counts: Integers, cells: NDArray[Any], missed: int) -> list[Integers]:
    """The counts as they are, and then with all that was missed added to each cell in turn."""
    return [counts, *(np.vstack((counts, (int(x), int(y), missed))) for x, y in cells if missed)]


def _agreed(outcomes: Iterable[Any]) -> Any:
    distinct = set(outcomes)
    return distinct.pop() if len(distinct) == 1 else None
