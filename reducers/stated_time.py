"""OpenDota's time for a combat entry."""

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs


def stated_seconds(batch: gs.Batch, entries: NDArray[np.int64]) -> NDArray[np.float64]:
    """The raw time that each of these entries states, or else its packet's, rounded half up."""
    stated_s, raw_s = batch.combat.timestamp[entries], batch.steps.raw_s[batch.combat.step[entries]]
    seconds: NDArray[np.float64] = np.floor(np.where(np.isnan(stated_s), raw_s, stated_s) + 0.5)
    return seconds
