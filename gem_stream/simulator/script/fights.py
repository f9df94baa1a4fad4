"""Who kills whom, illusions, and the blows and spells that heroes trade."""

import math
import random

from gem_stream.simulator.script.contents import (
    SPAWN,
    Aura,
    Cast,
    Death,
    Hero,
    Illusion,
    Strike,
    at,
)
from gem_stream.simulator.script.terrain import FRONTS, Walker, near

_COOLDOWNS_S = ((6, 12), (10, 20), (14, 30), (60, 120))
_SPELL_RANGE = 1200


def _nearest_enemy(heroes: list[Hero], hero: Hero, step: int) -> tuple[float, int]:
    """Its distance and slot. A dead one counts only when all five are."""
    here = hero.position(step)
    return min(
        (math.dist(here, enemy.position(step)) if enemy.is_alive(step) else math.inf, enemy.slot)
        for enemy in heroes
        if enemy.team != hero.team
    )


def deaths(rng: random.Random, heroes: list[Hero]) -> list[Death]:
    downtimes = sorted((downtime, hero.slot) for hero in heroes for downtime in hero.downtimes)
    by_summon = rng.randrange(3)
    return [
        Death(
            slot,
            _nearest_enemy(heroes, heroes[slot], downtime.step)[1],
            downtime,
            n % 8 == by_summon,
        )
        for n, (downtime, slot) in enumerate(downtimes)
    ]


def illusions(rng: random.Random, heroes: list[Hero], end: int) -> list[Illusion]:
    """Every four minutes, two copies of a mid hero push a side lane."""
    made = []
    for born in range(at(rng.randint(120, 150)), end - at(60), at(240)):
        slot = rng.choice([hero.slot for hero in heroes if hero.lane == "mid"])
        front = FRONTS[rng.choice(["top", "bot"])]
        for _ in range(2):
            walker = Walker(rng, born, near(rng, front, 300), speed=300)
            walker.loiter(front, 500, born + at(rng.uniform(40, 55)), rest_s=0.5)
            made.append(Illusion(slot, born, walker.track()))
    return made


def casts(rng: random.Random, heroes: list[Hero], end: int) -> list[Cast]:
    made = []
    for hero in heroes:
        for ability, cooldowns in enumerate(_COOLDOWNS_S):
            cooldown_s = rng.randint(*cooldowns)
            step = at(rng.uniform(10, 30) + 110 * ability)  # when it is learnt
            while step < end:
                if hero.is_alive(step):
                    distance, enemy = _nearest_enemy(heroes, hero, step)
                    target = enemy if distance < _SPELL_RANGE else hero.slot
                    damage = rng.randint(40, 160) if target == enemy else 0
                    lasts = at(rng.uniform(1, 5))
                    made.append(Cast(step, hero.slot, ability, cooldown_s, target, damage, lasts))
                step += at(cooldown_s * rng.uniform(1.05, 1.8))
    return sorted(made)


def strikes(rng: random.Random, heroes: list[Hero], end: int) -> list[Strike]:
    made = []
    for hero in heroes:
        for step in range(rng.randrange(at(2)), end, at(2)):
            distance, enemy = _nearest_enemy(heroes, hero, step)
            if distance < _SPELL_RANGE and hero.is_alive(step) and rng.random() < 0.7:
                made.append(Strike(step, hero.slot, enemy, rng.randint(25, 70)))
    return made


def auras(rng: random.Random, heroes: list[Hero], end: int) -> list[Aura]:
    """As often as in the real recording: an entry every seven or eight seconds for each hero."""
    return [
        Aura(step + rng.randrange(at(5)), hero.slot, at(rng.uniform(2, 9)))
        for hero in heroes
        for step in range(SPAWN, end, at(15))
    ]
