"""Reads any fields every so many seconds."""

from collections import defaultdict
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.held import HeldWorld
from gem_stream.engine.reducer import Reducer
from gem_stream.engine.results import ColumnType, Result, Table
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import Created, EntityEvent
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.schema import ANY_INDEX, FieldKind, Schema
from gem_stream.events.selection import Patterns, Selection, any_index

_SHORTEST_S = 0.01  # less than a tick
_LATE_S = 1.0  # a reading that a gap puts off for longer is lost
_WHO: dict[str, ColumnType] = {
    "time_s": float,
    "read_s": float,
    "index": int,
    "serial": int,
    "class": str,
    "slot": int,
}
_TYPES: dict[FieldKind, ColumnType] = {
    FieldKind.INT: int,
    FieldKind.UINT: int,
    FieldKind.BOOL: bool,
    FieldKind.FLOAT: float,
    FieldKind.TEXT: str,
    FieldKind.BYTES: str,
}


class Samples(Result, frozen=True, kw_only=True):
    name: str
    table: Table

    def tables(self) -> dict[str, Table]:
        return {self.name: self.table}


class SampleState(msgspec.Struct):
    world: HeldWorld
    rows: list[dict[str, Any]] = []
    due: int = 0  # the number of the next reading
    missed: int = 0


class Sample(Reducer[SampleState, Samples]):
    """A row for each entity in view, at 0:00 and then every `every_s` seconds of game time.

    A reading is the state after the first step at or after its time. `slot` is set for real heroes.
    """

    def __init__(
        self, classes: Patterns, fields: Patterns, every_s: float, name: str = "samples"
    ) -> None:
        if not (isinstance(every_s, int | float) and _SHORTEST_S <= every_s < np.inf):
            raise UsageError(f"every_s is a number of seconds from {_SHORTEST_S}, not {every_s!r}")
        self.selection = Selection(classes, fields)
        self.every_s, self.name = float(every_s), name

    def label(self) -> str:
        return self.name

    def start(self) -> SampleState:
        return SampleState(HeldWorld())

    def fold(self, state: SampleState, batch: Batch) -> None:
        times = batch.time_s
        numbers = np.floor((times + CLOCK_ERROR_S) / self.every_s)
        reached = np.fmax.accumulate(np.concatenate([[state.due - 1], numbers]))
        start = 0
        for step in np.flatnonzero(np.diff(reached)).tolist():
            keyframe = state.world.keyframe_after(batch.cut(start, step + 1))
            number, read_s = int(numbers[step]), round(float(times[step]), 3) + 0.0  # never -0.0
            is_lost = step == 0 and bool(batch.gap) and read_s - number * self.every_s > _LATE_S
            if not is_lost:
                state.rows += _rows(keyframe, number * self.every_s, read_s)
            state.missed += number - state.due + is_lost
            state.due, start = number + 1, step + 1
        if start < len(batch):
            state.world.apply(batch.cut(start, len(batch)))

    def result(self, state: SampleState, match: Match) -> Samples:
        seen = {name for row in state.rows for name in row}
        columns = _WHO | _field_columns(self.selection, match.header.schema, seen)
        texts = [name for name, kind in columns.items() if kind is str]
        rows = (row | {name: str(row[name]) for name in texts if name in row} for row in state.rows)
        table = Table(columns, (map(row.get, columns) for row in rows))
        missed = f"{self.name} lacks {state.missed} readings, at times that the source passes over"
        return Samples(
            name=self.name, table=table, match=match, warnings=(missed,) if state.missed else ()
        )


def _rows(keyframe: Batch, time_s: float, read_s: float) -> list[dict[str, Any]]:
    slots = {(player.entity, player.serial): player.slot for player in keyframe.facts.players}
    rows = []
    for event in keyframe.events(("created", "left")):
        if isinstance(event, Created):
            slot = slots.get((event.index, event.serial))
            who = time_s, read_s, event.index, event.serial, event.class_name, slot
            rows.append(dict(zip(_WHO, who, strict=True)) | _values(event))
        else:
            rows.pop()  # out of view, so its values may be stale
    return rows


def _values(event: EntityEvent) -> dict[str, Any]:
    values = {}
    for name, value in event.fields.items():
        if isinstance(value, tuple):
            values.update({f"{name}[{axis}]": part for axis, part in enumerate(value)})
        else:
            values[name] = value.hex() if isinstance(value, bytes) else value
    return values


def _field_columns(selection: Selection, schema: Schema, seen: set[str]) -> dict[str, ColumnType]:
    """Every selected field; of an array, the elements that were seen."""
    elements = defaultdict(set)
    for name in seen:
        bare = name.partition("[")[0]
        elements[any_index(bare)].add(bare)
    types: dict[str, ColumnType] = {}
    selected = selection.field_mask(schema) & schema.field_mask(*selection.classes)
    for field in (schema.fields[field_id] for field_id in np.flatnonzero(selected)):
        if kind := _TYPES.get(field.kind):
            axis = f"[{field.component}]" if field.components > 1 else ""
            for name in elements[field.name] if ANY_INDEX in field.name else [field.name]:
                # Classes may declare one name with different types.
                both = kind, types.get(name + axis, kind)
                types[name + axis] = max(both, key=[bool, int, float, str].index)
    return dict(sorted(types.items()))
