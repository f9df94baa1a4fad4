"""Surrounds the script with a real replay's world, and keeps that as busy as it was recorded."""

import random
import re
from dataclasses import dataclass
from typing import BinaryIO

from gem_stream.heroes import CLASS_PREFIX
from gem_stream.simulator.entities import Entity
from gem_stream.simulator.game_schema import (
    LANE_CREEP,
    NEUTRAL_CREEP,
    RESOURCE,
    RULES,
    TEAM_DATA,
    hero_class,
)
from gem_stream.simulator.layout import ClassLayout, Fields
from gem_stream.simulator.scenery import Scenery
from gem_stream.simulator.script.records import STEPS_PER_SECOND, Script
from gem_stream.simulator.string_tables import StringTable
from gem_stream.simulator.template import Recorded, Template
from gem_stream.simulator.template_needs import check_template
from gem_stream.simulator.writer import BASELINES, COMBAT_NAMES, ReplayWriter
from gem_stream.wire.ids import HANDLE_INDEX_BITS
from gem_stream.wire.parse import text

Reel = list[Fields]  # what a real entity sent in each packet of the recording

_IDLE_UNITS = ("CDOTA_Unit_Courier", "CDOTA_BaseNPC_Tower", "CDOTA_Unit_Roshan")
_CONTROLLER = "CDOTAPlayerController"
_CYCLE, _COOLDOWN = "m_flStartSequenceCycle", "m_fCooldown"
_SCRIPTED_IN_UNITS = re.compile(
    r"m_(cell|vec)[XY]$|m_i(Max)?Health$|m_lifeState|m_iCurrent(XP|Level)|m_iPlayerID|m_iTeamNum"
    r"|m_flCreateTime|m_hReplicating|m_nameString|m_bIsWaitingToSpawn"
)
_UNSCRIPTED_IN_RULES = re.compile("m_iFoWFrameNumber|m_BotDebug")


@dataclass(slots=True)
class _Actor:
    entity: Entity
    reel: Reel
    phase: int
    cycle_rate: float  # of its animation, which is worked out anew so that it never repeats


class TemplateScenery(Scenery):
    """The recorded entities repeat their own updates in a loop. The script's units borrow theirs:
    heroes and lane creeps a real hero's, and neutrals an idle unit's."""

    creep_stride = 1

    def __init__(self, out: BinaryIO, template: Template, script: Script) -> None:
        self.writer = template.writer(out=out)
        self._template, self._rng = template, random.Random(f"scenery {script.seed}")
        self._hero_classes = [hero_class(hero.name) for hero in script.heroes]
        check_template(template.path, self.writer, self._hero_classes)
        self._actors: dict[int, _Actor] = {}
        self._looks: dict[str, Fields] = {}
        self._reels: dict[str, list[Reel]] = {}
        self._cooldowns: dict[Entity, float] = {}
        self._heroes: dict[int, Entity] = {}
        self._packet = 0
        self._copy_tables()
        self._cast_units()
        self._copy_entities()

    def dress_hero(self, entity: Entity, slot: int) -> None:
        self.dress_unit(entity)
        self._heroes[slot] = entity
        for other in self.writer.entities.alive.values():
            if other.layout.name == _CONTROLLER and other.fields.get("m_nPlayerID") == slot:
                self.writer.update(other, other.layout.known({"m_hAssignedHero": entity.handle}))

    def dress_unit(self, entity: Entity) -> None:
        name = entity.layout.name
        self.writer.update(entity, self._looks[name])
        reel = self._rng.choice(self._reels[name])
        self._start(entity, reel, self._rng.randrange(len(reel)), _CYCLE in entity.fields)

    def remove(self, entity: Entity) -> None:
        del self._actors[entity.index]

    def start_cooldown(self, slot: int, ability: int, seconds: float) -> None:
        handle = self._heroes[slot].fields.get(f"m_hAbilities.{ability:04}", -1)
        entity = self.writer.entities.alive.get(handle % (1 << HANDLE_INDEX_BITS))
        if entity and entity.handle == handle and _COOLDOWN in entity.fields:
            self._cooldowns[entity] = seconds - self._rng.random() / STEPS_PER_SECOND

    def animate(self) -> None:
        update = self.writer.update
        self._packet += 1
        for actor in self._actors.values():
            if actor.entity.has_left:
                continue
            moment = self._packet + actor.phase
            fields = actor.reel[moment % len(actor.reel)]
            if actor.cycle_rate:
                update(actor.entity, {**fields, _CYCLE: moment * actor.cycle_rate % 1})
            elif fields:
                update(actor.entity, fields)
        # The recorded build counts a cooldown down in every packet.
        for entity, left in self._cooldowns.items():
            update(entity, {_COOLDOWN: max(left, 0.0)})
        passed = 1 / STEPS_PER_SECOND
        self._cooldowns = {e: left - passed for e, left in self._cooldowns.items() if left > 0}

    def _start(self, entity: Entity, reel: Reel, phase: int, has_cycle: bool) -> None:
        rate = self._rng.uniform(0.03, 0.09) if has_cycle else 0.0
        self._actors[entity.index] = _Actor(entity, reel, phase, rate)

    def _reel(self, model: Recorded, names: set[str]) -> Reel:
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

    def _cast_units(self) -> None:
        """Give each of the script's classes a real unit's baseline, looks and habits."""
        recorded = self._template.entities
        heroes = [each for each in recorded if each.class_name.startswith(CLASS_PREFIX)]
        creeps = [each for each in recorded if each.class_name == LANE_CREEP]
        idlers = [each for each in recorded if each.class_name in _IDLE_UNITS and each.updates]
        for slot, name in enumerate(self._hero_classes):
            self._cast(self.writer.layout(name), heroes[slot:][:1], heroes[slot:][:1])
        self._cast(self.writer.layout(LANE_CREEP), creeps[-1:], heroes)
        self._cast(self.writer.layout(NEUTRAL_CREEP), creeps[-1:], idlers)

    def _cast(self, layout: ClassLayout, looks: list[Recorded], habits: list[Recorded]) -> None:
        """A template from before the heroes' spawn has no such units: ours are blank then."""
        baseline, state = layout.defaults(), {}
        for model in looks:
            baseline |= layout.known(self._template.baselines.get(model.class_name, {}))
            state = layout.known(model.fields)
        self.writer.set_baseline(layout.name, baseline)
        free = {name for name in baseline if not _SCRIPTED_IN_UNITS.search(name)}
        self._looks[layout.name] = {
            name: value for name, value in state.items() if name in free and value != baseline[name]
        }
        self._reels[layout.name] = [self._reel(model, free - {_CYCLE}) for model in habits] or [
            [{}]
        ]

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
                blank = ReplayWriter().layout(RULES).defaults()
                self.writer.update(entity, entity.layout.known(blank))
            if names and real.class_name not in (RESOURCE, *TEAM_DATA.values()):
                self._start(entity, self._reel(real, names - {_CYCLE}), 0, _CYCLE in names)
