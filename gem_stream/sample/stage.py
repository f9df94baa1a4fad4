"""Plays a script into a replay writer."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from gem_stream.heroes import NPC_PREFIX
from gem_stream.sample.entities import Entity
from gem_stream.sample.game_schema import LANE_CREEP, NEUTRAL_CREEP
from gem_stream.sample.match import Match
from gem_stream.sample.modifiers import Modifiers
from gem_stream.sample.scenery import Scenery
from gem_stream.sample.script.books import COLUMNS, OUTGOINGS, SOURCES
from gem_stream.sample.script.creeps import CREEP_HEALTH
from gem_stream.sample.script.records import (
    NEUTRAL,
    SPAWN,
    STARTING_GOLD,
    STEPS_PER_SECOND,
    Cast,
    Creep,
    Death,
    Entry,
    Hit,
    Illusion,
    Script,
    at,
)
from gem_stream.sample.units import Movers
from gem_stream.sample.writer import TICKS_PER_PACKET

_HERO_HEALTH = 900
_ALIVE, _DYING, _DEAD = range(3)
_CORPSE_STEPS, _AFTERMATH_S = at(2), 3
_SUMMON = "npc_dota_necronomicon_warrior_1"
_GOLD_REASONS = {
    "gold_lost_to_death": 1, "building_gold": 11, "hero_kill_gold": 12, "creep_kill_gold": 13,
    "neutral_kill_gold": 14, "roshan_gold": 15, "courier_gold": 16, "bounty_gold": 17,
    "ability_gold": 19, "ward_kill_gold": 20,
}  # fmt: skip
_XP_FOR_HERO, _XP_FOR_CREEP = 1, 2


class Stage:
    def __init__(self, script: Script, scenery: Scenery) -> None:
        self.script, self.scenery, self.writer = script, scenery, scenery.writer
        hero_ids = [hero.hero_id for hero in script.heroes]
        self.match = Match(
            self.writer,
            hero_ids,
            drafting=True,
            coach_row=script.coach_row,
            match_id=script.match_id,
        )
        self.movers, self.modifiers = Movers(self.writer), Modifiers(self.writer)
        self.names = [hero.name for hero in script.heroes]
        self.totals = [Counter(net_worth=STARTING_GOLD, gold=STARTING_GOLD) for _ in self.names]
        self.cues: defaultdict[int, list[Callable[[], object]]] = defaultdict(list)

    def play(self, progress: Callable[[float], None]) -> None:
        script = self.script
        self._draft()
        self._spawn()
        self._cue_script()
        for step in range(SPAWN, script.end + 1):
            while step in self.cues:  # a cue may add another for the same step
                for action in self.cues.pop(step):
                    action()
            self.movers.move(step)
            self.scenery.animate()
            if step == script.pause.step:
                self.match.pause(script.pause.seconds)
            self.match.advance()
            if step % at(10) == 0:
                progress((step - SPAWN) / (script.end - SPAWN))
        self.match.run(_AFTERMATH_S)
        self.writer.finish()

    def _cue(self, step: int, action: Callable[..., object], *args: Any, **kwargs: Any) -> None:
        self.cues[step].append(partial(action, *args, **kwargs))

    def _cue_script(self) -> None:
        script = self.script
        self._cue(0, self.match.horn)
        for creep in script.creeps:
            self._cue(creep.born, self._creep, creep)
        for illusion in script.illusions:
            self._cue(illusion.born, self._illusion, illusion)
        for cast in script.casts:
            self._cue(cast.step, self._cast, cast)
        for death in script.deaths:
            self._cue(death.fall.step, self._death, death)
        for hero in script.heroes:
            for teleport in hero.teleports:
                self._cue(teleport.step, self._teleport, hero.slot)
        for entry in script.entries:
            self._cue(entry.step, self._entry, entry)
        self._cue(script.end, self.match.end, script.winner)

    def _draft(self) -> None:
        draft, match = self.script.draft, self.match
        match.set_rules(m_iActiveTeam=draft[0].team, m_iStartingTeam=draft[0].team)
        next_teams = [step.team for step in draft[1:]] + [0]
        for (step, is_pick, team, hero_id), next_team in zip(draft, next_teams, strict=True):
            while self.writer.tick < step * TICKS_PER_PACKET:
                match.advance()
            match.draft(is_pick, team, hero_id, next_team)
        match.run(2)
        while self.writer.net_tick // TICKS_PER_PACKET % STEPS_PER_SECOND != self.script.horn_phase:
            match.advance()

    def _spawn(self) -> None:
        self.match.pre_game()
        for hero in self.script.heroes:
            entity = self.match.heroes[hero.slot]
            self.scenery.dress_hero(entity, hero.slot)
            self.writer.update(entity, {"m_iHealth": _HERO_HEALTH, "m_iMaxHealth": _HERO_HEALTH})
            self.movers.add(entity, SPAWN, hero.track)
            self.match.set_ledger(hero.slot, m_iNetWorth=STARTING_GOLD)
            self.match.set_ledger(hero.slot, m_iUnreliableGold=STARTING_GOLD)

    def _entry(self, entry: Entry) -> None:
        totals, name = self.totals[entry.slot], self.names[entry.slot]
        fields = {}
        for column, change in entry.changes.items():
            totals[column] += change
            fields[COLUMNS[column]] = totals[column]
            if column in SOURCES or column in OUTGOINGS:
                signed = change if column in SOURCES else -change
                totals["gold"] += signed
                fields["m_iUnreliableGold"] = totals["gold"]
                if reason := _GOLD_REASONS.get(column):
                    self.writer.combat("GOLD", target=name, value=signed, gold_reason=reason)
        if fields:
            self.match.set_ledger(entry.slot, **fields)
        if xp := entry.changes.get("xp"):
            reason = _XP_FOR_HERO if "hero_kill_gold" in entry.changes else _XP_FOR_CREEP
            self.writer.combat("XP", target=name, value=xp, xp_reason=reason)
            self.writer.update(self.match.heroes[entry.slot], {"m_iCurrentXP": totals["xp"]})
        if entry.item:
            self.writer.combat("PURCHASE", target=name, value=entry.item)

    def _by(self, slot: int) -> dict[str, Any]:
        name = self.names[slot]
        return {"attacker": name, "damage_source": name, "attacker_team": 2 + slot // 5}

    def _on(self, slot: int) -> dict[str, Any]:
        name = self.names[slot]
        return {"target": name, "target_source": name, "target_team": 2 + slot // 5}

    def _teleport(self, slot: int) -> None:
        self.writer.combat("ITEM", inflictor="item_tpscroll", **self._by(slot))

    def _cast(self, cast: Cast) -> None:
        spell = f"{self.names[cast.slot].removeprefix(NPC_PREFIX)}_ability_{cast.ability}"
        caster, target = self.match.heroes[cast.slot], self.match.heroes[cast.target]
        who = self._by(cast.slot) | self._on(cast.target)
        self.writer.combat("ABILITY", inflictor=spell, ability_level=1, **who)
        self.scenery.start_cooldown(cast.slot, cast.ability, cast.cooldown_s)
        if cast.damage:
            health = _HERO_HEALTH - cast.damage
            self.writer.update(
                target, {"m_iHealth": health, "m_flLastDamageTime": self.writer.raw_s}
            )
            self.writer.combat("DAMAGE", inflictor=spell, value=cast.damage, health=health, **who)
        modifier, seconds = f"modifier_{spell}", cast.lasts / STEPS_PER_SECOND
        row = self.modifiers.add(modifier, target, caster, seconds)
        who |= {"inflictor": modifier, "modifier_duration": seconds}
        self.writer.combat("MODIFIER_ADD", **who)
        self._cue(cast.step + cast.lasts, self.modifiers.remove, row)
        self._cue(cast.step + cast.lasts, self.writer.combat, "MODIFIER_REMOVE", **who)

    def _death(self, death: Death) -> None:
        victim, fall = self.match.heroes[death.victim], death.fall
        who = self._by(death.killer) | self._on(death.victim)
        who |= {"attacker": _SUMMON} if death.by_summon else {}
        self.writer.combat("DAMAGE", value=victim.fields["m_iHealth"], health=0, **who)
        self.writer.combat("DEATH", will_reincarnate=fall.reincarnates or None, **who)
        for step, state, health in ((fall.step, _DEAD, 0), (fall.revival, _ALIVE, _HERO_HEALTH)):
            self._cue(step, self.writer.update, victim, {"m_lifeState": state, "m_iHealth": health})
        if not fall.reincarnates:
            for slot, score in ((death.victim, "m_iDeaths"), (death.killer, "m_iKills")):
                self.totals[slot][score] += 1
                self.match.set_player(slot, **{score: self.totals[slot][score]})

    def _illusion(self, illusion: Illusion) -> None:
        slot, born, track = illusion
        x, y = track[0].tolist()
        entity = self.match.create_hero(slot, x, y, copy_of=self.match.heroes[slot])
        self.scenery.dress_unit(entity)
        self.movers.add(entity, born, track)
        who = self._by((slot + 5) % 10) | self._on(slot)
        self._cue(born + len(track), self.writer.combat, "DEATH", is_target_illusion=True, **who)
        self._cue(born + len(track), self._remove, entity)

    def _creep(self, creep: Creep) -> None:
        class_name = NEUTRAL_CREEP if creep.team == NEUTRAL else LANE_CREEP
        entity = self.match.create_unit(
            class_name, creep.name, creep.team, *creep.track[0].tolist()
        )
        self.scenery.dress_unit(entity)
        self.writer.update(entity, {"m_iHealth": CREEP_HEALTH, "m_iMaxHealth": CREEP_HEALTH})
        self.movers.add(entity, creep.born, creep.track, self.scenery.creep_stride)
        if creep.unseen:
            self._cue(creep.unseen[0], self.writer.leave, entity)
            self._cue(creep.unseen[1], self.writer.enter, entity)
        for hit in creep.hits:
            self._cue(hit.step, self._hit, creep, entity, hit)
        if creep.dies is not None:
            self._cue(creep.dies + _CORPSE_STEPS, self._remove, entity)

    def _hit(self, creep: Creep, entity: Entity, hit: Hit) -> None:
        health = entity.fields["m_iHealth"] - hit.damage
        self.writer.update(entity, {"m_iHealth": health, "m_flLastDamageTime": self.writer.raw_s})
        who = {"target": creep.name, "target_source": creep.name, "target_team": creep.team}
        if hit.slot is not None:
            who |= self._by(hit.slot)
            self.writer.combat("DAMAGE", value=hit.damage, health=health, damage_type=1, **who)
        if health == 0:
            self.writer.update(entity, {"m_lifeState": _DYING})
            self.writer.combat("DEATH", **who)

    def _remove(self, entity: Entity) -> None:
        self.movers.remove(entity)
        self.scenery.remove(entity)
        self.writer.delete(entity)
