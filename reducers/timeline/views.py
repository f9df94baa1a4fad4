"""The players, the score, the lead and the lanes in the viewer."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs
from gem_stream.views import Curve, Overlay, Shape, Values, View, hero

from ..lanes.rules import AREAS, areas_of
from .reducer import SAMPLED, Change, TimelineResult
from .score import ScoreResult

_LANES = "top", "mid", "bot"  # of equals, the first
_LANES_UNTIL_S = 360  # as in the laning report
_SIGNS = np.repeat((1, -1), gs.SLOTS // 2)  # by slot: Radiant less Dire


class TimelineView(View[TimelineResult]):
    place = 21

    def scene(self) -> Iterator[Shape]:
        times_s, samples = self.result.times_s, self.result.samples
        for slot in range(gs.SLOTS):
            yield Values(times_s, dict(zip(SAMPLED, samples[:, slot].T, strict=True)), slot)
            yield _changes([each for each in self.result.changes if each.slot == slot], slot)
        shares = samples[..., SAMPLED.index("net_worth")] * _SIGNS
        empty_slots = [*set(range(gs.SLOTS)) - {player.slot for player in self.match.players}]
        shares[:, empty_slots] = 0 if self.match.players else math.nan
        yield Curve("lead", "Net worth lead", times_s, shares.sum(axis=1))
        yield from _lanes(times_s, samples, shares)
        yield Overlay("lead", "Net worth lead", "curve", "lead")
        yield Overlay("net-worth", "Net worth", "ranking", "net_worth")
        yield Overlay("lanes", "Lanes", "groups", "lane")


def _changes(changes: list[Change], slot: int) -> Values:
    columns = {name: [getattr(each, name) for each in changes] for name in Change._fields}
    names = {each: each and hero(each) for each in set(columns["hero"])}
    columns["hero_name"] = [names[each] for each in columns["hero"]]
    del columns["slot"]
    return Values(columns.pop("time_s"), columns, slot)


def _lanes(
    times_s: NDArray[np.float64], samples: NDArray[np.float32], shares: NDArray[np.float64]
) -> Iterator[Values]:
    """A hero's lane is where it has spent most time so far. From 6:00 on, that stands."""
    start, stop = times_s.searchsorted((0, _LANES_UNTIL_S))
    if start == stop:
        return
    areas = areas_of(samples[start:stop, :, :2])
    seconds = (areas[..., None] == [AREAS.index(lane) for lane in _LANES]).cumsum(axis=0)
    lanes = np.where(seconds.any(axis=-1), seconds.argmax(axis=-1), len(_LANES))
    names = np.array([*_LANES, None])[lanes]
    for slot in range(gs.SLOTS):
        yield Values(times_s[start:stop], {"lane": names[:, slot]}, slot)
    lanes = np.pad(lanes, ((0, len(times_s) - stop), (0, 0)), "edge")
    leads = {n: np.where(lanes == at, shares[start:], 0).sum(axis=1) for at, n in enumerate(_LANES)}
    yield Values(times_s[start:], {"lane_leads": leads})


class ScoreView(View[ScoreResult]):
    def scene(self) -> Iterator[Values]:
        rows = [row for row in self.rows("score_changes") if row["time_s"] is not None]
        score = {side: [row[side] for row in rows] for side in ("radiant", "dire")}
        yield Values([row["time_s"] for row in rows], {"score": score})
