"""Where each hero was in the last few seconds, and where it hit neutrals."""

import math

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

NEUTRAL_NAMES = "npc_dota_neutral_*"
_DAMAGE = gs.CombatType.DAMAGE.value


class Trail(msgspec.Struct):
    """`points` has a sample a second, by slot and axis. A row of `hits` is raw_s, slot, x and y."""

    seconds: gs.Seconds = msgspec.field(default_factory=gs.Seconds)
    raw_s: NDArray[np.float64] = msgspec.field(default_factory=lambda: np.zeros(0))
    points: NDArray[np.float32] = msgspec.field(
        default_factory=lambda: np.zeros((0, gs.SLOTS, 2), np.float32)
    )
    hits: NDArray[np.float64] = msgspec.field(default_factory=lambda: np.zeros((0, 4)))

    def extend(self, batch: gs.Batch) -> None:
        if len(steps := self.seconds.due(batch)[0]):
            self.raw_s = np.concatenate([self.raw_s, batch.steps.raw_s[steps]])
            self.points = np.concatenate([self.points, batch.game.positions(steps)])
        if len(batch.combat.step):
            slots, is_blow = gs.slots_of(batch, "attacker"), batch.combat.type == _DAMAGE
            is_hit = is_blow & (slots >= 0) & gs.names_of(batch, "target").fits(NEUTRAL_NAMES)
            steps, slots = batch.combat.step[is_hit], slots[is_hit]
            places = batch.game.places(steps, batch.game.hero_indexes(slots))
            hits = np.column_stack((batch.steps.raw_s[steps], slots, places))
            self.hits = np.concatenate([self.hits, hits])

    def keep_last(self, length_s: float) -> None:
        is_recent = self.raw_s >= self.seconds.raw_s - length_s
        self.raw_s, self.points = self.raw_s[is_recent], self.points[is_recent]
        self.hits = self.hits[self.hits[:, 0] >= self.seconds.raw_s - length_s]

    def nearest(self, slot: int, camp: gs.Entity, since_s: float, until_s: float) -> float:
        """How near a hero came to a camp in that raw time. Infinite if that is unknown."""
        x, y = self.points[(self.raw_s >= since_s) & (self.raw_s <= until_s), slot].T
        distances = np.hypot(x - (camp.x or math.nan), y - (camp.y or math.nan))
        return float(np.fmin.reduce(distances, initial=math.inf))

    def hitters(self, camp: gs.Entity, reach: float, since_s: float, until_s: float) -> list[int]:
        """The slot of each hit on a neutral from that near a camp, in order of time."""
        raw_s, slots, x, y = self.hits.T
        is_near = np.hypot(x - (camp.x or math.nan), y - (camp.y or math.nan)) <= reach
        return [int(slot) for slot in slots[is_near & (raw_s >= since_s) & (raw_s <= until_s)]]
