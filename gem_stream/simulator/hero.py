"""A hero of a script: where it is at each step, and the errands and deaths that change that."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gem_stream.heroes import hero_name
from gem_stream.simulator.terms import SIDES, SPAWN, at
from gem_stream.simulator.terrain import FOUNTAINS, Point, Track, track_through

CHANNEL_STEPS = at(3)  # of a teleport
STILL_STEPS = at(2)  # before a death, and around a teleport, so that its place is beyond doubt
LONGEST_WALK = at(60)
_HURRY = 450 / at(1)  # units a step


class Role(IntEnum):
    CARRY = 0
    MID = 1
    OFFLANER = 2
    SOFT_SUPPORT = 3
    HARD_SUPPORT = 4


class Teleport(NamedTuple):
    step: int
    is_cancelled: bool


class Downtime(NamedTuple):
    """A hero dies, and is back at `revival`."""

    step: int
    revival: int
    reincarnates: bool


@dataclass(eq=False)
class Hero:
    slot: int
    team: int
    hero_id: int
    role: Role
    lane: str
    track: Track  # from SPAWN until well after the match's end
    roams: bool = False
    downtimes: list[Downtime] = field(default_factory=list)
    teleports: list[Teleport] = field(default_factory=list)
    busy: list[tuple[int, int]] = field(default_factory=list)  # no errand may touch these steps

    def __post_init__(self) -> None:
        self.name, self.side = hero_name(self.hero_id), SIDES[self.team]
        self.is_core = self.role <= Role.OFFLANER

    def position(self, step: int) -> Point:
        x, y = self.track[step - SPAWN].tolist()
        return x, y

    def is_alive(self, step: int) -> bool:
        return not any(downtime.step <= step < downtime.revival for downtime in self.downtimes)

    def is_free(self, first: int, last: int) -> bool:
        return not any(start <= last and first <= end for start, end in self.busy)

    def visit(self, place: Point, arrival: int, departure: int) -> bool:
        """Leave the track in time to stand at the place, and return to it. False if it cannot."""
        before = self.track[: arrival - SPAWN + 1][::-1]
        there = _steps_to_meet(before, place)
        back = _steps_to_meet(self.track[departure - SPAWN :], place)
        if there is None or back is None or not self.is_free(arrival - there, departure + back):
            return False
        leaves = arrival - there
        self._lay((leaves, *self.position(leaves)), (arrival, *place))
        self._stand_and_return(place, arrival, departure)
        return True

    def die(self, step: int, revival: int, reincarnates: bool = False) -> None:
        """Fall, and revive on the spot or at the fountain, from which it teleports to its track."""
        self.downtimes.append(Downtime(step, revival, reincarnates))
        stunned = step - STILL_STEPS
        place = self.position(stunned)
        if reincarnates:
            self._stand_and_return(place, stunned, revival)
            return
        cast, fountain = revival + STILL_STEPS, FOUNTAINS[self.team]
        landing = cast + CHANNEL_STEPS
        self.teleports.append(Teleport(cast, is_cancelled=False))
        self._lay((stunned, *place), (revival - 1, *place))
        self._lay((revival, *fountain), (landing - 1, *fountain))
        self._stand_and_return(self.position(landing), landing, landing + STILL_STEPS)

    def _stand_and_return(self, place: Point, first: int, last: int) -> None:
        back = last + (_steps_to_meet(self.track[last - SPAWN :], place) or 1)
        self._lay((first, *place), (last, *place), (back, *self.position(back)))

    def _lay(self, *corners: tuple[int, float, float]) -> None:
        first, last = corners[0][0], corners[-1][0]
        self.track[first - SPAWN : last - SPAWN + 1] = track_through(*corners)
        self.busy.append((first, last))


def _steps_to_meet(track: Track, place: Point) -> int | None:
    """The steps in which somebody who hurries from the place can be on the track."""
    distances = np.hypot(*(track[1:LONGEST_WALK] - place).T)
    reached = np.flatnonzero(distances <= _HURRY * np.arange(1, len(distances) + 1))
    return int(reached[0]) + 1 if len(reached) else None
