"""Lane creeps and neutrals: their lives, and the gold and experience that their deaths bring."""

import math
import random

from gem_stream.simulator.script.contents import (
    NEUTRAL,
    RADIANT,
    Creep,
    Entry,
    Hero,
    Hit,
    Point,
    at,
)
from gem_stream.simulator.script.terrain import CREEP_ROUTES, FRONTS, JUNGLES, Walker, near

CREEP_HEALTH = 550
_SPEED = 325
_XP_RANGE, _JUNGLE_RANGE = 1500, 1000
_CAMPS_A_SIDE = 14
_NEUTRALS = ["kobold", "centaur_khan", "alpha_wolf", "satyr_hellcaller", "mud_golem"]
# The chance that a hero in range, by whether it is a core, takes a dying creep.
_LAST_HIT_CHANCE = {True: 0.7, False: 0.35}
_DENY_CHANCE = {True: 0.13, False: 0.04}
_NEUTRAL_CHANCE_A_SECOND = {True: 0.24, False: 0.06}


class Farm:
    def __init__(self, rng: random.Random, heroes: list[Hero], end: int) -> None:
        self._rng, self._heroes, self._end = rng, heroes, end
        self.creeps: list[Creep] = []
        self.entries: list[Entry] = []
        for born in range(0, end, at(30)):
            melee = min(3 + born // at(15 * 60), 6)  # waves grow every quarter of an hour
            for team, lane in CREEP_ROUTES:
                for kind in ["melee"] * melee + ["ranged"] + ["flagbearer"] * (born % at(60) == 0):
                    self._lane_creep(team, lane, kind, born)
        self._jungles()
        for creep in self.creeps:
            self._sometimes_hide(creep)

    def _lane_creep(self, team: int, lane: str, kind: str, born: int) -> None:
        rng = self._rng
        start, *corners = CREEP_ROUTES[team, lane]
        walker = Walker(rng, born, near(rng, start, 150), _SPEED)
        for corner in [*corners, FRONTS[lane]]:
            walker.walk(near(rng, corner, 200))
        arrival = walker.step
        dies = arrival + at(rng.uniform(8, 40))
        walker.loiter(FRONTS[lane], 300, dies, rest_s=2)
        side = "goodguys" if team == RADIANT else "badguys"
        creep = Creep(team, f"npc_dota_creep_{side}_{kind}", born, walker.track())
        self.creeps.append(creep)
        if dies < self._end:
            self._lane_death(creep, walker.place, arrival, dies)

    def _lane_death(self, creep: Creep, place: Point, arrival: int, dies: int) -> None:
        rng, late = self._rng, dies // at(60)
        around = self._around(place, dies, _XP_RANGE)
        enemies = [hero for hero in around if hero.team != creep.team]
        allies = [hero for hero in around if hero.team == creep.team and late < 15]
        denier = self._taker(allies, _DENY_CHANCE)
        killer = denier or self._taker(enemies, _LAST_HIT_CHANCE)
        fighters = [*enemies, *enemies, None, None, None]
        self._kill(creep, killer, fighters, arrival, dies, hits=12)
        if denier:
            self.entries.append(Entry(dies, denier.slot, {"denies": 1}))
        elif killer:
            gain = {"last_hits": 1, "creep_kill_gold": rng.randint(32, 44) + late // 4}
            self.entries.append(Entry(dies, killer.slot, gain))
        for hero in enemies:
            xp = (54 + late // 2) // (2 if denier else 1) // len(enemies)
            self.entries.append(Entry(dies, hero.slot, {"xp": xp}))

    def _jungles(self) -> None:
        """Empty camps fill on each minute. A hero in a jungle farms the nearest camp."""
        rng = self._rng
        camps: dict[Point, list[Creep]] = {
            near(rng, centre, 2500): [] for centre in JUNGLES.values() for _ in range(_CAMPS_A_SIDE)
        }
        for step in range(at(60), self._end - at(1), at(1)):
            if step % at(60) == 0:
                for place, camp in camps.items():
                    camp += [] if camp else self._camp(place, step)
                continue
            for centre in JUNGLES.values():
                for hero in self._around(centre, step, _JUNGLE_RANGE):
                    full = [place for place, camp in camps.items() if camp]
                    if full and rng.random() < _NEUTRAL_CHANCE_A_SECOND[hero.is_core]:
                        here = hero.position(step)
                        nearest = min(full, key=lambda place: math.dist(place, here))
                        self._neutral_death(camps[nearest].pop(), hero, step + rng.randrange(at(1)))

    def _camp(self, place: Point, born: int) -> list[Creep]:
        name = "npc_dota_neutral_" + self._rng.choice(_NEUTRALS)
        places = [near(self._rng, place, 100) for _ in range(self._rng.randint(2, 4))]
        camp = [Creep(NEUTRAL, name, born, Walker(self._rng, born, p, 0).track()) for p in places]
        self.creeps += camp
        return camp

    def _neutral_death(self, creep: Creep, hero: Hero, dies: int) -> None:
        late = dies // at(60)
        self._kill(creep, hero, [hero], max(dies - at(4), creep.born + 1), dies, hits=4)
        gold = self._rng.randint(22, 44) + late // 4
        gain = {"last_hits": 1, "neutral_kill_gold": gold, "xp": 42 + late // 3}
        self.entries.append(Entry(dies, hero.slot, gain))

    def _kill(
        self,
        creep: Creep,
        killer: Hero | None,
        fighters: list[Hero | None],
        first: int,
        dies: int,
        hits: int,
    ) -> None:
        """A killer or a fighter of None is another creep, not a hero."""
        creep.dies, creep.killer = dies, killer.slot if killer else None
        for step in sorted(self._rng.randrange(first, dies) for _ in range(hits - 1)):
            fighter = self._rng.choice(fighters)
            attacker = fighter.slot if fighter and fighter.is_alive(step) else None
            creep.hits.append(Hit(step, attacker, CREEP_HEALTH // hits - self._rng.randrange(9)))
        rest = CREEP_HEALTH - sum(hit.damage for hit in creep.hits)
        creep.hits.append(Hit(dies, creep.killer, rest))

    def _around(self, place: Point, step: int, reach: float) -> list[Hero]:
        return [
            hero
            for hero in self._heroes
            if math.dist(hero.position(step), place) < reach and hero.is_alive(step)
        ]

    def _taker(self, heroes: list[Hero], chances: dict[bool, float]) -> Hero | None:
        cores_first = sorted(heroes, key=lambda hero: (not hero.is_core, self._rng.random()))
        return next((h for h in cores_first if self._rng.random() < chances[h.is_core]), None)

    def _sometimes_hide(self, creep: Creep) -> None:
        leaves = creep.born + at(self._rng.uniform(1, 4))
        returns = leaves + at(self._rng.uniform(1, 4))
        first_hit = creep.hits[0].step if creep.hits else self._end
        if self._rng.random() < 0.1 and returns < first_hit:
            creep.unseen = (leaves, returns)
