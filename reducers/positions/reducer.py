"""Where each real hero is, once a second."""

import math
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

import gem_stream as gs

from .losses import position_losses

Points = NDArray[np.float32]  # the last axis is x and y in world units; NaN if unknown

_NEAR_S = 1.0  # a sample this far from a moment says nothing of it
_COLUMNS: dict[str, type] = {"slot": int, "time_s": int, "x": float, "y": float, "raw_s": float}


class PositionsResult(gs.Result, frozen=True, kw_only=True, eq=False):
    """`raw_s` and `points` have a row for each second that was sampled while there was a hero."""

    raw_s: NDArray[np.float64]  # when the sample was taken
    points: Points  # by row and slot
    reached_s: float  # the last second that the clock came to; minus infinity before the horn
    _raw_second: NDArray[np.int64]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PositionsResult):
            return NotImplemented
        return (self.match, self.tables()) == (other.match, other.tables())

    @property
    def seconds(self) -> NDArray[np.int64] | None:
        """By row: the second from the horn. None until the horn has sounded."""
        horn_s = self.match.facts.horn_s
        return None if horn_s is None else self._raw_second - gs.whole_second(horn_s)

    def at(self, slot: int, time_s: float) -> tuple[float, float] | None:
        """The slot's x and y in the sample nearest to a game time, if one is within a second."""
        if slot not in range(gs.SLOTS):
            raise gs.UsageError(f"a slot is 0 to {gs.SLOTS - 1}, not {slot!r}")
        x, y = self.nearest([time_s])[0, int(slot)].tolist()
        return None if math.isnan(x) else (x, y)

    def nearest(self, times_s: ArrayLike) -> Points:
        """`at` for many times at once: an array by time, slot and axis, with NaN for None."""
        wanted, horn_s = np.asarray(times_s, float).ravel(), self.match.facts.horn_s
        if horn_s is None or not len(self.raw_s):
            return np.full((len(wanted), gs.SLOTS, 2), np.nan, np.float32)
        taken = self.raw_s - horn_s
        row = np.searchsorted((taken[:-1] + taken[1:]) / 2, wanted)
        points: Points = self.points[row]
        points[~(abs(taken[row] - wanted) < _NEAR_S)] = np.nan
        return points

    def losses(self, until_s: float) -> list[str]:
        """Why positions are missing between the horn and `until_s`."""
        seconds = self._raw_second if self.seconds is None else self.seconds
        return position_losses(seconds, self.points, self.reached_s, self.match, until_s)

    def tables(self) -> dict[str, gs.Table]:
        row, slot = np.nonzero(~np.isnan(self.points[..., 0]))
        time_s = [None] * len(row) if self.seconds is None else self.seconds[row]
        x, y = self.points[row, slot].T
        values = dict(zip(_COLUMNS, (slot, time_s, x, y, self.raw_s[row]), strict=True))
        return {"positions": gs.Table.from_columns(_COLUMNS, values, key=("slot", "time_s"))}

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import PositionsView

        return [PositionsView(self)]


class PositionsState(msgspec.Struct):
    seconds: gs.Seconds
    raw_second: NDArray[np.int64]
    raw_s: NDArray[np.float64]
    points: Points
    is_done: bool = False


class Positions(gs.Reducer[PositionsState, PositionsResult]):
    """Each real hero once a second, from its spawn to the match's end or to second `until_s`."""

    selection = gs.Selection(looks_up=gs.HEROES)
    state_version = 2

    def __init__(self, until_s: int | None = None) -> None:
        if until_s is not None and not (isinstance(until_s, int) and until_s >= 0):
            raise gs.UsageError(f"until_s is whole seconds after the horn, not {until_s!r}")
        self.until_s = until_s

    @property
    def _last_s(self) -> float:
        return math.inf if self.until_s is None else self.until_s

    def start(self) -> PositionsState:
        no_points = np.zeros((0, gs.SLOTS, 2), np.float32)
        return PositionsState(gs.Seconds(), np.zeros(0, np.int64), np.zeros(0), no_points)

    def fold(self, state: PositionsState, batch: gs.Batch) -> None:
        if not batch.facts.over:
            self._sample(state, batch)
        reached_s = state.seconds.reached_from(batch.facts.horn_s)
        state.is_done = batch.facts.over or reached_s >= self._last_s

    def _sample(self, state: PositionsState, batch: gs.Batch) -> None:
        step, first, last, wait_s = state.seconds.advance(batch)
        if not len(step) or not any(player.entity is not None for player in batch.facts.players):
            return
        # A step that comes long after the one before stands for its own second alone.
        counts = np.where(wait_s <= gs.Seconds.CLOSE_S, last - first + 1, 1).astype(np.intp)
        second = np.repeat(last + 1 - counts.cumsum(), counts) + np.arange(counts.sum())
        step, horn_s = np.repeat(step, counts), batch.facts.horn_s
        points = batch.game.positions(step)
        keep = ~np.isnan(points[:, :, 0]).all(axis=1)
        if horn_s is not None:
            keep &= second - gs.whole_second(horn_s) <= self._last_s
        state.raw_second = np.concatenate((state.raw_second, second[keep].astype(np.int64)))
        state.raw_s = np.concatenate((state.raw_s, batch.steps.raw_s[step[keep]]))
        state.points = np.concatenate((state.points, points[keep]))

    def is_done(self, state: PositionsState) -> bool:
        return state.is_done

    def upgrade(self, saved: Any, version: int) -> PositionsState:
        """Version 1 has the same, beside a copy of the heroes' entities."""
        seconds, samples = gs.Seconds(**saved["track"]["seconds"]), saved["track"]["samples"]
        return PositionsState(seconds, **samples, is_done=saved["is_done"])

    def result(self, state: PositionsState, match: gs.Match) -> PositionsResult:
        result = PositionsResult(
            match=match,
            raw_s=state.raw_s,
            points=state.points,
            reached_s=min(state.seconds.reached_from(match.facts.horn_s), self._last_s),
            _raw_second=state.raw_second,
        )
        warnings = (f"positions are incomplete: {loss}" for loss in result.losses(self._last_s))
        return msgspec.structs.replace(result, warnings=tuple(warnings))
