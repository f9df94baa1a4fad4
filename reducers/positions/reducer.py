"""Where each real hero is, once a second."""

import math

import msgspec
import numpy as np
from numpy.typing import ArrayLike

import gem_stream as gs

from .._teams import SLOTS
from .._track import HERO_POSITIONS, ArrayResult, Points, Samples, Track, nowhere, position_losses

_NEAR_S = 1.0  # a sample this far from a moment says nothing of it
_COLUMNS: dict[str, type] = {"slot": int, "time_s": int, "x": float, "y": float, "raw_s": float}


class PositionsResult(ArrayResult, frozen=True, kw_only=True):
    _samples: Samples
    reached_s: float  # the last second that the clock came to; minus infinity before the horn

    def at(self, slot: int, time_s: float) -> tuple[float, float] | None:
        """The slot's x and y in the sample nearest to a game time, if one is within a second."""
        if slot not in range(SLOTS):
            raise gs.UsageError(f"a slot is 0 to {SLOTS - 1}, not {slot!r}")
        x, y = self.nearest([time_s])[0, int(slot)].tolist()
        return None if math.isnan(x) else (x, y)

    def nearest(self, times_s: ArrayLike) -> Points:
        """`at` for many times at once: an array by time, slot and axis, with NaN for None."""
        wanted, horn_s = np.asarray(times_s, float).ravel(), self.match.facts.horn_s
        if horn_s is None or not len(self._samples.raw_s):
            return nowhere(len(wanted), SLOTS, 2)
        taken = self._samples.raw_s - horn_s
        row = np.searchsorted((taken[:-1] + taken[1:]) / 2, wanted)
        points: Points = self._samples.points[row]
        points[~(abs(taken[row] - wanted) < _NEAR_S)] = np.nan
        return points

    def losses(self, until_s: float) -> list[str]:
        """Why positions are missing between the horn and `until_s`."""
        return position_losses(self._samples, self.reached_s, self.match, until_s)

    def tables(self) -> dict[str, gs.Table]:
        samples, horn_s = self._samples, self.match.facts.horn_s
        row, slot = np.nonzero(~np.isnan(samples.points[..., 0]))
        times = [None] * len(row) if horn_s is None else samples.seconds(horn_s)[row].tolist()
        x, y = samples.points[row, slot].T.tolist()
        rows = zip(slot.tolist(), times, x, y, samples.raw_s[row].tolist(), strict=True)
        return {"positions": gs.Table(_COLUMNS, rows)}

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import PositionsView

        return [PositionsView(self)]


class PositionsState(msgspec.Struct):
    track: Track
    is_done: bool = False


class Positions(gs.Reducer[PositionsState, PositionsResult]):
    """Each real hero once a second, from its spawn to the match's end or to second `until_s`."""

    selection = HERO_POSITIONS

    def __init__(self, until_s: int | None = None) -> None:
        if until_s is not None and not (isinstance(until_s, int) and until_s >= 0):
            raise gs.UsageError(f"until_s is whole seconds after the horn, not {until_s!r}")
        self.until_s = until_s

    @property
    def _last_s(self) -> float:
        return math.inf if self.until_s is None else self.until_s

    def start(self) -> PositionsState:
        return PositionsState(Track.new())

    def fold(self, state: PositionsState, batch: gs.Batch) -> None:
        state.track.fold(batch, self._last_s)
        reached_s = state.track.seconds.reached_from(batch.facts.horn_s)
        state.is_done = batch.facts.over or reached_s >= self._last_s

    def is_done(self, state: PositionsState) -> bool:
        return state.is_done

    def result(self, state: PositionsState, match: gs.Match) -> PositionsResult:
        samples, reached_s = (
            state.track.samples,
            state.track.seconds.reached_from(match.facts.horn_s),
        )
        losses = position_losses(samples, reached_s, match, self._last_s)
        warnings = tuple(f"positions are incomplete: {loss}" for loss in losses)
        return PositionsResult(
            match=match,
            warnings=warnings,
            _samples=samples,
            reached_s=min(reached_s, self._last_s),
        )
