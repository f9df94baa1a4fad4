"""What a script holds. Time is in steps of two ticks from the horn, and pauses take none."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Track = NDArray[np.float64]  # x and y at each step

STEPS_PER_SECOND = 15
SPAWN = -90 * STEPS_PER_SECOND
RADIANT, DIRE, NEUTRAL = 2, 3, 4
TEAMS = (RADIANT, DIRE)
STARTING_GOLD = 600
CHANNEL_STEPS = 3 * STEPS_PER_SECOND  # of a teleport


def at(seconds: float) -> int:
    return round(seconds * STEPS_PER_SECOND)


def enemy_of(team: int) -> int:
    return RADIANT + DIRE - team


class DraftStep(NamedTuple):
    step: int  # from the start of the recording, unlike every other step
    is_pick: bool
    team: int
    hero_id: int


class Pause(NamedTuple):
    step: int
    seconds: int


class Teleport(NamedTuple):
    step: int
    is_cancelled: bool


class Downtime(NamedTuple):
    """A hero dies, and is back at `revival`."""

    step: int
    revival: int
    reincarnates: bool


class Death(NamedTuple):
    victim: int
    killer: int
    downtime: Downtime
    by_summon: bool


@dataclass
class Hero:
    slot: int
    team: int
    hero_id: int
    name: str
    is_core: bool
    lane: str
    track: Track  # from SPAWN
    downtimes: list[Downtime] = field(default_factory=list)
    teleports: list[Teleport] = field(default_factory=list)

    def position(self, step: int) -> Point:
        x, y = self.track[step - SPAWN].tolist()
        return x, y

    def is_alive(self, step: int) -> bool:
        return not any(downtime.step <= step < downtime.revival for downtime in self.downtimes)


class Illusion(NamedTuple):
    slot: int
    born: int
    track: Track  # it dies at the end of it


class Cast(NamedTuple):
    step: int
    slot: int
    ability: int  # 0 to 3
    cooldown_s: int
    target: int  # a slot; the caster's own for a buff
    damage: int
    lasts: int  # the steps of its modifier


class Strike(NamedTuple):
    """One hero attacks another."""

    step: int
    slot: int
    target: int
    damage: int


class Aura(NamedTuple):
    """A hero passes one of its towers."""

    step: int
    slot: int
    lasts: int


class Hit(NamedTuple):
    step: int
    slot: int | None  # None: another creep
    damage: int


@dataclass
class Creep:
    team: int
    name: str
    born: int
    track: Track  # from `born`; it stands at the last place until it dies
    dies: int | None = None
    killer: int | None = None
    hits: list[Hit] = field(default_factory=list)
    unseen: tuple[int, int] | None = None  # it leaves the recording, and returns


class Entry(NamedTuple):
    """A change to a player's running totals, by the ledger's column names."""

    step: int
    slot: int
    changes: dict[str, int]
    item: str | None = None


@dataclass
class Script:
    seed: int
    minutes: int
    match_id: int
    coach_row: int
    horn_phase: int  # the steps by which the horn is past a whole second of raw time
    end: int
    winner: int
    pause: Pause
    draft: list[DraftStep]
    heroes: list[Hero]
    deaths: list[Death]
    illusions: list[Illusion]
    casts: list[Cast]
    strikes: list[Strike]
    auras: list[Aura]
    creeps: list[Creep]
    entries: list[Entry]  # in order

    def sample_step(self, second: int) -> int:
        """The first step whose raw time, rounded, is `second` past the horn's, rounded."""
        half = (STEPS_PER_SECOND + 1) // 2
        rounded_horn = STEPS_PER_SECOND * (self.horn_phase >= half) - self.horn_phase
        return rounded_horn + at(second) - STEPS_PER_SECOND + half
