"""Surrounds the script with a real replay's world, and keeps that as busy as it was recorded."""

import random
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from gem_stream.errors import SourceError
from gem_stream.heroes import CLASS_PREFIX
from gem_stream.simulator.background import Background
from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import (
    LANE_CREEP,
    NEUTRAL_CREEP,
    RESOURCE,
    RULES,
    TEAM_DATA,
    hero_class,
)
from gem_stream.simulator.layout import ClassLayout, Fields
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.string_tables import StringTable
from gem_stream.simulator.template import Recorded, Template
from gem_stream.simulator.terms import STEPS_PER_SECOND
from gem_stream.simulator.topics.economy import COLUMNS
from gem_stream.simulator.traffic import Traffic, unread_combat_fields
from gem_stream.simulator.unit_fields import UnitFields
from gem_stream.simulator.writer import BASELINES, COMBAT_NAMES, ReplayWriter
from gem_stream.wire.parse import text

Loop = list[Fields]  # what a real entity sent in each packet of the recording

_IDLE_UNITS = ("CDOTA_Unit_Courier", "CDOTA_BaseNPC_Tower", "CDOTA_Unit_Roshan")
_NEUTRAL_STRIDES = 2, 3  # the packets between its updates, as most neutrals stand idle
_CYCLE, _COOLDOWN = "m_flStartSequenceCycle", "m_fCooldown"
_SCRIPTED_IN_UNITS = re.compile(
    r"m_(cell|vec)[XY]$|m_i(Max)?Health$|m_lifeState|m_iCurrent(XP|Level)|m_iPlayerID|m_iTeamNum"
    r"|m_flCreateTime|m_hReplicating|m_nameString|m_bIsWaitingToSpawn|m_fl(Max)?Mana$"
)
# A recorded unit's items, abilities, owner and visibility must not pass to the script's units.
_BLANK_IN_UNITS = re.compile(
    "m_hItems|m_(h|vec)Abilities|m_iAbilityPoints|m_hOwnerEntity|m_iTaggedAsVisibleByTeam"
)
_UNSCRIPTED_IN_RULES = re.compile("m_iFoWFrameNumber|m_BotDebug")

# What every match needs is checked at once. A topic's own fields are checked as they are set.
_RULES_FIELDS = [
    "m_nGameState", "m_flGameStartTime", "m_bGamePaused", "m_iActiveTeam", "m_iStartingTeam",
    "m_BannedHeroes.0013", "m_SelectedHeroes.0009",
]  # fmt: skip
_PLAYER = ["m_nSelectedHeroID", "m_hSelectedHero", "m_iTeamSlot", "m_iKills", "m_iDeaths"]
_UNIT = [*position_fields(0, 0), "m_iHealth", "m_iMaxHealth", "m_lifeState", "m_flLastDamageTime"]
_LEDGER = [f"m_vecDataTeam.0000.{name}" for name in [*COLUMNS.values(), "m_iUnreliableGold"]]
_NEEDS = {
    RULES: [f"m_pGameRules.{name}" for name in _RULES_FIELDS],
    RESOURCE: [
        "m_vecPlayerData.0000.m_iPlayerTeam",
        *(f"m_vecPlayerTeamData.0000.{name}" for name in _PLAYER),
    ],
    **dict.fromkeys(TEAM_DATA.values(), _LEDGER),
    LANE_CREEP: _UNIT,
    NEUTRAL_CREEP: _UNIT,
}


@dataclass(slots=True)
class _Animated:
    entity: WrittenEntity
    loop: Loop
    phase: int
    cycle_rate: float  # of its animation, which is worked out anew so that it never repeats
    more: UnitFields | None = None
    stride: int = 1


