"""Columns of the combat log that several topics work out in the same way."""

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs


def stated_seconds(batch: gs.Batch, entries: NDArray[np.int64]) -> NDArray[np.float64]:
    """The raw time that each of these entries states, or else its packet's, rounded half up.

    OpenDota times a combat entry by this second.
    """
    stated_s, raw_s = batch.combat.timestamp[entries], batch.steps.raw_s[batch.combat.step[entries]]
    seconds: NDArray[np.float64] = np.floor(np.where(np.isnan(stated_s), raw_s, stated_s) + 0.5)
    return seconds


def sources_of(batch: gs.Batch) -> gs.Names:
    """By entry: the unit that did it, or its owner's hero for a summon or an illusion."""
    combat, owners = batch.combat, gs.names_of(batch, "damage_source")
    return gs.Names(np.where(owners.fits("*"), owners.codes, combat.attacker), owners.names)
