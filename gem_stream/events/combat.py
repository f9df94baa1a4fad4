"""The combat log as columns, and as a kind of event: `kinds.Kind` says what that offers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import Columns, column, freeze
from gem_stream.events.combat_fields import DETAIL_NUMBERS, DETAILS, NAME, TYPE_NAMES
from gem_stream.events.combat_fields import CombatType as CombatType
from gem_stream.events.combat_rows import COLUMNS, detail_columns
from gem_stream.events.combat_structs import structs
from gem_stream.events.event_types import CombatEntry, Event, EventRows, Moments
from gem_stream.events.schema import Schema
from gem_stream.jit import kernel
from gem_stream.tables.column import named, repeated
from gem_stream.tables.names import Names

if TYPE_CHECKING:
    from gem_stream.events.batch import Batch
    from gem_stream.events.selection import Selection

ATTRIBUTES: tuple[str, ...] = ("combat",)
HAS_STATE = False
EVENT_KINDS: tuple[str, ...] = (CombatEntry.kind,)
TABLE_COLUMNS: dict[str, Any] = COLUMNS

NO_NAME = -1
TYPE_SLOTS = 256  # the length of a mask by type; the last slot stands for all other numbers


class Details(NamedTuple):
    """Each field that each entry has. Entry `c` has rows `first[c]` up to `first[c + 1]`."""

    first: NDArray[np.int32]
    number: NDArray[np.uint8]  # a key of DETAILS
    value: NDArray[np.int32]  # a float's bits


class Combat(NamedTuple):
    """`batch.combat`: read-only arrays with a row for each entry of the combat log.

    step: a row of `batch.steps`.
    type: a `gs.CombatType`, or -1.
    attacker, target, inflictor, damage_source, target_source: indexes into `batch.combat_names`, or
        -1. Keep names in a reducer's state, and not these numbers.
    value, health, ability_level, damage_type, gold_reason, xp_reason, attacker_team, target_team: 0
        where the entry lacks one.
    is_attacker_hero, is_attacker_illusion, is_target_hero, is_target_illusion, will_reincarnate: 0
        or 1.
    timestamp, location_x, location_y: NaN where the entry lacks one.

    The last three are float32, and the others int32. `details` has every field of every entry, and
    `gs.details_of` makes columns of those.
    """

    step: NDArray[np.int32]
    details: Details
    type: NDArray[np.int32]
    attacker: NDArray[np.int32]
    target: NDArray[np.int32]
    inflictor: NDArray[np.int32]
    damage_source: NDArray[np.int32]
    target_source: NDArray[np.int32]
    value: NDArray[np.int32]
    health: NDArray[np.int32]
    ability_level: NDArray[np.int32]
    damage_type: NDArray[np.int32]
    gold_reason: NDArray[np.int32]
    xp_reason: NDArray[np.int32]
    attacker_team: NDArray[np.int32]
    target_team: NDArray[np.int32]
    is_attacker_hero: NDArray[np.int32]
    is_attacker_illusion: NDArray[np.int32]
    is_target_hero: NDArray[np.int32]
    is_target_illusion: NDArray[np.int32]
    will_reincarnate: NDArray[np.int32]
    timestamp: NDArray[np.float32]
    location_x: NDArray[np.float32]
    location_y: NDArray[np.float32]


_COMMON = [DETAIL_NUMBERS[name] for name in Combat._fields[2:]]
_FLOATS = 3  # the last columns
_COLUMN_OF_NUMBER = np.array([_COMMON.index(n) if n in _COMMON else -1 for n in range(256)])
_IS_NAME = np.array([DETAILS[number].kind == NAME for number in _COMMON])
_ABSENT = np.where(_IS_NAME, NO_NAME, 0).astype(np.int32)
_ABSENT[0] = -1  # the type
_ABSENT[-_FLOATS:] = np.float32("nan").view(np.int32)


@kernel
def _spread(details: Details, name_count: int, table: NDArray[np.int32]) -> None:
    for entry in range(len(details.first) - 1):
        for row in range(details.first[entry], details.first[entry + 1]):
            place, value = _COLUMN_OF_NUMBER[details.number[row]], details.value[row]
            if place >= 0 and (not _IS_NAME[place] or 0 <= value < name_count):
                table[place, entry] = value


def build_combat(step: NDArray[np.int32], details: Details, name_count: int) -> Combat:
    """Freeze the details, and copy the common ones into columns of their own."""
    details = Details(freeze(details.first), freeze(details.number), freeze(details.value))
    table = _ABSENT[:, None].repeat(len(step), axis=1)
    if len(step):
        _spread(details, name_count, table)
    rows = freeze(table).reshape(table.shape)
    return Combat._make([freeze(step), details, *rows[:-_FLOATS], *rows[-_FLOATS:].view("f4")])


NO_COMBAT = build_combat(
    column([], np.int32),
    Details(column([0], np.int32), column([], np.uint8), column([], np.int32)),
    0,
)


def _take(combat: Combat, entries: NDArray[np.intp], name_count: int, shift: int = 0) -> Combat:
    """Those entries, with `shift` added to their steps."""
    if not len(entries):
        return NO_COMBAT
    if len(entries) == len(combat.step) and not shift:
        return combat
    details = _details_of(combat.details, entries)
    return build_combat(combat.step[entries] + np.int32(shift), details, name_count)


def _details_of(details: Details, entries: NDArray[np.intp]) -> Details:
    first, size = np.zeros(len(entries) + 1, np.int32), len(details.number)
    room = Details(first, np.empty(size, np.uint8), np.empty(size, np.int32))
    _copy_details(details, entries, room)
    return Details(first, room.number[: first[-1]], room.value[: first[-1]])


@kernel
def _copy_details(details: Details, entries: NDArray[np.intp], out: Details) -> None:
    used = 0
    for place in range(len(entries)):
        for row in range(details.first[entries[place]], details.first[entries[place] + 1]):
            out.number[used], out.value[used] = details.number[row], details.value[row]
            used += 1
        out.first[place + 1] = used


def type_slots(combat: Combat) -> NDArray[np.uint32]:
    """By entry: its place in a mask by type."""
    return np.minimum(combat.type.view(np.uint32), TYPE_SLOTS - 1)


def empty(schema: Schema) -> Columns:
    return {"combat": NO_COMBAT}


def steps(batch: Batch) -> NDArray[np.int32]:
    return batch.combat.step


def first_values(batch: Batch) -> NDArray[np.int32]:
    return batch.combat.details.first


def cut(batch: Batch, start: int, stop: int) -> Columns:
    inside = np.arange(*batch.combat.step.searchsorted(np.array([start, stop], np.int32)))
    return {"combat": _take(batch.combat, inside, len(batch.combat_names), -int(start))}


def join(batches: Sequence[Batch]) -> Columns:
    logs = [batch.combat for batch in batches]
    starts = np.cumsum([0, *map(len, batches[:-1])])
    shifts = np.repeat(starts, [len(log.step) for log in logs])
    step = (np.concatenate([log.step for log in logs]) + shifts).astype(np.int32)
    sizes = [np.diff(log.details.first) for log in logs if len(log.step)]
    details = Details(
        np.concatenate([[0], *sizes]).cumsum().astype(np.int32),
        np.concatenate([log.details.number for log in logs]),
        np.concatenate([log.details.value for log in logs]),
    )
    return {"combat": build_combat(step, details, len(batches[-1].combat_names))}


def keyframe(batches: Sequence[Batch]) -> Columns:
    return empty(batches[-1].schema)


def narrower(selection: Selection, schema: Schema) -> Callable[[Batch], Columns]:
    def narrow(batch: Batch) -> Columns:
        if not selection.combat or not len(batch.combat.step):
            return empty(schema)
        return {"combat": _take(batch.combat, selected(batch, selection), len(batch.combat_names))}

    return narrow


def selected(batch: Batch, selection: Selection) -> NDArray[np.intp]:
    """The places of the entries that a selection takes."""
    entries = selection.combat_mask().take(type_slots(batch.combat)).nonzero()[0]
    return fitting(batch, entries, selection.entry_names)


def fitting(batch: Batch, entries: NDArray[np.intp], names: Mapping[str, Any]) -> NDArray[np.intp]:
    """Those of the entries whose names fit, as in `{"target": ["*_tower*"]}`."""
    for role, patterns in names.items():
        if len(entries):
            codes = getattr(batch.combat, role)[entries]
            entries = entries[Names(codes, batch.combat_names).fits(*patterns)]
    return entries


def iterate(batch: Batch, moments: Moments, kinds: Collection[str]) -> Iterator[tuple[int, Event]]:
    if CombatEntry.kind not in kinds:
        return iter(())
    return structs(batch.combat.step, batch.combat.details, batch.combat_names, moments)


def tabulate(batch: Batch, kinds: Collection[str]) -> EventRows:
    combat, names = batch.combat, batch.combat_names
    columns = detail_columns(combat, names)
    types, places = np.unique(combat.type, return_inverse=True)
    columns["kind"] = repeated(CombatEntry.kind, len(combat.step))
    columns["type"] = named([TYPE_NAMES.get(n, str(n)) for n in types.tolist()], places)
    if "value" in columns:
        has_item = (combat.type == CombatType.PURCHASE.value) & ~columns["value"].null
        columns["item"] = named(names, np.where(has_item, combat.value, NO_NAME))
    return EventRows(combat.step, columns)


def entries_at(batch: Batch, entries: NDArray[np.intp]) -> list[tuple[int, CombatEntry]]:
    """The step and the struct of the entries at those places."""
    if not len(entries):
        return []
    combat, moments = batch.combat, Moments(batch.steps, batch.facts.horn_s)
    details = _details_of(combat.details, entries)
    return list(structs(combat.step[entries], details, batch.combat_names, moments))
