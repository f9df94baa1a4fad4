"""What the heroes' positions say: their own lanes, their visits, and where incidents happened."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..lanes.rules import AREAS, UNSEEN, Integers, areas_of, lanes_of_seconds
from ..positions.track import Track
from .incidents import DEATH
from .rows import LANES, HeroLane, LaneEvent

Incident = dict[str, Any]  # a row of `Incidents`
Mask = NDArray[np.bool_]

_TO_NEXT_SAMPLE_S = 0.49  # the nearest sample may come just before a landing at the last moment
_JUMP_SHOWS_S = 1.5  # the samples show a jump this long after it, at the latest


def hero_lane(player: gs.Player, areas: Integers, missed_s: int) -> tuple[HeroLane, bool]:
    """From the hero's areas by second. Also whether the seconds missed leave its lane certain."""
    counts = np.bincount(areas, minlength=len(AREAS)).tolist()
    if counts[UNSEEN] == len(areas):
        unknown = None, None, None, None, None, None
        return HeroLane(player.hero, player.side, *unknown, player.slot), False
    top, mid, bot, jungle, base = (
        sum(count for area, count in zip(AREAS, counts, strict=True) if area == name)
        for name in (*LANES, "jungle", "base")
    )
    at, is_certain = lanes_of_seconds(np.array((top, mid, bot)), missed_s)
    lane = (*LANES, None)[int(at)]
    share = None if counts[UNSEEN] else max(top, mid, bot) / len(areas)
    row = HeroLane(player.hero, player.side, lane, share, top, mid, bot, jungle, player.slot, base)
    return row, bool(is_certain)


def visits(own: HeroLane, areas: Integers, from_s: int, least_s: int) -> Iterator[LaneEvent]:
    """The hero's stays in other lanes than its own. `end_s` is None if the end was not seen."""
    edges = np.concatenate(([0], np.flatnonzero(np.diff(areas)) + 1, [len(areas)]))
    for at in np.flatnonzero((edges[:-1] >= from_s) & (np.diff(edges) >= least_s)).tolist():
        start, stop = edges[at : at + 2].tolist()
        lane = AREAS[areas[start]]
        if lane in LANES and lane != own.lane:
            end_s = None if stop < len(areas) and areas[stop] == UNSEEN else stop
            yield LaneEvent(
                start, end_s, "visit", lane, own.hero, own.side, None, own.lane, own.slot
            )


class Placer:
    """Finds where deaths happened and where teleports landed."""

    def __init__(
        self, lanes: Sequence[HeroLane], landing_s: int, least_distance: float, bases_are_mid: bool
    ) -> None:
        self._lanes: dict[int | None, HeroLane] = {each.slot: each for each in lanes}
        self._landing_s, self._least_distance = landing_s, least_distance
        self._bases_are_mid = bases_are_mid
        self.unknown_casters: set[str] = set()  # heroes of two players, who both jumped

    def events(self, incidents: Sequence[Incident], track: Track) -> list[LaneEvent]:
        """A cast after which the hero makes no jump is a cancelled teleport, and is left out."""
        times_s = np.array([each["time_s"] for each in incidents], float)
        after_s = np.append(np.arange(self._landing_s), self._landing_s + _TO_NEXT_SAMPLE_S)
        paths = track.nearest(times_s[:, None] + after_s)
        paths = paths.reshape(len(incidents), self._landing_s + 1, gs.SLOTS, 2)
        moves = np.diff(paths, axis=1, prepend=paths[:, :1])
        jumps = np.hypot(moves[..., 0], moves[..., 1]) >= self._least_distance
        for death in (each for each in incidents if each["kind"] == DEATH):
            # A caster who dies can still jump, by respawning.
            died_after_s = death["time_s"] - times_s[:, None]
            is_dead = (died_after_s >= 0) & (after_s > died_after_s + _JUMP_SHOWS_S)
            jumps[:, :, death["slots"]] &= ~is_dead[..., None]
        found = map(self._event, incidents, jumps, areas_of(paths, self._bases_are_mid))
        return [event for event in found if event]

    def _event(self, incident: Incident, jumps: Mask, areas: Integers) -> LaneEvent | None:
        """`jumps` and `areas` are by second from the incident, and by slot."""
        slots, is_death = incident["slots"], incident["kind"] == DEATH
        if not is_death and not (slots := [slot for slot in slots if jumps[:, slot].any()]):
            return None
        own = self._lanes.get(slots[0]) if len(slots) == 1 else None
        if not own and not is_death:
            self.unknown_casters.add(incident["hero"])
        second = 0 if is_death or not own else jumps[:, own.slot].argmax()
        area = AREAS[areas[second, own.slot]] if own else None
        origin = self._lanes.get(incident["by_slot"]) if is_death else own
        return LaneEvent(
            time_s=gs.whole_second(incident["time_s"]),
            end_s=None,
            kind=incident["kind"],
            lane=area,
            hero=incident["hero"],
            side=own.side if own else incident["side"],
            by=incident["by"],
            from_lane=origin.lane if origin else None,
            slot=own.slot if own else None,
        )
