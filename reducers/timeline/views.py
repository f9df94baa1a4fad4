"""The players, the score, the lead and the lanes in the viewer."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs
from gem_stream.views import Curve, Overlay, Shape, Values, View, hero

from ..lanes.rules import AREAS, areas_of
from ..laning.rows import LANES
from ..view_helpers import Row

Floats = NDArray[np.float64]

_SAMPLED = "x", "y", "health", "max_health", "net_worth", "last_hits", "denies"
_CHANGING = "hero", "level", "kills", "deaths", "assists", "alive"
_LANES_UNTIL_S = 360  # as in the laning report
_SIGNS = np.repeat((1, -1), gs.SLOTS // 2)  # by slot: Radiant less Dire


class TimelineView(View):
    place = 21
    needs = ("hero_samples",)

    def scene(self) -> Iterator[Shape]:
        """`hero_samples` has a row for each slot at each time, so its columns fold into grids."""
        table, changes = self.tables()["hero_samples"], self.rows("hero_changes")
        times_s, *grids = (
            np.ma.filled(table.to_numpy(name).astype(float), math.nan).reshape(-1, gs.SLOTS)
            for name in ("time_s", *_SAMPLED)
        )
        times_s, samples = times_s[:, 0], dict(zip(_SAMPLED, grids, strict=True))
        for slot in range(gs.SLOTS):
            yield Values(times_s, {name: grid[:, slot] for name, grid in samples.items()}, slot)
            yield _changes([row for row in changes if row["slot"] == slot], slot)
        shares = samples["net_worth"] * _SIGNS
        empty_slots = [*set(range(gs.SLOTS)) - {player.slot for player in self.match.players}]
        shares[:, empty_slots] = 0 if self.match.players else math.nan
        yield Curve("lead", "Net worth lead", times_s, shares.sum(axis=1))
        if self.match.facts.horn_s is not None:  # until then, the times are raw
            yield from _lanes(times_s, samples, shares)
        yield Overlay("lead", "Net worth lead", "curve", "lead")
        yield Overlay("net-worth", "Net worth", "ranking", "net_worth")
        yield Overlay("lanes", "Lanes", "groups", "lane")
        # Other views fill these. Without their tables they are blank on air, and no error.
        yield Overlay("win-chance", "Win chance", "odds", "win_chance")
        yield Overlay("buybacks", "Buybacks", "afford", "can_buy_back")


def _changes(changes: list[Row], slot: int) -> Values:
    columns = {name: [row[name] for row in changes] for name in _CHANGING}
    names = {each: each and hero(each) for each in set(columns["hero"])}
    columns["hero_name"] = [names[each] for each in columns["hero"]]
    return Values([row["time_s"] for row in changes], columns, slot)


def _lanes(times_s: Floats, samples: dict[str, Floats], shares: Floats) -> Iterator[Values]:
    """A hero's lane is where it has spent most time so far. From 6:00 on, that stands."""
    start, stop = times_s.searchsorted((0, _LANES_UNTIL_S))
    if start == stop:
        return
    areas = areas_of(np.dstack([samples[axis][start:stop] for axis in "xy"]).astype(np.float32))
    seconds = (areas[..., None] == [AREAS.index(lane) for lane in LANES]).cumsum(axis=0)
    lanes = np.where(seconds.any(axis=-1), seconds.argmax(axis=-1), len(LANES))
    names = np.array([*LANES, None])[lanes]
    for slot in range(gs.SLOTS):
        yield Values(times_s[start:stop], {"lane": names[:, slot]}, slot)
    lanes = np.pad(lanes, ((0, len(times_s) - stop), (0, 0)), "edge")
    leads = {}
    for at, name in enumerate(LANES):
        lead = np.where(is_there := lanes == at, shares[start:], 0).sum(axis=1)
        leads[name] = np.where(is_there.any(axis=1), lead, math.nan)  # an empty lane is not even
    yield Values(times_s[start:], {"lane_leads": leads})


class ScoreView(View):
    needs = ("score_changes",)

    def scene(self) -> Iterator[Values]:
        rows = [row for row in self.rows("score_changes") if row["time_s"] is not None]
        score = {side: [row[side] for row in rows] for side in ("radiant", "dire")}
        yield Values([row["time_s"] for row in rows], {"score": score})
