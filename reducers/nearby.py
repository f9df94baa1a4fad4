"""Picks, from frequent entity events, the few that may belong to a rare event."""

from collections.abc import Iterable

import numpy as np

import gem_stream as gs

from .constants import SAME_EVENT_S


def entities_near(batch: gs.Batch, steps: Iterable[int]) -> dict[int, set[int]]:
    """By step: the indexes of the entities that have an event within a moment of these steps.

    The batch's first and last step count among them, as a rare event may lie just outside it.
    """
    entities, raw_s = batch.entities, batch.steps.raw_s
    found: dict[int, set[int]] = {}
    if len(entities.step):
        times_s = np.sort(raw_s[[0, -1, *steps]])
        own_s = raw_s[entities.step]
        next_s = times_s.take(times_s.searchsorted(own_s - SAME_EVENT_S), mode="clip")
        is_near = next_s <= own_s + SAME_EVENT_S
        for step, index in zip(
            entities.step[is_near].tolist(), entities.index[is_near].tolist(), strict=True
        ):
            found.setdefault(step, set()).add(index)
    return found
