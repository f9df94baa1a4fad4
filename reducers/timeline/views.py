"""The players, the score, the lead and the lanes in the viewer."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs
from gem_stream.views import Curve, Overlay, Shape, Values, View, hero

from ..lanes.rules import AREAS, UNSEEN, Integers, areas_of, lanes_of_seconds
from ..laning.rows import LANES
from ..view_helpers import Row

Floats = NDArray[np.float64]

_SAMPLED = "x", "y", "health", "max_health", "net_worth", "last_hits", "denies"
_CHANGING = "hero", "level", "kills", "deaths", "assists", "alive"
_LANES_UNTIL_S = 360  # as in the laning report
_HALF_S = 0.51  # it rounds as `gs.whole_second` does, with room for a table's rounded times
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
            yield from _lanes(self.match, times_s, samples, shares)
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


def _lanes(
    match: gs.Match, times_s: Floats, samples: dict[str, Floats], shares: Floats
) -> Iterator[Values]:
    """Each hero's lane by the laning report's rule, for the time so far. From 6:00 on, it stands.

    The leads are unknown while any hero's lane is, as that hero may belong to any of them.
    """
    horn_s = match.facts.horn_s or 0
    seconds = np.floor(times_s + horn_s + _HALF_S) - gs.whole_second(horn_s)
    start, stop = seconds.searchsorted((0, _LANES_UNTIL_S))
    if start == stop:
        return
    early = slice(start, stop + 1)  # the first later sample shows if the time before it was missed
    areas = areas_of(np.dstack([samples[axis][early] for axis in "xy"]).astype(np.float32))
    in_lanes_s, missed_s = _time_so_far(seconds[early], areas)
    lanes, is_certain = lanes_of_seconds(in_lanes_s, missed_s)
    names = np.array([*LANES, None])[lanes]
    for slot in range(gs.SLOTS):
        yield Values(times_s[early], {"lane": names[:, slot]}, slot)
    has_hero = (areas != UNSEEN).any(axis=0)
    has_hero[[each.slot for each in match.players if each.entity is not None]] = True
    lanes[~is_certain[:, has_hero].all(axis=1)] = -1
    lanes = np.pad(lanes, ((0, len(times_s) - start - len(lanes)), (0, 0)), "edge")
    leads = {}
    for at, name in enumerate(LANES):
        lead = np.where(is_there := lanes == at, shares[start:], 0).sum(axis=1)
        leads[name] = np.where(is_there.any(axis=1), lead, math.nan)  # an empty lane is not even
    yield Values(times_s[start:], {"lane_leads": leads})


def _time_so_far(seconds: Floats, areas: Integers) -> tuple[Integers, Integers]:
    """By sample and slot: the seconds since the horn in each lane, and those that were missed."""
    due_s = np.minimum(seconds + 1, _LANES_UNTIL_S).astype(np.int64)
    # A sample stands for the seconds since the one before it, or after a long wait for its own.
    is_close = np.diff(seconds, prepend=-1) <= gs.Seconds.CLOSE_S
    worth_s = np.where(is_close, np.diff(due_s, prepend=0), seconds < _LANES_UNTIL_S)[:, None]
    is_in_lane = areas[..., None] == [AREAS.index(lane) for lane in LANES]
    seen_s = ((areas != UNSEEN) * worth_s).cumsum(axis=0)
    return (is_in_lane * worth_s[..., None]).cumsum(axis=0), due_s[:, None] - seen_s


class ScoreView(View):
    needs = ("score_changes",)

    def scene(self) -> Iterator[Values]:
        rows = [row for row in self.rows("score_changes") if row["time_s"] is not None]
        score = {side: [row[side] for row in rows] for side in ("radiant", "dire")}
        yield Values([row["time_s"] for row in rows], {"score": score})
