"""OpenDota's seconds, and the steps at which they are sampled.

A second is sampled at the first step whose raw time, rounded half up, reaches it. Samples are
also taken before the horn is known, so they are numbered in raw seconds.
"""

import math
from typing import ClassVar, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.game_time import whole_second
from gem_stream.jit import kernel
from gem_stream.limits import LONGEST_MATCH_S

Floats = NDArray[np.float64]

SAME_S = 1e-6  # times this close differ only by the rounding of a fraction
_CLOSE_S = 2.0


class NewSeconds(NamedTuple):
    """A row for each step that reaches new raw seconds: those from `first` to `last`."""

    step: NDArray[np.intp]
    first: Floats
    last: Floats
    wait_s: Floats  # since the step before; infinite at the start and after a gap


class Seconds(msgspec.Struct):
    """How far the clock has come, for a state that finds the steps at which OpenDota samples.

    `gs.Sampler` does this for you. A second is reached at the first step whose raw time, rounded
    half up, comes to it, and none is reached twice. What happened between steps that are over
    CLOSE_S (2 s) apart is unknown.

    reached: the last raw second that was reached.
    raw_s: the raw time of the last step.
    """

    CLOSE_S: ClassVar[float] = _CLOSE_S

    reached: float = -math.inf
    raw_s: float = -math.inf

    def due(self, batch: Batch, every_s: float = 1) -> tuple[NDArray[np.intp], Floats]:
        """Moves on by a batch. Returns the step and the raw second of each reading that is due.

        Readings lie `every_s` apart, counted from the horn. While the horn is unknown, each whole
        second may turn out to be 0:00, so each is due. A step that follows a long wait stands only
        for the latest reading, and the first after a gap only for one in its own second.
        """
        horn_s, before_s = batch.facts.horn_s, -math.inf if batch.gap else self.raw_s
        room = len(batch) * (3 * math.ceil(1 / every_s) + 1)
        steps, seconds = np.empty(room, np.intp), np.empty(room)
        zero = math.nan if horn_s is None else float(whole_second(horn_s))
        clock = float(before_s), float(self.reached)
        count, self.raw_s, self.reached = _find_due(
            batch.steps.raw_s, *clock, zero, float(every_s), steps, seconds
        )
        return steps[:count], np.sort(seconds[:count])

    def advance(self, batch: Batch) -> NewSeconds:
        """Moves on by a batch, as `due` does. Returns arrays by step that reaches new seconds.

        They are `step`, the `first` and the `last` raw second that it reaches, and `wait_s` since
        the step before, which is infinite at the start and after a gap.
        """
        reached, before_s = self.reached, -math.inf if batch.gap else self.raw_s
        steps, seconds = self.due(batch)
        is_last = steps != np.append(steps[1:], -1)
        step, ends = steps[is_last], np.append(reached, seconds[is_last])
        raw_s = np.fmax(np.append(before_s, batch.steps.raw_s), -math.inf)  # NaN too
        return NewSeconds(step, ends[:-1] + 1, ends[1:], raw_s[step + 1] - raw_s[step])

    def reached_from(self, horn_s: float | None) -> float:
        """The last second reached, counted from the horn. Minus infinity until there is one."""
        if horn_s is None:
            return -math.inf
        return min(self.reached - whole_second(horn_s), LONGEST_MATCH_S)  # a checkpoint may lie


@kernel
def _latest_reading(until: float, zero: float, every_s: float) -> float:
    origin = np.floor(until) if math.isnan(zero) else zero
    return float(origin + np.floor((until - origin) / every_s) * every_s)


@kernel
def _find_due(
    raw_s: Floats,
    before_s: float,
    reached: float,
    zero: float,
    every_s: float,
    steps: NDArray[np.intp],
    seconds: Floats,
) -> tuple[int, float, float]:
    """Returns the count of readings, and the new `before_s` and `reached`.

    The readings of one step come from the latest to the earliest.
    """
    count = 0
    for step in range(len(raw_s)):
        if not math.isfinite(raw_s[step]):
            before_s = -math.inf
            continue
        wait_s, before_s, now = raw_s[step] - before_s, float(raw_s[step]), raw_s[step] + 0.5
        second = latest = _latest_reading(now, zero, every_s)
        is_wanted = wait_s < math.inf or now - latest < 1
        while is_wanted and second > reached + SAME_S and count < len(steps):
            steps[count], seconds[count] = step, second
            count += 1
            second, is_wanted = _latest_reading(second - SAME_S, zero, every_s), wait_s <= _CLOSE_S
        reached = max(reached, latest, float(np.floor(now)))
    return count, before_s, reached
