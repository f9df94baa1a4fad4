"""What the heroes' positions say: their own lanes, their visits, and where incidents happened."""

from collections.abc import Iterator, Sequence

import numpy as np

import gem_stream as gs

from ._incidents import DEATH, Incident
from ._seconds import whole
from ._track import Points
from .lanes.rules import Integers, cells_of, lanes_of_cells
from .laning.rows import JUNGLE, LANES, HeroLane, LaneEvent
from .positions.reducer import PositionsResult

_UNSEEN = 6
_AREAS = None, "bot", "mid", "top", JUNGLE, JUNGLE, None  # by OpenDota's lane, then _UNSEEN


def areas_of(points: Points) -> Integers:
    """Indexes into _AREAS."""
    return np.where(np.isnan(points[..., 0]), _UNSEEN, lanes_of_cells(cells_of(points)))


def hero_lane(player: gs.Player, areas: Integers) -> HeroLane:
    """`areas` are the hero's, by second."""
    counts = np.bincount(areas, minlength=len(_AREAS)).tolist()
    if counts[_UNSEEN] == len(areas):
        return HeroLane(player.hero, player.side, None, None, None, None, None, None, player.slot)
    top, mid, bot, jungle = (
        sum(count for area, count in zip(_AREAS, counts, strict=True) if area == name)
        for name in (*LANES, JUNGLE)
    )
    most = max(top, mid, bot)
    lane = LANES[(top, mid, bot).index(most)] if most else None
    share = None if counts[_UNSEEN] else most / len(areas)
    return HeroLane(player.hero, player.side, lane, share, top, mid, bot, jungle, player.slot)


def visits(own: HeroLane, areas: Integers, from_s: int, least_s: int) -> Iterator[LaneEvent]:
    """A visit whose end was not seen has none."""
    edges = np.concatenate(([0], np.flatnonzero(np.diff(areas)) + 1, [len(areas)]))
    for at in np.flatnonzero((edges[:-1] >= from_s) & (np.diff(edges) >= least_s)).tolist():
        start, stop = edges[at : at + 2].tolist()
        lane = _AREAS[areas[start]]
        if lane in LANES and lane != own.lane and own.top is not None:
            end_s = None if stop < len(areas) and areas[stop] == _UNSEEN else stop
            yield LaneEvent(start, end_s, "visit", lane, own.hero, own.side, None, own.lane)


def place(
    incidents: Sequence[Incident],
    positions: PositionsResult,
    lanes: Sequence[HeroLane],
    landing_s: int,
    least_distance: float,
) -> Iterator[LaneEvent]:
    """A cast after which the hero stays near is a cancelled teleport, and is left out."""
    lane_of = {each.hero: each.lane for each in lanes if each.hero}
    times_s = np.array([each.time_s for each in incidents])[:, None] + np.arange(landing_s + 1)
    paths = positions.nearest(times_s)
    areas = areas_of(paths)
    for number, incident in enumerate(incidents):
        named = [player for player in positions.match.players if player.hero == incident.hero]
        if not named:
            continue
        player = next((each for each in named if each.team == incident.team), named[0])
        rows = slice(number * (landing_s + 1), (number + 1) * (landing_s + 1)), player.slot
        is_far = np.hypot(*(paths[rows] - paths[rows][0]).T) >= least_distance
        if incident.kind == DEATH:
            second, from_lane = 0, lane_of.get(incident.by or "")
        elif is_far.any():
            second = int(is_far.argmax())
            from_lane = next(each.lane for each in lanes if each.slot == player.slot)
        else:
            continue
        what = incident.kind, _AREAS[areas[rows][second]], incident.hero, player.side
        yield LaneEvent(whole(incident.time_s), None, *what, incident.by, from_lane)
