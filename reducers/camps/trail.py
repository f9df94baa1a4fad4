"""Where each hero was in the last few seconds."""

import math

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs


class Trail(msgspec.Struct):
    """A sample a second. `points` is by sample, slot and axis."""

    seconds: gs.Seconds = msgspec.field(default_factory=gs.Seconds)
    raw_s: NDArray[np.float64] = msgspec.field(default_factory=lambda: np.zeros(0))
    points: NDArray[np.float32] = msgspec.field(
        default_factory=lambda: np.zeros((0, gs.SLOTS, 2), np.float32)
    )

    def extend(self, batch: gs.Batch) -> None:
        if len(steps := self.seconds.due(batch)[0]):
            self.raw_s = np.concatenate([self.raw_s, batch.steps.raw_s[steps]])
            self.points = np.concatenate([self.points, batch.game.positions(steps)])

    def keep_last(self, length_s: float) -> None:
        is_recent = self.raw_s >= self.seconds.raw_s - length_s
        self.raw_s, self.points = self.raw_s[is_recent], self.points[is_recent]

    def nearest(self, slot: int, camp: gs.Entity, since_s: float, until_s: float) -> float:
        """How near a hero came to a camp in that raw time. Infinite if that is unknown."""
        x, y = self.points[(self.raw_s >= since_s) & (self.raw_s <= until_s), slot].T
        distances = np.hypot(x - (camp.x or math.nan), y - (camp.y or math.nan))
        return float(np.fmin.reduce(distances, initial=math.inf))
