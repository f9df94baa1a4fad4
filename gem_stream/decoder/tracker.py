"""Follows the few fields that the facts come from, and cuts batches where the facts change."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.clock import RULES_CLASS, RULES_FIELDS, Clock, find_disagreement
from gem_stream.decoder.combat_log import NOWHERE
from gem_stream.decoder.entities.wanted import LIFETIME, SKIP, Wanted, find_wanted
from gem_stream.decoder.roster import (
    HERO_CLASSES,
    HERO_FIELDS,
    PLAYER_FIELDS,
    PLAYERS_CLASS,
    HeroEntity,
    Roster,
)
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Change, Entities, Writes, text_of
from gem_stream.events.combat import CombatType
from gem_stream.events.event_types import last_raw_s, notices_of
from gem_stream.events.facts import Facts, SetAside
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.events.selection import Selection
from gem_stream.jit import kernel
from gem_stream.wire.parse import text

_WATCHED = RULES_FIELDS | PLAYER_FIELDS | HERO_FIELDS
_ROLES = list(_WATCHED.values())
_NO_WRITE = -1

# What a step can hold for the tracker, in the order that it takes them
_START, _ENTITY, _FIRST_ENTRY, _GAME_STATE = range(4)


class Notes(NamedTuple):
    """What the decoder knows of a batch besides its events. The last three are of its start."""

    timestamps: NDArray[np.float32]  # by step, from its combat entries
    first_entry_step: int
    set_aside: tuple[SetAside, ...]
    is_keyframe: bool
    gap_cause: str | None


@kernel
def _find_watched(
    entities: Entities,
    writes: Writes,
    needs: NDArray[np.uint8],
    role_of_field: NDArray[np.int16],
    found: NDArray[np.int32],
) -> int:
    """Pairs of an event and a write: one with no write for a create or a delete, then its own."""
    count = 0
    for event in range(len(entities.step)):
        change, need = entities.change[event], needs[entities.class_id[event]]
        if need == SKIP or (need == LIFETIME and change < Change.CREATED):
            continue
        if change >= Change.CREATED:
            found[count, 0], found[count, 1] = event, _NO_WRITE
            count += 1
        for write in range(entities.first_write[event], entities.first_write[event + 1]):
            if role_of_field[writes.field[write]] >= 0:
                found[count, 0], found[count, 1] = event, write
                count += 1
    return count


def _value(writes: Writes, write: int) -> Any:
    kind, value = int(writes.kind_of_field[writes.field[write]]), int(writes.value[write])
    if kind == FieldKind.TEXT:
        return text(text_of(writes, write))
    return float(writes.real[write]) if kind == FieldKind.FLOAT else value


class Tracker:
    def __init__(self, schema: Schema) -> None:
        self._schema, self._clock, self._roster = schema, Clock(schema), Roster(schema)
        self._role_of_field = _roles_of_fields(schema)
        self._needs = self.wanted_beside(()).need
        self.facts = Facts()  # after the latest batch
        self._has_combat_log = self._had_gap = self._is_roster_stale = False
        self._last_raw_s: float | None = None

    def wanted_beside(self, selections: Iterable[Selection]) -> Wanted:
        """What they select, and what the facts come from."""
        own = Selection(RULES_CLASS, [*RULES_FIELDS]), Selection(PLAYERS_CLASS, [*PLAYER_FIELDS])
        heroes = Selection(HERO_CLASSES, [*HERO_FIELDS])
        return find_wanted(self._schema, [*selections, *own], lifetimes=heroes)

    def complete(self, batch: Batch, notes: Notes) -> Iterator[Batch]:
        """Give a batch its clock, facts and notices."""
        timestamps, first_entry_step, set_aside, is_keyframe, gap_cause = notes
        self._had_gap |= gap_cause is not None
        if is_keyframe:
            self._clock.forget()
            self._roster.heroes.clear()
        changes = self._follow(batch, first_entry_step, set_aside, is_keyframe)
        raw_s, paused = self._clock.read(batch.steps.net_tick)
        if self.facts.clock_offset_s is None and (found := find_disagreement(raw_s, timestamps)):
            changes = _with_clock_offset(changes, *found)
        batch = msgspec.structs.replace(
            batch, steps=batch.steps._replace(raw_s=raw_s, paused=paused)
        )
        for start, stop in zip(changes, [*list(changes)[1:], len(batch)], strict=True):
            part, facts = batch.cut(start, stop), changes[start]
            before = self.facts, self._last_raw_s
            notices = notices_of(part.steps, facts, before, is_keyframe, gap_cause)
            self.facts, is_keyframe, gap_cause = facts, False, None
            yield msgspec.structs.replace(part, facts=facts, notices=notices)
        self._last_raw_s = last_raw_s(batch.steps)

    def _follow(
        self, batch: Batch, first_entry_step: int, set_aside: tuple[SetAside, ...], anew: bool
    ) -> dict[int, Facts]:
        """The facts from step 0, and from each later step at which they change."""
        changes, facts = {0: self.facts}, self.facts
        items = self._items(batch, first_entry_step)
        if anew or set_aside != facts.set_aside:
            items.insert(0, (0, _START, 0, 0))
        for step, group in groupby(items, itemgetter(0)):
            for _, what, row, write in group:
                if what == _START:
                    self._drop_unreadable({each.class_name for each in set_aside})
                elif what == _ENTITY:
                    self._take_entity(batch, row, write)
                elif what == _FIRST_ENTRY:
                    self._has_combat_log = True
                else:
                    state, timestamp = batch.combat.value[row], batch.combat.timestamp[row]
                    self._clock.note_state(int(state), float(timestamp))
            players = facts.players
            if self._is_roster_stale:
                players, self._is_roster_stale = self._roster.players(batch.entity_names), False
            course = self._clock.settle(step, self._had_gap)
            latest = msgspec.structs.replace(
                facts,
                **course,
                players=players,
                has_combat_log=self._has_combat_log,
                set_aside=set_aside,
            )
            if latest != facts:
                changes[step] = facts = latest
        return changes

    def _items(self, batch: Batch, first_entry_step: int) -> list[tuple[int, int, int, int]]:
        entities, combat = batch.entities, batch.combat
        found = np.empty((len(entities.step) + len(batch.writes.field), 2), np.int32)
        count = _find_watched(entities, batch.writes, self._needs, self._role_of_field, found)
        steps = entities.step[found[:count, 0]].tolist()
        pairs = zip(steps, found[:count].tolist(), strict=True)
        items = [(step, _ENTITY, event, write) for step, (event, write) in pairs]
        if first_entry_step != NOWHERE and not self._has_combat_log:
            items.append((first_entry_step, _FIRST_ENTRY, 0, 0))
        for row in np.flatnonzero(combat.type == CombatType.GAME_STATE.value).tolist():
            items.append((int(combat.step[row]), _GAME_STATE, row, 0))
        return sorted(items)

    def _take_entity(self, batch: Batch, event: int, write: int) -> None:
        entities, roster = batch.entities, self._roster
        class_name, index = (
            self._schema.classes[entities.class_id[event]],
            int(entities.index[event]),
        )
        if write == _NO_WRITE:
            is_created = entities.change[event] == Change.CREATED.value
            self._take_lifetime(class_name, index, int(entities.serial[event]), is_created)
            return
        role = _ROLES[self._role_of_field[batch.writes.field[write]]]
        value = _value(batch.writes, write)
        if class_name == RULES_CLASS:
            self._clock.write(role, value)
        elif class_name == PLAYERS_CLASS:
            roster.values[role, int(batch.writes.element[write])] = value
            self._is_roster_stale = True
        elif role == "name_index":
            roster.heroes[index].name_index = value

    def _take_lifetime(self, class_name: str, index: int, serial: int, is_created: bool) -> None:
        """A closing match deletes the rules and the players, so we keep their last values."""
        if class_name == RULES_CLASS:
            if is_created:
                self._clock.create()
        elif class_name == PLAYERS_CLASS:
            if is_created:
                self._roster.values.clear()
                self._is_roster_stale = True
        else:
            self._roster.heroes.pop(index, None)
            if is_created:
                self._roster.heroes[index] = HeroEntity(serial, class_name)
            self._is_roster_stale |= self._roster.is_named_by_a_player(index)

    def _drop_unreadable(self, classes: set[str]) -> None:
        """Without the player resource, nobody can tell a real hero from a copy any more."""
        roster = self._roster
        if RULES_CLASS in classes:
            self._clock.forget()
        if PLAYERS_CLASS in classes:
            roster.values = {key: v for key, v in roster.values.items() if key[0] != "handle"}
        roster.heroes = {at: h for at, h in roster.heroes.items() if h.class_name not in classes}
        self._is_roster_stale = True


def _with_clock_offset(changes: dict[int, Facts], first: int, offset_s: float) -> dict[int, Facts]:
    """The facts by the step at which they change, with the offset from step `first` on."""
    in_force = changes[max(step for step in changes if step <= first)]
    return {
        step: facts if step < first else msgspec.structs.replace(facts, clock_offset_s=offset_s)
        for step, facts in sorted((changes | {first: in_force}).items())
    }


def _roles_of_fields(schema: Schema) -> NDArray[np.int16]:
    """By field id: the place in _WATCHED. A field of an unforeseen kind is not watched."""
    roles = schema.columns(list(_WATCHED)).copy()
    for field_id in np.flatnonzero(roles >= 0).tolist():
        role, kind = _ROLES[roles[field_id]], schema.fields[field_id].kind
        if role == "name":
            fits = kind is FieldKind.TEXT
        elif role in ("game_time", "horn", "transition"):
            fits = kind is FieldKind.FLOAT
        else:
            fits = kind <= FieldKind.BOOL or kind is FieldKind.LENGTH
        if not fits:
            roles[field_id] = -1
    return roles
