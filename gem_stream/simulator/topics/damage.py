"""The attacks that heroes trade, the towers' auras, and the record of all damage and healing."""

from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from gem_stream.heroes import NPC_PREFIX
from gem_stream.simulator.game_schema import TEAM_DATA_ROW, fields_of_type
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import Blow
from gem_stream.simulator.stage import Stage, by, on_unit
from gem_stream.simulator.terms import GUYS, SPAWN, at, time_s
from gem_stream.simulator.topic import Row, Topic, Truth, player, sum_blows
from gem_stream.simulator.topics.heroes import HERO_HEALTH

# The scoreboard's figures, and the names that builds give their fields.
FIGURES = {
    "hero_damage": ("m_iHeroDamage", "m_flHeroDamage"),
    "tower_damage": ("m_iTowerDamage", "m_flTowerDamage"),
    "hero_healing": ("m_fHealing",),
}
_BUILDINGS = tuple(f"npc_dota_{guys}_" for guys in GUYS.values())
_PHYSICAL, _MAGICAL = 1, 2
_RANGE = 1200


def figure_of(blow: Blow) -> str | None:
    """The scoreboard's figure that the game raises for a blow, if any."""
    if blow.victim and blow.victim is not blow.hero:
        return "hero_healing" if blow.heals else "hero_damage"
    return "tower_damage" if blow.target.startswith(_BUILDINGS) else None


def _is_on_illusion(blow: Blow) -> bool:
    return blow.victim is None and blow.target.startswith(NPC_PREFIX)


class Damage(Topic):
    fields: ClassVar = {
        TEAM_DATA_ROW: [
            Field("m_fHealing", "float32"),
            *fields_of_type("int32", "m_iHeroDamage m_iTowerDamage"),
        ]
    }

    def plan(self) -> None:
        rng, script = self.rng, self.script
        for hero in script.heroes:
            for step in range(rng.randrange(at(2)), script.end, at(2)):
                if rng.random() < 0.7 and hero.is_alive(step):
                    for enemy in script.enemies_near(hero, step, _RANGE)[:1]:
                        script.hurt(step, hero, enemy, rng.randint(25, 70))
        script.blows = [blow for blow in script.blows if blow.step <= script.end]
        # As often as in the real recording: an entry every seven or eight seconds for each hero.
        self.auras = [
            (step + rng.randrange(at(5)), hero, at(rng.uniform(2, 9)))
            for hero in script.heroes
            for step in range(SPAWN, script.end, at(15))
        ]

    def write(self, stage: Stage) -> None:
        for blow in self.script.blows:
            stage.early(blow.step, _write_blow, stage, blow)
        for step, hero, lasts in self.auras:
            stage.modify(step, "modifier_tower_aura_bonus", hero, hero, lasts)

    def add_truth(self, truth: Truth) -> None:
        script = self.script
        wounds = [blow for blow in script.blows if not blow.heals]
        truth["tables"] |= {
            "damage": sum_blows((_as_dealt(blow), blow) for blow in wounds),
            "healing": sum_blows((_as_dealt(blow), blow) for blow in script.blows if blow.heals),
            "damage_taken": sum_blows(
                (
                    {**player(blow.victim), "source": blow.hero.name, "inflictor": blow.inflictor},
                    blow,
                )
                for blow in wounds
                if blow.victim
            ),
            "damage_by_minute": [],
            "biggest_hits": [],
        }
        for hero in script.heroes:
            blows = [blow for blow in script.blows if blow.hero is hero and blow.victim]
            truth["tables"]["damage_by_minute"] += self._by_minute(hero, blows)
            truth["tables"]["biggest_hits"] += _biggest([blow for blow in blows if not blow.heals])

    def _by_minute(self, hero: Hero, blows: list[Blow]) -> Iterator[Row]:
        """The totals at each minute, which include all of that minute's first second."""
        for minute in range(self.script.minutes + 1):
            sums: Counter[str | None] = Counter()
            next_second = self.script.sample_step(60 * minute + 1)
            for blow in blows:
                sums[figure_of(blow)] += blow.amount if blow.step < next_second else 0
            figures = {name: sums[name] for name in ("hero_damage", "hero_healing")}
            yield {**player(hero), "minute": minute, **figures}


def _as_dealt(blow: Blow) -> Row:
    row = {**player(blow.hero), "target": blow.target, "inflictor": blow.inflictor}
    slot = blow.victim.slot if blow.victim else None
    return row | {"target_slot": slot, "is_target_illusion": _is_on_illusion(blow)}


def _biggest(blows: list[Blow]) -> list[Row]:
    return [
        {**player(blow.hero), "time_s": time_s(blow.step), "target": blow.target}
        | {"inflictor": blow.inflictor, "amount": blow.amount}
        for blow in sorted(blows, key=lambda blow: (-blow.amount, blow.step))[:1]
    ]


def _write_blow(stage: Stage, blow: Blow) -> None:
    """Log a blow. Each finds its victim at full health, so only a planned death kills."""
    health = blow.health
    if health is None:
        health = HERO_HEALTH if blow.heals else HERO_HEALTH - blow.amount
    entry = by(blow.hero) | on_unit(blow.target, blow.target_team)
    entry |= {"attacker": blow.attacker or blow.hero.name, "inflictor": blow.inflictor}
    if _is_on_illusion(blow):
        entry["is_target_illusion"] = True
    if not blow.heals:
        entry["damage_type"] = _MAGICAL if blow.inflictor else _PHYSICAL
    if blow.victim and not blow.heals:
        wound = {"m_iHealth": health, "m_flLastDamageTime": stage.writer.raw_s}
        stage.writer.update(stage.entity(blow.victim), wound)
    stage.writer.combat(
        "HEAL" if blow.heals else "DAMAGE", value=blow.amount, health=health, **entry
    )
    if figure := figure_of(blow):
        stage.count(blow.hero, *FIGURES[figure], more=blow.amount)
