"""Reads any fields every so many seconds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from numbers import Real
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.engine.reducer import Reducer, Refold
from gem_stream.engine.results import Result
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.facts import SLOTS
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.schema import ANY_INDEX, FieldKind, Schema
from gem_stream.events.selection import Patterns, Selection, any_index
from gem_stream.game.causes import Causes
from gem_stream.game.seconds import Seconds
from gem_stream.game.snapshot import EntityRows, FieldValues
from gem_stream.game_time import format_time
from gem_stream.tables.column import ColumnType
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

_SHORTEST_S = 0.01  # less than a tick
_LATE_S = 1.0  # a reading that a gap puts off for longer is lost
_TOO_OFTEN = "the replay's packets are further apart than the readings"
_BEFORE_FIELDS: dict[str, ColumnType] = {
    "time_s": float,
    "read_s": float,
    "index": int,
    "serial": int,
    "class": str,
    "slot": int,
}
_AFTER_FIELDS: dict[str, ColumnType] = {"hero": str, "x": float, "y": float}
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
    _every_s: float
    _readings: int  # those that are missing too
    _heroes_only: bool

    def tables(self) -> dict[str, Table]:
        return {self.name: self.table}

    @property
    def numeric_columns(self) -> list[str]:
        """The fields that are numbers, and then `x` and `y`."""
        columns = list(self.table.columns.items())[len(_BEFORE_FIELDS) :]
        return [name for name, kind in columns if kind is not str]

    def to_numpy(self, *columns: str) -> "np.ma.MaskedArray[Any, Any]":
        """Floats by reading, entity and column, masked where unknown. By default, every number.

        Reading `n` is of `n * every_s` seconds. With `heroes_only` the entities are the ten slots,
        and otherwise each pair of `index` and `serial`, in rising order.
        """
        column, columns = self.table.to_numpy, columns or tuple(self.numeric_columns)
        if texts := [name for name in columns if self.table.columns.get(name) is str]:
            raise UsageError(f"{texts[0]} is text; the numbers are {self.numeric_columns}")
        if self._heroes_only:
            entity, count = column("slot").data, SLOTS
        else:
            pairs = np.column_stack((column("index").data, column("serial").data))
            distinct, entity = np.unique(pairs, axis=0, return_inverse=True)
            count = len(distinct)
        reading = np.rint(column("time_s").data / self._every_s).astype(np.intp)
        values = np.full((self._readings, count, len(columns)), np.nan)
        for place, name in enumerate(columns):
            values[reading, entity.ravel(), place] = np.ma.filled(
                column(name).astype(float), np.nan
            )
        return np.ma.MaskedArray(values, np.isnan(values))


class SampleState(msgspec.Struct):
    rows: Rows  # all columns but the fields
    fields: list[FieldValues]
    taken: list[int]  # the readings' numbers
    due: int = 0  # the number of the next reading
    latest_s: float = 0  # the longest that a reading was late, but for the first
    first_read_s: float | None = None


class Sample(Reducer[SampleState, Samples]):
    """A row for each entity in view, at 0:00 and then every `every_s` seconds of game time.

    A reading is the state after the first step at or after its time. `slot` and `hero` are set for
    real heroes, and `heroes_only` leaves all other entities out.
    """

    selection = Selection(looks_up=Selection())  # lent to a subclass that sets its own
    state_version = 2

    def __init__(
        self,
        classes: Patterns,
        fields: Patterns,
        every_s: float,
        name: str = "samples",
        *,
        heroes_only: bool = False,
    ) -> None:
        given: object = every_s
        if not (isinstance(given, Real) and _SHORTEST_S <= float(given) < np.inf):
            raise UsageError(f"every_s is a number of seconds from {_SHORTEST_S}, not {every_s!r}")
        self.selection = Selection(classes, fields, looks_up=Selection())
        self.every_s, self.name, self.heroes_only = float(every_s), name, bool(heroes_only)

    def label(self) -> str:
        return self.name

    def start(self) -> SampleState:
        return SampleState(Rows(_BEFORE_FIELDS | _AFTER_FIELDS), [], [])

    def fold(self, state: SampleState, batch: Batch) -> None:
        times = batch.time_s
        numbers = np.floor((times + CLOCK_ERROR_S) / self.every_s)
        reached = np.fmax.accumulate(np.concatenate([[state.due - 1], numbers]))
        state.due, steps = int(reached[-1]) + 1, np.flatnonzero(np.diff(reached))
        if batch.gap and round(times[0], 3) - numbers[0] * self.every_s > _LATE_S:
            steps = steps[steps > 0]
        if len(steps):
            time_s = numbers[steps] * self.every_s + 0.0  # the sum ends any -0.0
            read_s = np.array([round(each, 3) + 0.0 for each in times[steps].tolist()])
            late_s = read_s - time_s
            if not state.taken:
                state.first_read_s, late_s = float(read_s[0]), late_s[1:]
            state.latest_s = float(late_s.max(initial=state.latest_s))
            state.taken += map(int, numbers[steps])
            found = EntityRows(batch.game, steps, self.selection, self.heroes_only)
            _add(state, found, batch, time_s, read_s)

    def upgrade(self, saved: Any, version: int) -> Refold:
        """Version 1 has a dict for each row, without the hero and the position."""
        state = self.start()
        state.due = saved["due"]
        state.taken = sorted({round(row["time_s"] / self.every_s) for row in saved["rows"]})
        for at, row in enumerate(saved["rows"]):
            state.rows.add(**{name: row.pop(name) for name in _BEFORE_FIELDS})
            for name, value in row.items():
                values = [value] if isinstance(value, str) else np.array([value])
                state.fields.append(FieldValues(name, np.array([at]), values))
        return Refold(state)

    def result(self, state: SampleState, match: Match) -> Samples:
        parts = defaultdict(list)
        for each in state.fields:
            parts[each.name].append(each)
        known = state.rows.table(match)
        fields = _field_columns(self.selection, match.header.schema, set(parts))
        after = {name: kind for name, kind in _AFTER_FIELDS.items() if name not in fields}
        values = {name: known.to_numpy(name) for name in _BEFORE_FIELDS | after}
        values |= {name: _column(kind, parts[name], len(known)) for name, kind in fields.items()}
        return Samples(
            match=match,
            warnings=tuple(self._warnings(state, match)),
            name=self.name,
            table=Table.from_columns(_BEFORE_FIELDS | fields | after, values, ("time_s", "index")),
            _every_s=self.every_s,
            _readings=state.due,
            _heroes_only=self.heroes_only,
        )

    def _warnings(self, state: SampleState, match: Match) -> Iterator[str]:
        causes, missed = Causes(match), Counter[str]()
        for before, after in pairwise([-1, *state.taken, state.due]):
            if count := after - before - 1:
                is_brief = before >= 0 and (count + 1) * self.every_s <= Seconds.CLOSE_S
                why = causes.unsampled((before + 1) * self.every_s)
                missed[_TOO_OFTEN if is_brief and not match.gaps else why] += count
        for why, count in missed.items():
            yield f"{self.name} lacks {count} reading{'s' * (count > 1)}: {why}"
        yield from self._late_readings(state, match)
        if self.heroes_only and state.taken and not len(state.rows):
            yield f"{self.name} has no rows: no player's hero was in view and of its classes"
        if not state.due and (unreached := causes.unreached(-np.inf)):
            yield f"{self.name} has no readings: {unreached}"

    def _late_readings(self, state: SampleState, match: Match) -> Iterator[str]:
        """The first may be late only because the source or a window starts after its time."""
        latest_s = state.latest_s
        if (read_s := state.first_read_s) is not None:
            time_s = state.taken[0] * self.every_s
            start_s = (match.first_raw_s or 0) - (match.facts.horn_s or 0)
            if start_s - time_s > _LATE_S:
                yield (
                    f"the reading of {self.name} for {format_time(time_s)} was taken at "
                    f"{format_time(read_s)}: {Causes(match).unsampled(time_s)}"
                )
            latest_s = max(latest_s, read_s - max(time_s, start_s))
        if latest_s > Seconds.CLOSE_S:
            yield (
                f"the readings of {self.name} are up to {latest_s:.0f} s late, as the "
                "replay's packets are far apart: read_s says when"
            )


def _add(
    state: SampleState,
    found: EntityRows,
    batch: Batch,
    time_s: NDArray[np.float64],
    read_s: NDArray[np.float64],
) -> None:
    first = len(state.rows)
    state.fields += (each._replace(rows=each.rows + first) for each in found.fields())
    heroes = {player.slot: player.hero for player in batch.facts.players}
    state.rows.extend(
        time_s=time_s[found.at],
        read_s=read_s[found.at],
        index=found.index,
        serial=found.serial,
        slot=np.ma.MaskedArray(found.slot, found.slot < 0),
        hero=list(map(heroes.get, found.slot.tolist())),
        x=found.points[:, 0],
        y=found.points[:, 1],
        **{"class": [batch.schema.classes[each] for each in found.class_id.tolist()]},
    )


def _column(kind: ColumnType, parts: list[FieldValues], length: int) -> Any:
    """Python's own values serve where no one type of array holds them all."""
    is_wide = any(isinstance(each.values, list) or each.values.dtype == "u8" for each in parts)
    values = np.zeros(length, object if kind is str or is_wide else kind)
    is_null = np.ones(length, bool)
    for _, rows, part in parts:
        own = part if isinstance(part, list) or values.dtype != object else part.tolist()
        values[rows], is_null[rows] = list(map(str, own)) if kind is str else own, False
    return np.ma.MaskedArray(values, is_null)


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
