"""OpenDota's seconds, and the steps at which it takes its once-a-second samples.

A second is sampled at the first step whose raw time, rounded half up, reaches it. Samples are
also taken before the horn is known, so they are numbered in raw seconds.
"""

import math
from typing import ClassVar, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.limits import LONGEST_MATCH_S


def whole_second(seconds: float) -> int:
    """Rounded half up. OpenDota's second is `whole_second(raw_s) - whole_second(horn_s)`."""
    return math.floor(seconds + 0.5)


class NewSeconds(NamedTuple):
    """A row for each step that reaches new raw seconds: those from `first` to `last`."""

    step: NDArray[np.intp]
    first: NDArray[np.float64]
    last: NDArray[np.float64]
    wait_s: NDArray[np.float64]  # since the step before; infinite at the start and after a gap


class Seconds(msgspec.Struct):
    """How far the clock has come, for a reducer's state. No second is reached twice."""

    CLOSE_S: ClassVar[float] = 2.0  # what happened between steps further apart is unknown

    reached: float = -math.inf
    raw_s: float = -math.inf  # of the last step

    def advance(self, batch: Batch) -> NewSeconds:
        before = -math.inf if batch.gap else self.raw_s
        raw_s = np.fmax(np.concatenate(([before], batch.steps.raw_s)), -math.inf)  # NaN too
        seconds = np.floor(raw_s + 0.5)
        seconds[0] = self.reached
        reached = np.maximum.accumulate(seconds)
        self.reached, self.raw_s = float(reached[-1]), float(raw_s[-1])
        step = (reached[1:] > reached[:-1]).nonzero()[0]
        wait_s = raw_s[step + 1] - raw_s[step]
        return NewSeconds(step, reached[step] + 1, reached[step + 1], wait_s)

    def reached_from(self, horn_s: float | None) -> float:
        """The last second reached, counted from the horn. Minus infinity until there is one."""
        if horn_s is None:
            return -math.inf
        return min(self.reached - whole_second(horn_s), LONGEST_MATCH_S)  # a checkpoint may lie
