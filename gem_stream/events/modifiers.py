"""Buffs, debuffs and passives as columns, and as a kind of event: see `kinds.Kind`."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import Columns, freeze, hand_over
from gem_stream.events.event_types import Event, EventRows, Modifier, Moment, Moments
from gem_stream.events.facts import MODIFIER_TABLE, Facts
from gem_stream.events.schema import Schema, matcher
from gem_stream.tables.column import flags, floats, integers, named, repeated
from gem_stream.wire.ids import NULL_HANDLE

if TYPE_CHECKING:
    from gem_stream.events.batch import Batch
    from gem_stream.events.selection import Selection

ATTRIBUTES: tuple[str, ...] = "modifiers", "modifier_names"
HAS_STATE = True
EVENT_KINDS: tuple[str, ...] = (Modifier.kind,)

_NUMBERS, _HANDLES = ("ability_level", "stacks"), ("caster", "ability", "aura_owner")
_TIMES = "applied_raw_s", "duration_s"
TABLE_COLUMNS: dict[str, Any] = {
    "change": str,
    "name": str,
    **dict.fromkeys(("bearer", "serial", *_HANDLES, *_NUMBERS), int),
    "is_aura": bool,
    **dict.fromkeys(_TIMES, float),
}

NO_NAME = -1


class ModifierChange(IntEnum):
    """What happened, in `batch.modifiers.change`. An end has the values that held last."""

    BEGUN = 0
    CHANGED = 1
    ENDED = 2


class Modifiers(NamedTuple):
    """`batch.modifiers`: read-only arrays with a row for each event of a modifier.

    `gs.Modifier` says what each column means. The two times are float32, and NaN where that has
    None. The others are int32, and an absent handle is 0xFFFFFF.

    step: a row of `batch.steps`.
    change: a `gs.ModifierChange`.
    name: an index into `batch.modifier_names`, which differs from batch to batch, or -1.
    """

    step: NDArray[np.int32]
    change: NDArray[np.int32]
    name: NDArray[np.int32]
    bearer: NDArray[np.int32]
    serial: NDArray[np.int32]
    caster: NDArray[np.int32]
    ability: NDArray[np.int32]
    aura_owner: NDArray[np.int32]
    ability_level: NDArray[np.int32]
    stacks: NDArray[np.int32]
    is_aura: NDArray[np.int32]
    applied_raw_s: NDArray[np.float32]
    duration_s: NDArray[np.float32]


WIDTH = len(Modifiers._fields)
(
    STEP, CHANGE, NAME, BEARER, SERIAL, CASTER, ABILITY, AURA_OWNER, ABILITY_LEVEL, STACKS,
    IS_AURA, APPLIED, DURATION,
) = range(WIDTH)  # fmt: skip
Cells = NDArray[np.int32]  # by event and then by those columns; a float is its bits

ABSENT = np.zeros(WIDTH, np.int32)  # the value of each field that is not sent
ABSENT[NAME] = NO_NAME
ABSENT[[BEARER, CASTER, ABILITY, AURA_OWNER]] = NULL_HANDLE
ABSENT[[APPLIED, DURATION]] = np.float32("nan").view(np.int32)
NO_CELLS: Cells = np.zeros((0, WIDTH), np.int32)

_CHANGE_NAMES = [each.name.lower() for each in ModifierChange]


def build_modifiers(cells: Cells, names: Sequence[str]) -> Columns:
    """Of `names`, only those in use are kept, each once and sorted."""
    by_column = cells.T.copy()
    old = np.minimum(by_column[NAME].view(np.uint32), len(names))  # the last is for no name
    used = np.flatnonzero(np.bincount(old)[: len(names)]).tolist()
    kept = {name: place for place, name in enumerate(sorted({names[each] for each in used}))}
    renumbered = np.full(len(names) + 1, NO_NAME, np.int32)
    renumbered[used] = [kept[names[each]] for each in used]
    by_column[NAME] = renumbered[old]
    columns = hand_over(by_column.ravel()).reshape(by_column.shape)
    modifiers = Modifiers._make([*columns[:APPLIED], *columns[APPLIED:].view(np.float32)])
    return {"modifiers": modifiers, "modifier_names": tuple(kept)}


NOTHING = build_modifiers(NO_CELLS, ())


def cells_of(modifiers: Modifiers, rows: slice | NDArray[np.bool_] = slice(None)) -> Cells:
    """A writable copy of those rows."""
    return np.array([column.view(np.int32)[rows] for column in modifiers]).T


def gather(parts: Sequence[tuple[Cells, Sequence[str]]]) -> tuple[Cells, list[str]]:
    """Cells that each have their own names, as one run of cells with all those names."""
    names: list[str] = []
    for cells, own in parts:
        cells[cells[:, NAME] != NO_NAME, NAME] += len(names)
        names += own
    return np.concatenate([NO_CELLS, *(cells for cells, _ in parts)]), names


def still_active(cells: Cells) -> Cells:
    """Those that hold after all these events, by serial, each as if it began at step 0."""
    identities = cells[:, SERIAL].astype(np.int64) << 32 | cells[:, BEARER].astype(np.uint32)
    latest = cells[::-1][np.unique(identities[::-1], return_index=True)[1]]
    active: Cells = latest[latest[:, CHANGE] != ModifierChange.ENDED.value]
    active[:, STEP], active[:, CHANGE] = 0, ModifierChange.BEGUN
    return active


def is_set_aside(facts: Facts) -> bool:
    return any(each.class_name == MODIFIER_TABLE for each in facts.set_aside)


def empty(schema: Schema) -> Columns:
    return NOTHING


def steps(batch: Batch) -> NDArray[np.int32]:
    return batch.modifiers.step


def first_values(batch: Batch) -> NDArray[np.int32]:
    """An event has two rows of values, which is about its size."""
    return 2 * np.arange(len(batch.modifiers.step) + 1, dtype=np.int32)


def cut(batch: Batch, start: int, stop: int) -> Columns:
    step = batch.modifiers.step
    if not len(step):
        return NOTHING
    rows = slice(*np.searchsorted(step, np.array([start, stop], np.int32)))
    part = Modifiers._make(column[rows] for column in batch.modifiers)
    moved = part._replace(step=freeze(part.step - np.int32(start)))
    return {"modifiers": moved, "modifier_names": batch.modifier_names}


def _joined(batches: Sequence[Batch]) -> tuple[Cells, list[str]]:
    parts, shift = [], 0
    for batch in batches:
        if len(batch.modifiers.step):
            parts.append((cells := cells_of(batch.modifiers), batch.modifier_names))
            cells[:, STEP] += shift
        shift += len(batch)
    return gather(parts)


def join(batches: Sequence[Batch]) -> Columns:
    return build_modifiers(*_joined(batches))


def keyframe(batches: Sequence[Batch]) -> Columns:
    if is_set_aside(batches[-1].facts):
        return NOTHING
    cells, names = _joined(batches)
    return build_modifiers(still_active(cells), names)


def name_mask(patterns: Sequence[str], names: Sequence[str]) -> NDArray[np.bool_]:
    """By name, and last for NO_NAME, which fits only `*`."""
    fits = matcher(patterns).match
    return np.array([*(bool(fits(name)) for name in names), "*" in patterns])


def narrower(selection: Selection, schema: Schema) -> Callable[[Batch], Columns]:
    def narrow(batch: Batch) -> Columns:
        modifiers, names = batch.modifiers, batch.modifier_names
        if not selection.modifiers or not len(modifiers.step):
            return NOTHING
        if "*" in selection.modifiers:
            return {"modifiers": modifiers, "modifier_names": names}
        keep = name_mask(selection.modifiers, names)[modifiers.name]
        return build_modifiers(cells_of(modifiers, keep), names)

    return narrow


def iterate(batch: Batch, moments: Moments, kinds: Collection[str]) -> Iterator[tuple[int, Event]]:
    if Modifier.kind not in kinds:
        return iter(())
    return structs(batch.modifiers, batch.modifier_names, moments)


def tabulate(batch: Batch, kinds: Collection[str]) -> EventRows:
    modifiers = batch.modifiers
    columns = {
        "kind": repeated(Modifier.kind, len(modifiers.step)),
        "change": named(_CHANGE_NAMES, modifiers.change),
        "name": named(batch.modifier_names, modifiers.name),
        **{name: integers(getattr(modifiers, name)) for name in ("bearer", "serial", *_NUMBERS)},
        **{name: integers(getattr(modifiers, name), absent=NULL_HANDLE) for name in _HANDLES},
        "is_aura": flags(modifiers.is_aura),
        **{name: floats(getattr(modifiers, name)) for name in _TIMES},
    }
    return EventRows(modifiers.step, columns)


def structs(
    modifiers: Modifiers, modifier_names: Sequence[str], moments: Mapping[int, Moment]
) -> Iterator[tuple[int, Modifier]]:
    names = *modifier_names, None
    for row in zip(*(column.tolist() for column in modifiers), strict=True):
        tick, raw_s, time_s = moments[row[STEP]]
        event = Modifier(
            tick,
            raw_s,
            time_s,
            change=_CHANGE_NAMES[row[CHANGE]],
            name=names[row[NAME]],
            bearer=row[BEARER],
            serial=row[SERIAL],
            caster=_handle(row[CASTER]),
            ability=_handle(row[ABILITY]),
            aura_owner=_handle(row[AURA_OWNER]),
            ability_level=row[ABILITY_LEVEL],
            stacks=row[STACKS],
            is_aura=bool(row[IS_AURA]),
            applied_raw_s=_seconds(row[APPLIED]),
            duration_s=_seconds(row[DURATION]),
        )
        yield row[STEP], event


def _handle(handle: int) -> int | None:
    return None if handle == NULL_HANDLE else handle


def _seconds(seconds: float) -> float | None:
    return seconds if math.isfinite(seconds) else None