class TemplateBackground(Background):
    """The recorded entities repeat their own updates in a loop. The script's units borrow theirs:
    heroes and lane creeps a real hero's, and neutrals an idle unit's. On top come the changes
    and the messages of a match under way, which the recording lacks."""

    creep_stride = 1

    def __init__(self, out: BinaryIO, template: Template, script: MatchScript) -> None:
        self.writer = template.writer(out=out)
        self._template, self._rng = template, random.Random(f"scenery {script.seed}")
        self._hero_classes = [hero_class(hero.name) for hero in script.heroes]
        _check_template(template.path, self.writer, self._hero_classes)
        self._animated: dict[int, _Animated] = {}
        self._initial_fields: dict[str, Fields] = {}
        self._loops: dict[str, list[Loop]] = {}
        self._unit_fields: dict[str, UnitFields] = {}
        self._cooldowns: dict[WrittenEntity, float] = {}
        self._packet = 0
        self._copy_tables()
        self._copy_unit_classes()
        self._copy_entities()
        self._traffic = Traffic(self.writer, self.modifiers, self._rng)
        self.writer.combat_defaults = partial(unread_combat_fields, self._rng)

    def lack(self, what: str) -> Exception:
        return _refusal(self._template.path, what)

    def add_unit(self, entity: WrittenEntity) -> None:
        name = entity.layout.name
        self.writer.update(entity, self._initial_fields[name])
        loop = self._rng.choice(self._loops[name])
        unit = self._start(entity, loop, self._rng.randrange(len(loop)), _CYCLE in entity.fields)
        unit.more = self._unit_fields[name]
        unit.stride = self._rng.choice(_NEUTRAL_STRIDES) if name == NEUTRAL_CREEP else 1
        self._traffic.add_unit(entity, is_hero=name in self._hero_classes)

    def remove(self, entity: WrittenEntity) -> None:
        self._animated.pop(entity.index, None)
        self._traffic.remove(entity)

    def count_down(self, ability: WrittenEntity, seconds: float) -> None:
        self._cooldowns[ability] = seconds - self._rng.uniform(0.1, 0.9) / STEPS_PER_SECOND

    def animate(self) -> None:
        update = self.writer.update
        self._packet += 1
        for animated in self._animated.values():
            moment = self._packet + animated.phase
            if animated.entity.has_left or moment % animated.stride:
                continue
            fields = animated.loop[moment % len(animated.loop)]
            if animated.more:
                fields = {**fields, **animated.more.changes()}
            if animated.cycle_rate:
                fields = {**fields, _CYCLE: moment * animated.cycle_rate % 1}
            if fields:
                update(animated.entity, fields)
        # The recorded build counts a cooldown down in every packet.
        for entity, left in self._cooldowns.items():
            update(entity, {_COOLDOWN: left})
        passed = 1 / STEPS_PER_SECOND
        self._cooldowns = {e: left - passed for e, left in self._cooldowns.items() if left > passed}
        self._traffic.send()

    def _start(self, entity: WrittenEntity, loop: Loop, phase: int, has_cycle: bool) -> _Animated:
        rate = self._rng.uniform(0.03, 0.09) if has_cycle else 0.0
        self._animated[entity.index] = _Animated(entity, loop, phase, rate)
        return self._animated[entity.index]

    def _loop(self, model: Recorded, names: set[str]) -> Loop:
        updates = (model.updates.get(tick, {}) for tick in self._template.ticks)
        return [{n: v for n, v in each.items() if n in names} for each in updates] or [{}]

    def _copy_tables(self) -> None:
        for real in self._template.tables.tables:
            if real.name not in (BASELINES, COMBAT_NAMES):
                table = StringTable(real.name, int(real.may_be_packed), max(real.fixed_bits, 0))
                self.writer.tables[real.name] = table
                for key, value in zip(real.keys, real.values, strict=True):
                    table.append(key, value)
        for key in self._template.tables[COMBAT_NAMES].keys:
            self.writer.table(COMBAT_NAMES).index(text(key))
        for name, baseline in self._template.baselines.items():
            self.writer.set_baseline(name, baseline)

    def _copy_unit_classes(self) -> None:
        """Give each of the script's classes a real unit's baseline, initial fields and updates."""
        recorded = self._template.entities
        heroes = [each for each in recorded if each.class_name.startswith(CLASS_PREFIX)]
        creeps = [each for each in recorded if each.class_name == LANE_CREEP]
        idlers = [each for each in recorded if each.class_name in _IDLE_UNITS and each.updates]
        for slot, name in enumerate(self._hero_classes):
            self._copy_class(self.writer.layout(name), heroes[slot:][:1], heroes[slot:][:1])
        self._copy_class(self.writer.layout(LANE_CREEP), creeps[-1:], heroes)
        self._copy_class(self.writer.layout(NEUTRAL_CREEP), creeps[-1:], idlers)

    def _copy_class(
        self, layout: ClassLayout, state_from: list[Recorded], updates_from: list[Recorded]
    ) -> None:
        """Copy from the recorded units. A template that starts in the draft has none."""
        baseline, state = layout.defaults(), {}
        for model in state_from:
            real = layout.known(self._template.baselines.get(model.class_name, {}))
            baseline |= {name: real[name] for name in real if not _BLANK_IN_UNITS.search(name)}
            state = layout.known(model.fields)
        self.writer.set_baseline(layout.name, baseline)
        free = {name for name in baseline if not _SCRIPTED_IN_UNITS.search(name)}
        free -= {name for name in free if _BLANK_IN_UNITS.search(name)}
        self._initial_fields[layout.name] = {
            name: value for name, value in state.items() if name in free and value != baseline[name]
        }
        self._loops[layout.name] = [
            self._loop(model, free - {_CYCLE}) for model in updates_from
        ] or [[{}]]
        self._unit_fields[layout.name] = UnitFields(layout, self._rng)

    def _copy_entities(self) -> None:
        for real in self._template.entities:
            is_unit = real.class_name.startswith((CLASS_PREFIX, LANE_CREEP, NEUTRAL_CREEP))
            if is_unit or not real.is_from_start:
                continue
            entity = self.writer.create(real.class_name, real.fields, real.index, real.serial)
            names = {
                name for update in real.updates.values() for name in update if name in real.fields
            }
            names -= set(entity.layout.plan(dict.fromkeys(sorted(names))).containers)
            if real.class_name == RULES:
                names = set(filter(_UNSCRIPTED_IN_RULES.search, names))
                self.writer.offer(entity, ReplayWriter().layout(RULES).defaults())
            if names and real.class_name not in (RESOURCE, *TEAM_DATA.values()):
                self._start(entity, self._loop(real, names - {_CYCLE}), 0, _CYCLE in names)


def _check_template(path: Path, writer: ReplayWriter, hero_classes: list[str]) -> None:
    needs = _NEEDS | {name: [*_UNIT, "m_iCurrentXP"] for name in hero_classes}
    for class_name, fields in needs.items():
        if class_name not in writer.class_ids:
            raise _refusal(path, f"the class {class_name}")
        for name in fields:
            if not writer.layout(class_name).find(name):
                raise _refusal(path, f"the field {name} of {class_name}")


def _refusal(path: Path, what: str) -> SourceError:
    return SourceError(
        f"the template {path} lacks {what}, which the simulation needs: use a recent replay"
    )
