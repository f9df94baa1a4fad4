"""Turns a batch's columns into one struct an event."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from gem_stream.events import combat_fields as details
from gem_stream.events.columns import Change
from gem_stream.events.combat import CombatType
from gem_stream.events.single import (
    CombatEntry,
    Created,
    Deleted,
    EntityEvent,
    Event,
    FrozenDict,
    Left,
    Updated,
)
from gem_stream.events.written import dicts_of_events

if TYPE_CHECKING:
    from gem_stream.events.batch import Batch

Moment = tuple[int, float | None, float | None]

_EVENT_TYPES: dict[int, type[EntityEvent]] = {
    Change.UPDATED: Updated,
    Change.LEFT: Left,
    Change.CREATED: Created,
    Change.DELETED: Deleted,
    Change.REPLACED: Deleted,
}
_TYPE_NAMES = {each.value: each.name for each in CombatType}
_OWN_ATTRIBUTES = set(CombatEntry.__struct_fields__)
_UINT32 = (1 << 32) - 1


def moment(tick: int, raw_s: float, horn_s: float | None) -> Moment:
    """The three times that every event starts with."""
    if math.isnan(raw_s):
        return tick, None, None
    return tick, raw_s, None if horn_s is None else raw_s - horn_s


def unpack(batch: Batch, kinds: Collection[str]) -> Iterator[Event]:
    """Notices first; then, step by step, entity events before combat entries."""
    yield from (notice for notice in batch.notices if notice.kind in kinds)
    times = zip(batch.steps.tick.tolist(), batch.steps.raw_s.tolist(), strict=True)
    moments = [moment(tick, raw_s, batch.facts.horn_s) for tick, raw_s in times]
    entries = _combat_entries(batch, moments) if "combat" in kinds else ()
    for _, event in heapq.merge(_entity_events(batch, moments, kinds), entries, key=itemgetter(0)):
        yield event


def _entity_events(
    batch: Batch, moments: list[Moment], kinds: Collection[str]
) -> Iterator[tuple[int, Event]]:
    wanted = {change: each for change, each in _EVENT_TYPES.items() if each.kind in kinds}
    if not wanted:
        return
    entities = batch.entities
    # The create that replaces an entity says all. Where it is not selected, a delete has to show.
    is_followed = np.zeros(len(entities.step), np.bool_)
    is_followed[:-1] = (np.diff(entities.step) == 0) & (np.diff(entities.index) == 0)
    is_wanted = np.isin(entities.change, list(map(int, wanted)))
    is_wanted &= ~(is_followed & (entities.change == Change.REPLACED.value))
    rows = zip(*(column[is_wanted].tolist() for column in entities[:-1]), strict=True)
    written = dicts_of_events(batch.schema, entities, batch.writes, is_wanted)
    for (step, change, index, serial, class_id), dicts in zip(rows, written, strict=True):
        tick, raw_s, time_s = moments[step]
        class_name = batch.schema.classes[class_id]
        yield step, wanted[change](tick, raw_s, time_s, index, serial, class_name, *dicts)


def _combat_entries(batch: Batch, moments: list[Moment]) -> Iterator[tuple[int, Event]]:
    first, numbers, values = (c.tolist() for c in batch.combat.details)
    reals = batch.combat.details.value.view(np.float32).tolist()
    names = dict(enumerate(batch.combat_names))
    for entry, step in enumerate(batch.combat.step.tolist()):
        found: dict[str, Any] = {}
        for row in range(first[entry], first[entry + 1]):
            name, kind = details.DETAILS[numbers[row]]
            if kind == details.LIST:
                found[name] = (*found.get(name, ()), values[row])
            elif kind == details.NAME:
                found[name] = names.get(values[row])
            elif kind == details.FLOAT:
                found[name] = reals[row]
            elif kind == details.BOOL:
                found[name] = bool(values[row])
            else:
                found[name] = values[row] & _UINT32 if kind == details.UINT else values[row]
        number = found.pop("type", -1)
        if number == CombatType.PURCHASE:
            found["item"] = names.get(found.get("value", -1))
        own = {name: found.pop(name) for name in _OWN_ATTRIBUTES & found.keys()}
        type_name = _TYPE_NAMES.get(number, str(number))
        tick, raw_s, time_s = moments[step]
        yield step, CombatEntry(tick, raw_s, time_s, type_name, **own, details=FrozenDict(found))
