"""Levels, the skill points that they bring, and every cast of a spell or use of an item.

Each hero has four spells with cooldowns, which slow, silence, root and stun, and four talents.
From level 17 its attribute bonus rises by itself.
"""

from collections import Counter
from typing import ClassVar, NamedTuple

from gem_stream.heroes import NPC_PREFIX
from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import HANDLE, HERO_CLASSES, NAMED, fields_of_type
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import Blow, Use
from gem_stream.simulator.stage import Stage, by, on
from gem_stream.simulator.terms import SPAWN, at, time_s
from gem_stream.simulator.topic import Row, Topic, Truth, player

_XP_FOR_LEVELS = [
    240, 640, 1160, 1760, 2440, 3200, 4000, 4900, 5900, 7000, 8200, 9500, 10900, 12400, 14000,
    15700, 17500, 19400, 21400, 23600, 26000, 28600, 31400, 34400, 38400, 43400, 49400, 56400,
    63900,
]  # fmt: skip
# A hero's abilities are four spells, four talents, the attribute bonus, and one that every hero has
# from the start.
_SPELLS, _HEAL = 4, 2
_TALENTS = [f"special_bonus_{name}" for name in ("hp_200", "armor_5", "strength_15", "hp_400")]
_ATTRIBUTES, _COMMON = "special_bonus_attributes", "ability_capture"
_ATTRIBUTE_LEVELS = [17, 19, 21, 22, 23, 24, 26]  # these bring no point, and raise it by themselves
_BUILD = "0102030114132252-3-6----7"  # the ability that each level raises, if any
_COOLDOWNS_S = ((6, 12), (10, 20), (14, 30), (60, 120))
# What each spell does to an enemy, and the combat entry's field that tells so.
_DISABLES = {
    0: ("slow", "slow_duration"), 1: ("silence", "silence_modifier"), 2: ("root", "root_modifier"),
    3: ("stun", "stun_duration"),
}  # fmt: skip
_SPELL_RANGE = 1200
_HEAVY_SPACING = 1.8  # a real match has fewer casts than ours would, and far more of all else
_ABILITY = "CDOTABaseAbility"
_HERO_FIELDS = [Field("m_hAbilities", f"{HANDLE}[35]"), Field("m_iAbilityPoints")]
_COOLING = fields_of_type("float32", "m_fCooldown m_flCooldownLength")
_FIRST_ID = 50_000  # the ids are made up, like the spells


def spell_name(hero: Hero, spell: int) -> str:
    return f"{hero.name.removeprefix(NPC_PREFIX)}_ability_{spell}"


def _names(hero: Hero) -> list[str]:
    spells = (spell_name(hero, spell) for spell in range(_SPELLS))
    return [*spells, *_TALENTS, _ATTRIBUTES, _COMMON]


class SkillPoint(NamedTuple):
    step: int
    hero: Hero
    ability: int
    level: int  # that the ability reaches


class Cast(NamedTuple):
    use: Use
    spell: int
    cooldown_s: int
    lasts: int  # the steps of its modifier

    @property
    def disable(self) -> tuple[str, str] | None:
        _, hero, _, target = self.use
        return _DISABLES[self.spell] if target and target.team != hero.team else None


