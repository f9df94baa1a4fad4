"""The viewer's time is `elapsed_s`: seconds of the recording, which run on in a pause.

Tables go by game time, which stands still then, and has no zero until the horn.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.facts import Facts
from gem_stream.events.match import CLOCK_ERROR_S
from gem_stream.wire.ids import TICKS_PER_SECOND

Floats = NDArray[np.float64]

NO_CLOCK = -1e9  # the raw time of steps that come before the first with a clock


class Hole(NamedTuple):
    """A gap in the source."""

    start_s: float
    end_s: float
    cause: str


class Clock(NamedTuple):
    """Each step so far. It does not change when more come."""

    elapsed_s: Floats
    raw_s: Floats  # never falls
    paused: Floats
    facts: tuple[tuple[float, Facts], ...]  # each from its elapsed time on
    holes: tuple[Hole, ...]

    @property
    def edge_s(self) -> float:
        return float(self.elapsed_s[-1])

    @property
    def zero_s(self) -> float | None:
        """The raw time of 0:00: the horn's, or until then the game's own estimate."""
        facts = self.facts[-1][1]
        return facts.expected_horn_s if facts.horn_s is None else facts.horn_s

    def facts_at(self, elapsed_s: float) -> Facts:
        return next(facts for since_s, facts in reversed(self.facts) if since_s <= elapsed_s)

    def is_paused(self, elapsed_s: float) -> bool:
        return bool(self.paused[self.elapsed_s.searchsorted(elapsed_s, "right") - 1])

    def raw_at(self, elapsed_s: float | Floats) -> Any:
        """Between two steps the clock runs on, up to the time of the later one."""
        step = self.elapsed_s.searchsorted(elapsed_s, "right") - 1
        later = self.raw_s[np.minimum(step + 1, len(self.raw_s) - 1)]
        run_s = (elapsed_s - self.elapsed_s[step]) * (1 - self.paused[step])
        return np.minimum(self.raw_s[step] + run_s, later)

    def game_time(self, raw_s: float) -> float | None:
        if self.zero_s is None or raw_s < NO_CLOCK / 2:
            return None
        return round(float(raw_s) - self.zero_s, 3) + 0.0  # the sum ends any -0.0

    def passed_at(self, elapsed_s: float | Floats) -> Any:
        """The raw time up to which all has happened. A pause's own time passes as it ends."""
        raw_s = self.raw_at(elapsed_s)
        is_still_to_pass = self.last_at(raw_s) > elapsed_s + 2 * CLOCK_ERROR_S
        return raw_s + np.where(is_still_to_pass, -CLOCK_ERROR_S, CLOCK_ERROR_S)

    def last_at(self, raw_s: float | Floats) -> Any:
        """The last moment that has this raw time."""
        step = np.maximum(self.raw_s.searchsorted(raw_s + CLOCK_ERROR_S, "right") - 1, 0)
        later = self.elapsed_s[np.minimum(step + 1, len(self.raw_s) - 1)]
        run_s = np.maximum(raw_s - self.raw_s[step], 0)
        return np.minimum(self.elapsed_s[step] + run_s * (run_s > CLOCK_ERROR_S), later)

    def moment_of(self, raw_s: float) -> float:
        """Where to go for this raw time: for a pause's own, to its start."""
        first, stop = self.raw_s.searchsorted((raw_s - CLOCK_ERROR_S, raw_s + CLOCK_ERROR_S))
        paused = self.paused[first:stop].nonzero()[0]
        return float(self.elapsed_s[first + paused[0]] if len(paused) else self.last_at(raw_s))


class ClockKeeper:
    """Adds to arrays that have room to spare, so that a `Clock` is no copy."""

    def __init__(self) -> None:
        self._steps, self._count = np.empty((3, 1024)), 0
        self._first_tick = 0
        self.clock: Clock | None = None

    def take(self, batch: Batch) -> None:
        before, steps = self.clock, batch.steps
        if before is None:
            self._first_tick = int(steps.net_tick[0])
        start, self._count = self._count, self._count + len(batch)
        if self._count > self._steps.shape[1]:
            self._steps = np.concatenate((self._steps[:, :start], np.empty((3, self._count))), 1)
        last = (before.edge_s, before.raw_s[-1]) if before else (0, NO_CLOCK)
        times = (steps.net_tick - self._first_tick) / TICKS_PER_SECOND, steps.raw_s
        new = self._steps[:, start : self._count]
        new[:2] = np.fmax.accumulate(np.fmax(times, np.array(last)[:, None]), axis=1)
        new[2], since_s = steps.paused, float(new[0, 0])
        facts, holes = (before.facts, before.holes) if before else ((), ())
        if not facts or facts[-1][1] != batch.facts:
            facts = *facts, (since_s if facts else -math.inf, batch.facts)
        if batch.gap:
            holes = *holes, Hole(last[0], since_s, batch.gap.cause)
        elapsed_s, raw_s, paused = self._steps[:, : self._count]
        self.clock = Clock(elapsed_s, raw_s, paused, facts, holes)
