"""Turns a script's blows, spells, deaths and creeps into entity changes and combat entries."""

from collections import Counter
from typing import Any

from gem_stream.heroes import NPC_PREFIX
from gem_stream.simulator.background import Background
from gem_stream.simulator.entities import Entity
from gem_stream.simulator.game_schema import LANE_CREEP, NEUTRAL_CREEP
from gem_stream.simulator.match import Match, team_of
from gem_stream.simulator.modifiers import Modifiers
from gem_stream.simulator.movement import Movement
from gem_stream.simulator.schedule import Schedule
from gem_stream.simulator.script.contents import (
    NEUTRAL,
    STEPS_PER_SECOND,
    Aura,
    Cast,
    Creep,
    Death,
    Hit,
    Illusion,
    Script,
    Strike,
    at,
)
from gem_stream.simulator.script.creeps import CREEP_HEALTH

HERO_HEALTH = 900
_ALIVE, _DYING, _DEAD = range(3)
_CORPSE_STEPS = at(2)
_SUMMON = "npc_dota_necronomicon_warrior_1"
_PHYSICAL, _MAGICAL = 1, 2


class UnitEvents:
    def __init__(
        self,
        script: Script,
        match: Match,
        background: Background,
        movement: Movement,
        schedule: Schedule,
    ) -> None:
        self._script, self._match, self._writer = script, match, match.writer
        self._background, self._movement, self._schedule = background, movement, schedule.add
        self._modifiers = Modifiers(self._writer)
        self._scores: Counter[tuple[int, str]] = Counter()

    def schedule_all(self) -> None:
        script = self._script
        for creep in script.creeps:
            self._schedule(creep.born, self._creep, creep)
        for illusion in script.illusions:
            self._schedule(illusion.born, self._illusion, illusion)
        for cast in script.casts:
            self._schedule(cast.step, self._cast, cast)
        for strike in script.strikes:
            self._schedule(strike.step, self._strike, strike)
        for aura in script.auras:
            self._schedule(aura.step, self._aura, aura)
        for death in script.deaths:
            self._schedule(death.downtime.step, self._death, death)
        for hero in script.heroes:
            for teleport in hero.teleports:
                by = self._by(hero.slot)
                self._schedule(
                    teleport.step, self._writer.combat, "ITEM", inflictor="item_tpscroll", **by
                )

    def _by(self, slot: int) -> dict[str, Any]:
        name = self._match.npc_name(slot)
        return {"attacker": name, "damage_source": name, "attacker_team": team_of(slot)}

    def _on(self, slot: int) -> dict[str, Any]:
        name = self._match.npc_name(slot)
        return {"target": name, "target_source": name, "target_team": team_of(slot)}

    def _wound(self, entity: Entity, health: int) -> None:
        self._writer.update(entity, {"m_iHealth": health, "m_flLastDamageTime": self._writer.raw_s})

    def _hurt_hero(self, slot: int, target: int, damage: int, **details: Any) -> None:
        """Heroes heal between blows: only the script kills them."""
        health = HERO_HEALTH - damage
        self._wound(self._match.heroes[target], health)
        who = self._by(slot) | self._on(target)
        self._writer.combat("DAMAGE", value=damage, health=health, **who, **details)

    def _strike(self, strike: Strike) -> None:
        self._hurt_hero(strike.slot, strike.target, strike.damage, damage_type=_PHYSICAL)

    def _cast(self, cast: Cast) -> None:
        spell = f"{self._match.npc_name(cast.slot).removeprefix(NPC_PREFIX)}_ability_{cast.ability}"
        who = self._by(cast.slot) | self._on(cast.target)
        self._writer.combat("ABILITY", inflictor=spell, ability_level=1, **who)
        self._background.start_cooldown(cast.slot, cast.ability, cast.cooldown_s)
        if cast.damage:
            self._hurt_hero(
                cast.slot, cast.target, cast.damage, inflictor=spell, damage_type=_MAGICAL
            )
        self._modify(f"modifier_{spell}", cast.slot, cast.target, cast.step, cast.lasts)

    def _aura(self, aura: Aura) -> None:
        self._modify("modifier_tower_aura_bonus", aura.slot, aura.slot, aura.step, aura.lasts)

    def _modify(self, name: str, slot: int, target: int, step: int, lasts: int) -> None:
        heroes, seconds = self._match.heroes, lasts / STEPS_PER_SECOND
        row = self._modifiers.add(name, heroes[target], heroes[slot], seconds)
        entry = (
            self._by(slot) | self._on(target) | {"inflictor": name, "modifier_duration": seconds}
        )
        self._writer.combat("MODIFIER_ADD", **entry)
        self._schedule(step + lasts, self._modifiers.remove, row)
        self._schedule(step + lasts, self._writer.combat, "MODIFIER_REMOVE", **entry)

    def _death(self, death: Death) -> None:
        victim, downtime = self._match.heroes[death.victim], death.downtime
        who = self._by(death.killer) | self._on(death.victim)
        who |= {"attacker": _SUMMON} if death.by_summon else {}
        self._writer.combat("DAMAGE", value=victim.fields["m_iHealth"], health=0, **who)
        self._writer.combat("DEATH", will_reincarnate=downtime.reincarnates or None, **who)
        self._writer.update(victim, {"m_lifeState": _DEAD, "m_iHealth": 0})
        revived = {"m_lifeState": _ALIVE, "m_iHealth": HERO_HEALTH}
        self._schedule(downtime.revival, self._writer.update, victim, revived)
        if not downtime.reincarnates:
            for slot, score in ((death.victim, "m_iDeaths"), (death.killer, "m_iKills")):
                self._scores[slot, score] += 1
                self._match.set_player(slot, **{score: self._scores[slot, score]})

    def _illusion(self, illusion: Illusion) -> None:
        slot, born, track = illusion
        x, y = track[0].tolist()
        entity = self._match.create_hero(slot, x, y, copy_of=self._match.heroes[slot])
        self._background.add_unit(entity)
        self._movement.add(entity, born, track)
        who = self._by((slot + 5) % 10) | self._on(slot)
        self._schedule(
            born + len(track), self._writer.combat, "DEATH", is_target_illusion=True, **who
        )
        self._schedule(born + len(track), self._remove, entity)

    def _creep(self, creep: Creep) -> None:
        class_name = NEUTRAL_CREEP if creep.team == NEUTRAL else LANE_CREEP
        x, y = creep.track[0].tolist()
        entity = self._match.create_unit(class_name, creep.name, creep.team, x, y)
        self._background.add_unit(entity)
        self._writer.update(entity, {"m_iHealth": CREEP_HEALTH, "m_iMaxHealth": CREEP_HEALTH})
        self._movement.add(entity, creep.born, creep.track, self._background.creep_stride)
        if creep.unseen:
            self._schedule(creep.unseen[0], self._writer.leave, entity)
            self._schedule(creep.unseen[1], self._writer.enter, entity)
        for hit in creep.hits:
            self._schedule(hit.step, self._hit, creep, entity, hit)
        if creep.dies is not None:
            self._schedule(creep.dies + _CORPSE_STEPS, self._remove, entity)

    def _hit(self, creep: Creep, entity: Entity, hit: Hit) -> None:
        health = entity.fields["m_iHealth"] - hit.damage
        self._wound(entity, health)
        who = {"target": creep.name, "target_source": creep.name, "target_team": creep.team}
        if hit.slot is not None:
            who |= self._by(hit.slot)
            self._writer.combat(
                "DAMAGE", value=hit.damage, health=health, damage_type=_PHYSICAL, **who
            )
        if health == 0:
            self._writer.update(entity, {"m_lifeState": _DYING})
            self._writer.combat("DEATH", **who)

    def _remove(self, entity: Entity) -> None:
        self._movement.remove(entity)
        self._background.remove(entity)
        self._writer.delete(entity)