class Abilities(Topic):
    fields: ClassVar = {
        _ABILITY: [*NAMED, Field("m_iTeamNum", "uint8"), Field("m_iLevel"), *_COOLING],
        **dict.fromkeys(HERO_CLASSES, _HERO_FIELDS),
    }

    def plan(self) -> None:
        script = self.script
        self.points: list[SkillPoint] = []
        self.casts: list[Cast] = []
        for hero in script.heroes:
            script.levels.append(self._levels(hero))
            points = self._points(hero)
            first_id = _FIRST_ID + 10 * hero.hero_id
            script.skills.append([first_id + point.ability for point in points])
            self.points += points
            for step, _, ability, level in points:
                if level == 1 and ability < _SPELLS:
                    self._casts(hero, ability, step)
        script.uses += [cast.use for cast in self.casts]
        script.uses.sort(key=lambda use: use.step)

    def _levels(self, hero: Hero) -> list[int]:
        steps, xp = [SPAWN], 0
        for step, changes in self.script.entries[hero.slot]:
            xp += changes.get("xp", 0)
            while len(steps) <= len(_XP_FOR_LEVELS) and xp >= _XP_FOR_LEVELS[len(steps) - 1]:
                steps.append(step)
        return steps

    def _points(self, hero: Hero) -> list[SkillPoint]:
        points, step = [], SPAWN
        levels: Counter[str] = Counter()
        for reached, ability in zip(self.script.levels[hero.slot], _BUILD, strict=False):
            step = max(step, reached) + at(self.rng.uniform(1, 4))
            if ability.isdigit() and step < self.script.end:
                levels[ability] += 1
                points.append(SkillPoint(step, hero, int(ability), levels[ability]))
        return points

    def _casts(self, hero: Hero, spell: int, learnt: int) -> None:
        cooldown_s = self.rng.randint(*_COOLDOWNS_S[spell])
        spacing_s = cooldown_s * (_HEAVY_SPACING if self.script.is_heavy else 1)
        step = max(learnt, 0) + at(self.rng.uniform(5, 20))
        while step < self.script.end:
            if hero.is_alive(step):
                use = Use(step, hero, spell_name(hero, spell), self._affect(step, hero, spell))
                self.casts.append(Cast(use, spell, cooldown_s, at(self.rng.uniform(1, 5))))
            step += at(spacing_s * self.rng.uniform(1.05, 1.8))

    def _affect(self, step: int, hero: Hero, spell: int) -> Hero | None:
        """The nearest enemy is hurt, or by a support's heal the nearest ally is healed."""
        heals = spell == _HEAL and not hero.is_core
        for other in self.script.around(hero.position(step), step, _SPELL_RANGE):
            if other is not hero and (other.team == hero.team) == heals:
                blow = Blow(step, hero, other.name, other.team, self.rng.randint(40, 160))
                name = spell_name(hero, spell)
                self.script.blows.append(blow._replace(inflictor=name, victim=other, heals=heals))
                return other
        return None

    def write(self, stage: Stage) -> None:
        self._entities: dict[tuple[Hero, int], WrittenEntity] = {}
        for hero in self.script.heroes:
            stage.at(SPAWN, self._create, stage, hero)
            for level, step in enumerate(self.script.levels[hero.slot], 1):
                stage.at(step, self._level_up, stage, hero, level)
        for point in self.points:
            stage.at(point.step, self._learn, stage, point)
        for use in self.script.uses:
            kind = "ITEM" if use.is_item else "ABILITY"
            who = by(use.hero) | (on(use.target) if use.target else {})
            stage.early(use.step, stage.writer.combat, kind, inflictor=use.name, **who)
        for cast in self.casts:
            step, hero, name, target = cast.use
            stage.at(step, self._cool_down, stage, cast)
            field = cast.disable and cast.disable[1]
            details = {field: time_s(cast.lasts) if "duration" in field else True} if field else {}
            stage.modify(
                step, f"modifier_{name}", hero, target or hero, cast.lasts, details=details
            )

    def _create(self, stage: Stage, hero: Hero) -> None:
        for index, name in enumerate(_names(hero)):
            entity = stage.create(_ABILITY, name, hero.team, m_iLevel=int(name == _COMMON))
            arrays = ["m_hAbilities", "m_vecAbilities"]
            stage.set_element(stage.entity(hero), arrays, index, entity.handle)
            self._entities[hero, index] = entity

    def _level_up(self, stage: Stage, hero: Hero, level: int) -> None:
        stage.set(stage.entity(hero), {"m_iCurrentLevel": level})
        stage.match.set_player(hero.slot, m_iLevel=level)
        if level in _ATTRIBUTE_LEVELS:
            bonus = self._entities[hero, _names(hero).index(_ATTRIBUTES)]
            stage.set(bonus, {"m_iLevel": _ATTRIBUTE_LEVELS.index(level) + 1})
        elif level <= len(_BUILD) and _BUILD[level - 1] in "0123":
            _add_points(stage, hero, 1)

    def _learn(self, stage: Stage, point: SkillPoint) -> None:
        stage.set(self._entities[point.hero, point.ability], {"m_iLevel": point.level})
        if point.ability < _SPELLS:
            _add_points(stage, point.hero, -1)

    def _cool_down(self, stage: Stage, cast: Cast) -> None:
        ability = self._entities[cast.use.hero, cast.spell]
        stage.set(ability, {"m_fCooldown": cast.cooldown_s, "m_flCooldownLength": cast.cooldown_s})
        stage.background.count_down(ability, cast.cooldown_s)
        stage.at(cast.use.step + at(cast.cooldown_s), stage.set, ability, {"m_fCooldown": 0.0})

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["ability_build"] = [
            {"time_s": time_s(step), **player(hero), "ability": _names(hero)[ability]}
            | {"level": level, "is_talent": ability >= _SPELLS}
            | {"hero_level": sum(reached <= step for reached in self.script.levels[hero.slot])}
            for step, hero, ability, level in sorted(self.points, key=lambda point: point.step)
        ]
        truth["tables"]["casts"] = [
            {"time_s": time_s(use.step), **player(use.hero), "name": use.name}
            | {"is_item": use.is_item, "target": use.target.name if use.target else None}
            | {"target_slot": use.target.slot if use.target else None}
            for use in self.script.uses
        ]
        truth["tables"]["cooldowns"] = [
            {**player(use.hero), "name": use.name, "is_item": False}
            | {"is_ultimate": spell == _SPELLS - 1, **self._span(use.step, at(cooldown_s))}
            for use, spell, cooldown_s, _ in self.casts
        ]
        truth["tables"]["disables"] = [
            {**player(cast.use.target), "by_slot": cast.use.hero.slot, "kind": cast.disable[0]}
            | {"inflictor": f"modifier_{cast.use.name}", **self._span(cast.use.step, cast.lasts)}
            for cast in self.casts
            if cast.disable and cast.use.target
        ]

    def _span(self, step: int, lasts: int) -> Row:
        return {"start_s": time_s(step), "end_s": self.script.time_within(step + lasts)}


def _add_points(stage: Stage, hero: Hero, more: int) -> None:
    entity = stage.entity(hero)
    stage.set(entity, {"m_iAbilityPoints": entity.fields.get("m_iAbilityPoints", 0) + more})
