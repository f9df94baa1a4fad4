"""Lane creeps: a wave every 30 seconds, and the gold and experience that their deaths bring.

Their entities' indexes are reused, and some leave the recording and return.
"""

import random
from dataclasses import dataclass, field
from typing import Any

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import LANE_CREEP
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import Blow, Farmed, MatchScript
from gem_stream.simulator.stage import Stage, by, on_unit
from gem_stream.simulator.terms import at, creep_name, time_s
from gem_stream.simulator.terrain import CREEP_ROUTES, FRONTS, Point, Track, Walker, near
from gem_stream.simulator.topic import Topic, Truth, player, xy

# By kind of creep: the ledger's column for its gold, and the combat log's reason.
BOUNTIES = {"lane": ("creep_kill_gold", 13), "neutral": ("neutral_kill_gold", 14)}
_HEALTH, _SPEED, _XP_RANGE = 550, 325, 1500
# The chance that a hero in range, by whether it is a core, takes a dying creep.
_LAST_HIT_CHANCE = {True: 0.7, False: 0.35}
_DENY_CHANCE = {True: 0.13, False: 0.04}


@dataclass
class Creep:
    """A creep of a lane or of a camp."""

    team: int
    name: str
    born: int
    track: Track  # from `born`; it stands at the last place until it dies
    wounds: list[tuple[int, int]] = field(default_factory=list)  # steps, and the health left
    killed_by: dict[str, Any] = field(default_factory=dict)  # as its combat entry says it
    bounty: dict[str, Any] = field(default_factory=dict)  # likewise, if a player is paid for it

    def fight(
        self, script: MatchScript, rng: random.Random, hits: list[tuple[int, Hero | None]]
    ) -> None:
        """It takes these hits, and dies of the last. An attacker of None is another creep."""
        health = _HEALTH
        for count, (step, hero) in enumerate(hits, 1):
            damage = _HEALTH // len(hits) - rng.randrange(9) if count < len(hits) else health
            health -= damage
            self.wounds.append((step, health))
            if hero and hero.is_alive(step):
                script.blows.append(Blow(step, hero, self.name, self.team, damage, health=health))
        self.killed_by = by(hero) if hero else {}

    def credit(
        self, script: MatchScript, hero: Hero, kind: str, gold: int, camp: str | None = None
    ) -> None:
        """A hero has finished it: as a `lane` creep, a `neutral` or a `deny`."""
        dies = self.wounds[-1][0]
        if kind == "deny":
            script.book(dies, hero, denies=1)
        else:
            column, reason = BOUNTIES[kind]
            script.book(dies, hero, last_hits=1, **{column: gold})
            self.bounty = {"target": hero.name, "value": gold, "gold_reason": reason}
        script.farm.append(Farmed(dies, hero, self.name, kind, gold, camp))

    def appear(self, stage: Stage, class_name: str) -> WrittenEntity:
        """Create its entity, and schedule the rest of its life."""
        entity = stage.create(class_name, self.name, self.team)
        stage.background.add_unit(entity)
        stage.set(entity, {"m_iHealth": _HEALTH, "m_iMaxHealth": _HEALTH})
        stage.movement.add(entity, self.born, self.track, stage.background.creep_stride)
        for step, health in self.wounds:
            stage.at(step, self._wound, stage, entity, step, health)
        return entity

    def _wound(self, stage: Stage, entity: WrittenEntity, step: int, health: int) -> None:
        stage.writer.update(entity, {"m_iHealth": health, "m_flLastDamageTime": stage.writer.raw_s})
        if health == 0:
            stage.kill(step, entity)
            if self.bounty:  # the game logs it just before the death
                stage.writer.combat("GOLD", **self.bounty)
            stage.writer.combat("DEATH", **on_unit(self.name, self.team), **self.killed_by)


class Creeps(Topic):
    def plan(self) -> None:
        # Each with the steps at which it leaves the recording and returns, if it does.
        self.creeps: list[tuple[Creep, tuple[int, int] | None]] = []
        for born in range(0, self.script.end, at(30)):
            melee = min(3 + born // at(15 * 60), 6)  # waves grow every quarter of an hour
            for team, lane in CREEP_ROUTES:
                for kind in ["melee"] * melee + ["ranged"] + ["flagbearer"] * (born % at(60) == 0):
                    self.creeps.append((self._creep(team, lane, kind, born), self._absence(born)))

    def _creep(self, team: int, lane: str, kind: str, born: int) -> Creep:
        rng = self.rng
        start, *corners = CREEP_ROUTES[team, lane]
        walker = Walker(rng, born, near(rng, start, 150), _SPEED)
        for corner in [*corners, FRONTS[lane]]:
            walker.walk(near(rng, corner, 200))
        arrival = walker.step
        dies = arrival + at(rng.uniform(8, 40))
        walker.loiter(FRONTS[lane], 300, dies, rest_s=2)
        creep = Creep(team, creep_name(team, kind), born, walker.track())
        if dies < self.script.end:
            self._death(creep, walker.place, arrival, dies)
        return creep

    def _death(self, creep: Creep, place: Point, arrival: int, dies: int) -> None:
        rng, script, late = self.rng, self.script, dies // at(60)
        around = script.around(place, dies, _XP_RANGE)
        enemies = [hero for hero in around if hero.team != creep.team]
        allies = [hero for hero in around if hero.team == creep.team and late < 15]
        denier = self._taker(allies, _DENY_CHANCE)
        killer = denier or self._taker(enemies, _LAST_HIT_CHANCE)
        fighters = [*enemies, *enemies, None, None, None]
        steps = sorted(rng.randrange(arrival, dies) for _ in range(11))
        creep.fight(script, rng, [*((s, rng.choice(fighters)) for s in steps), (dies, killer)])
        if denier:
            creep.credit(script, denier, "deny", 0)
        elif killer:
            creep.credit(script, killer, "lane", rng.randint(32, 44) + late // 4)
        for hero in enemies:
            script.book(dies, hero, xp=(54 + late // 2) // (2 if denier else 1) // len(enemies))

    def _taker(self, heroes: list[Hero], chances: dict[bool, float]) -> Hero | None:
        cores_first = sorted(heroes, key=lambda hero: (not hero.is_core, self.rng.random()))
        return next((h for h in cores_first if self.rng.random() < chances[h.is_core]), None)

    def _absence(self, born: int) -> tuple[int, int] | None:
        """When a creep leaves the recording and returns, as one in ten does on its way."""
        leaves = born + at(self.rng.uniform(1, 4))
        returns = leaves + at(self.rng.uniform(1, 4))
        return (leaves, returns) if self.rng.random() < 0.1 and returns < self.script.end else None

    def write(self, stage: Stage) -> None:
        for creep, absence in self.creeps:
            stage.at(creep.born, _appear, stage, creep, absence)

    def add_truth(self, truth: Truth) -> None:
        farm = sorted(self.script.farm, key=lambda each: each.step)
        truth["tables"]["farm"] = [
            {"time_s": time_s(step), **player(hero), "unit": unit, "kind": kind, "gold": gold}
            | xy(hero.position(step))
            | {"camp": camp}
            for step, hero, unit, kind, gold, camp in farm
        ]


def _appear(stage: Stage, creep: Creep, absence: tuple[int, int] | None) -> None:
    entity = creep.appear(stage, LANE_CREEP)
    if absence:
        stage.at(absence[0], stage.writer.leave, entity)
        stage.at(absence[1], stage.writer.enter, entity)
