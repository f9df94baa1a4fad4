"""Says why positions are missing."""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

_FIELDS = tuple(f"CBodyComponent.m_{name}" for name in ("cellX", "cellY", "vecX", "vecY"))


def position_losses(
    seconds: NDArray[np.int64],
    points: NDArray[np.float32],
    reached_s: float,
    match: gs.Match,
    until_s: float,
) -> list[str]:
    """Between the horn and `until_s`, which may be infinite."""
    if lacking := [name for name in _FIELDS if name not in match.header.schema.ids_by_name]:
        return [f"this build has no {', '.join(lacking)}"]
    losses = _holes(seconds, points, match, int(min(reached_s, until_s))) if reached_s >= 0 else []
    is_short = reached_s < (until_s if math.isfinite(until_s) else 0)
    if is_short and (why := gs.Causes(match).unreached(reached_s)):
        losses.append(why)
    return losses


def _holes(
    seconds: NDArray[np.int64], points: NDArray[np.float32], match: gs.Match, last_s: int
) -> list[str]:
    causes = gs.Causes(match)
    if not match.players:
        return [causes.NO_PLAYERS]
    inside = (seconds >= 0) & (seconds <= last_s)
    unreadable = causes.unreadable(*gs.HEROES.classes, "CDOTA_PlayerResource")
    holes = Counter[str]()  # seconds by cause
    edges = np.concatenate(([-1], seconds[inside], [last_s + 1]))
    for at in np.flatnonzero(np.diff(edges) > 1).tolist():
        holes[causes.unsampled(int(edges[at]) + 1)] += int(edges[at + 1] - edges[at]) - 1
    no_hero = unreadable or "the hero is absent or out of view, or its position is unreadable"
    if holes and (unreadable or not len(seconds)):
        holes = Counter({no_hero: holes.total()})
    losses = [f"for {count} of {last_s + 1} seconds, {why}" for why, count in holes.items()]
    is_lost = np.isnan(points[inside, :, 0]).sum(axis=0)
    if slots := [player.slot for player in match.players if is_lost[player.slot]]:
        losses.append(f"at times in slot {causes.spans(slots)}, {no_hero}")
    return losses
