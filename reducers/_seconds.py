"""Finds the steps at which OpenDota takes its once-a-second samples.

A second is sampled at the first step whose raw time, rounded half up, reaches it. Seconds here
are raw ones, as samples are taken before the horn is known: subtract `whole(horn_s)` later.
"""

import math
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

CLOSE_S = 2.0  # what happened between two steps further apart than this is unknown
_LAST_SECOND = 1e6  # as far as the clock goes; a damaged checkpoint may claim more


def whole(seconds: float) -> int:
    return math.floor(seconds + 0.5)


class Openings(NamedTuple):
    """A row for each step that reaches new seconds: those from `first` to `last`."""

    step: NDArray[np.intp]
    first: NDArray[np.float64]
    last: NDArray[np.float64]
    wait_s: NDArray[np.float64]  # since the step before; infinite at the start and after a gap


class Seconds(msgspec.Struct):
    """How far the clock has come. A clock that goes back opens no second twice."""

    reached: float = -math.inf
    raw_s: float = -math.inf  # of the last step

    def advance(self, batch: gs.Batch) -> Openings:
        before = -math.inf if batch.gap else self.raw_s
        raw_s = np.fmax(np.concatenate(([before], batch.steps.raw_s)), -math.inf)  # NaN too
        seconds = np.floor(raw_s + 0.5)
        seconds[0] = self.reached
        reached = np.maximum.accumulate(seconds)
        self.reached, self.raw_s = float(reached[-1]), float(raw_s[-1])
        step = (reached[1:] > reached[:-1]).nonzero()[0]
        return Openings(step, reached[step] + 1, reached[step + 1], raw_s[step + 1] - raw_s[step])

    def reached_from(self, horn_s: float | None) -> float:
        """The last second opened, counted from the horn. Minus infinity until there is one."""
        return -math.inf if horn_s is None else min(self.reached - whole(horn_s), _LAST_SECOND)
