"""Places on the real map, in world units, and a way to walk between them."""

import math
import random

import numpy as np
from numpy.typing import NDArray

from gem_stream.game_map import newest_landmarks
from gem_stream.simulator.terms import DIRE, RADIANT, at

Point = tuple[float, float]
Track = NDArray[np.float64]  # x and y at each step

PLACES = {each.name: (each.x, each.y) for each in newest_landmarks()}  # for a name that is unique
FOUNTAINS = {RADIANT: (9684.0, 9684.0), DIRE: (23340.0, 22820.0)}
FRONTS = {"top": (10400.0, 21400.0), "mid": (15900.0, 16000.0), "bot": (22300.0, 11200.0)}
JUNGLES = {RADIANT: (17800.0, 13400.0), DIRE: (14700.0, 19400.0)}
SAFE_LANES = {RADIANT: "bot", DIRE: "top"}
# From each side's barracks towards the front.
CREEP_ROUTES = {
    (RADIANT, "top"): [(9800.0, 12600.0)],
    (RADIANT, "mid"): [(11500.0, 11900.0)],
    (RADIANT, "bot"): [(12400.0, 10300.0), (21400.0, 10200.0)],
    (DIRE, "top"): [(20000.0, 22200.0), (11400.0, 22300.0)],
    (DIRE, "mid"): [(20700.0, 20300.0)],
    (DIRE, "bot"): [(22700.0, 19500.0)],
}
# Places are odd multiples of 1/32, so a replay holds them exactly and none is on a border.
_GRAIN = 16


def places_of(kind: str, name: str = "") -> list[Point]:
    """The places of a kind's landmarks whose names end in `name`, from west to east."""
    own = (each for each in newest_landmarks() if each.kind == kind)
    return sorted((each.x, each.y) for each in own if (each.name or "").endswith(name))


def exact(place: Point) -> Point:
    """The nearest place at which a unit can stand."""
    x, y = ((math.floor(axis * _GRAIN) + 0.5) / _GRAIN for axis in place)
    return x, y


def track_through(*corners: tuple[int, float, float]) -> Track:
    """Straight lines at an even pace between corners, each a step and a place."""
    steps, *axes = zip(*corners, strict=True)
    every = np.arange(steps[0], steps[-1] + 1)
    places = np.stack([np.interp(every, steps, axis) for axis in axes], axis=1)
    return np.asarray((np.floor(places * _GRAIN) + 0.5) / _GRAIN)


def near(rng: random.Random, centre: Point, reach: float) -> Point:
    return centre[0] + rng.uniform(-reach, reach), centre[1] + rng.uniform(-reach, reach)


class Walker:
    """Lays a track, a corner at a time."""

    def __init__(self, rng: random.Random, step: int, place: Point, speed: float) -> None:
        self._rng, self._speed = rng, speed
        self._corners = [(step, *place)]

    @property
    def step(self) -> int:
        return self._corners[-1][0]

    @property
    def place(self) -> Point:
        return self._corners[-1][1:]

    def stand(self, until: int) -> None:
        if until > self.step:
            self._corners.append((until, *self.place))

    def jump(self, step: int, place: Point) -> None:
        self.stand(step - 1)
        self._corners.append((step, *place))

    def walk(self, goal: Point, until: int | None = None) -> None:
        """Walk towards the goal, and stop short of it at the step `until`."""
        needed = max(at(math.dist(self.place, goal) / self._speed), 1)
        steps = needed if until is None else min(needed, until - self.step)
        if steps > 0:
            x, y = (a + (b - a) * steps / needed for a, b in zip(self.place, goal, strict=True))
            self._corners.append((self.step + steps, x, y))

    def loiter(self, centre: Point, reach: float, until: int, rest_s: float) -> None:
        while self.step < until:
            self.walk(near(self._rng, centre, reach), until)
            self.stand(min(self.step + at(self._rng.uniform(0, 2 * rest_s)), until))

    def track(self) -> Track:
        return track_through(*self._corners)
