"""Turns a batch's columns into one struct an event."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection, Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from gem_stream.events import combat_fields as details
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Change
from gem_stream.events.combat import CombatType
from gem_stream.events.schema import FieldKind
from gem_stream.events.single import (
    EMPTY,
    CombatEntry,
    Created,
    Deleted,
    EntityEvent,
    Event,
    FrozenDict,
    Left,
    Updated,
)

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
_UINT64, _UINT32 = (1 << 64) - 1, (1 << 32) - 1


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
    values = _Values(batch)
    steps, changes, indexes, serials, class_ids, first = (c.tolist() for c in batch.entities)

    def is_followed(row: int) -> bool:
        """By the create that replaces it, which says all; else it has to show as a delete."""
        following = steps[row + 1 : row + 2], indexes[row + 1 : row + 2]
        return following == ([steps[row]], [indexes[row]])

    for row, change in enumerate(changes):
        step, index = steps[row], indexes[row]
        if change not in wanted or (change == Change.REPLACED and is_followed(row)):
            continue
        tick, raw_s, time_s = moments[step]
        class_name = batch.schema.classes[class_ids[row]]
        written = values.read(first[row], first[row + 1])
        yield step, wanted[change](tick, raw_s, time_s, index, serials[row], class_name, *written)


class _Values:
    def __init__(self, batch: Batch) -> None:
        self.schema, self.text = batch.schema, batch.writes.text
        self.ids, self.elements, self.values, self.reals = (c.tolist() for c in batch.writes[:4])
        self.names: dict[tuple[int, int], str] = {}

    def read(self, row: int, stop: int) -> tuple[FrozenDict, FrozenDict, FrozenDict]:
        fields: dict[str, Any] = {}
        lengths: dict[str, Any] = {}
        pointers: dict[str, Any] = {}
        while row < stop:
            field = self.schema.fields[self.ids[row]]
            kind, name, value = field.kind, self._name(row), self.values[row]
            if kind is FieldKind.FLOAT:
                vector = self.reals[row : row + field.components]
                fields[name] = vector[0] if field.components == 1 else tuple(vector)
            elif kind is FieldKind.LENGTH:
                lengths[name] = value
            elif kind is FieldKind.POINTER:
                pointers[name] = bool(value)
            else:
                fields[name] = self._plain(kind, value)
            row += field.components
        return _frozen(fields), _frozen(lengths), _frozen(pointers)

    def _name(self, row: int) -> str:
        key = self.ids[row], self.elements[row]
        return self.names.get(key) or self.names.setdefault(key, self.schema.name_of(*key))

    def _plain(self, kind: FieldKind, value: int) -> int | bool | str | bytes:
        if kind is FieldKind.INT:
            return value
        if kind is FieldKind.UINT:
            return value & _UINT64
        if kind is FieldKind.BOOL:
            return bool(value)
        data = self.text[value >> SPAN_BITS :][: value & SPAN_MASK].tobytes()
        return data.decode("utf-8", "replace") if kind is FieldKind.TEXT else data


def _frozen(values: dict[str, Any]) -> FrozenDict:
    return FrozenDict(values) if values else EMPTY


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
        yield step, CombatEntry(tick, raw_s, time_s, type_name, **own, details=_frozen(found))
