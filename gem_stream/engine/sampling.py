"""`gs.Sample`: the ready-made sampler, which reads any fields of any entities."""

from collections import defaultdict
from numbers import Real
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.results import Result, warning_fields
from gem_stream.engine.sampler import Due, Sampler
from gem_stream.errors import UsageError
from gem_stream.events.facts import SLOTS
from gem_stream.events.lacks import Miss
from gem_stream.events.match import Match
from gem_stream.events.schema import ANY_INDEX, FieldKind, Schema
from gem_stream.events.selection import Patterns, Selection, any_index
from gem_stream.game.snapshot import EntityRows, FieldValues
from gem_stream.game.view import Game
from gem_stream.tables.cells import ExactSecond, GameTime
from gem_stream.tables.column import ColumnType
from gem_stream.tables.names import Names
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

_SHORTEST_S = 0.01  # less than a tick
_BEFORE_FIELDS: dict[str, ColumnType] = {
    "time_s": float,
    "read_s": float,
    "index": int,
    "serial": int,
    "class": str,
    "slot": int,
}
_AFTER_FIELDS: dict[str, ColumnType] = {"hero": str, "x": float, "y": float}
_KEPT = _BEFORE_FIELDS | _AFTER_FIELDS | {"time_s": ExactSecond, "read_s": GameTime}
_TYPES: dict[FieldKind, ColumnType] = {
    FieldKind.INT: int,
    FieldKind.UINT: int,
    FieldKind.BOOL: bool,
    FieldKind.FLOAT: float,
    FieldKind.TEXT: str,
    FieldKind.BYTES: str,
}


class Samples(Result, frozen=True, kw_only=True):
    """The result of a `gs.Sample`: one `table`, which is called `name`."""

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


class Sample(Sampler[Samples]):
    """A row for each entity in view, at 0:00 and then every `every_s` seconds of game time.

    classes, fields: glob patterns, as in `gs.Selection`.
    every_s: it may have a fraction. `gs.Sampler` says at which step a time is read.
    name: of the table.
    heroes_only: whether to leave out all but the players' real heroes.

    The columns are `time_s`, `read_s` (when it was read), `index`, `serial`, `class` and `slot`,
    then one for each field, array element and vector component, and last `hero`, `x` and `y`. Only
    a real hero has a `slot` and a `hero`.

    The result also has `numeric_columns`, and `to_numpy(*columns)`, which gives a masked array by
    reading, entity and column. With `heroes_only` its entities are the ten slots, and otherwise
    each pair of `index` and `serial`, in rising order.
    """

    class State(Sampler.State):
        # The fields are known only as they come, so their values lie apart, by the rows' ids.
        rows: Rows = msgspec.field(default_factory=lambda: Rows(_KEPT | {"id": int}))
        fields: list[FieldValues] = []
        next_id: int = 0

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

    def sample(self, state: State, due: Due, game: Game) -> None:
        if not state.knows_horn:
            oldest = state.rows.numbers("id").min(initial=state.next_id)
            state.fields = [each for each in state.fields if each[1].max() >= oldest]
        found = EntityRows(game, due.step, self.selection, self.heroes_only)
        first, state.next_id = state.next_id, state.next_id + len(found.at)
        state.fields += ((name, rows + first, values) for name, rows, values in found.fields())
        heroes = {player.slot: player.hero for player in game.facts.players}
        state.rows.extend(
            id=np.arange(first, state.next_id),
            time_s=due.second[found.at],
            read_s=due.raw_s[found.at],
            index=found.index,
            serial=found.serial,
            slot=np.where(found.slot < 0, np.nan, found.slot),
            hero=Names(found.slot, [*map(heroes.get, range(SLOTS))]),
            x=found.points[:, 0],
            y=found.points[:, 1],
            **{"class": found.class_names},
        )

    def result(self, state: State, match: Match) -> Samples:
        rows = state.rows if state.knows_horn else state.rows.empty()
        known, parts = rows.table(match), _by_name(state.fields, rows)
        fields = _field_columns(self.selection, match.header.schema, set(parts))
        after = {name: kind for name, kind in _AFTER_FIELDS.items() if name not in fields}
        values = {name: known.to_numpy(name) for name in _BEFORE_FIELDS | after}
        values |= {name: _column(kind, parts[name], len(known)) for name, kind in fields.items()}
        readings = self.readings(state, match)
        warnings: list[str | Miss] = [*readings.warnings(self.name)]
        if self.heroes_only and len(readings.time_s) and not known:
            warnings.append(
                f"{self.name} has no rows: no player's hero was in view and of its classes"
            )
        return Samples(
            match=match,
            **warning_fields(warnings),
            name=self.name,
            table=Table.from_columns(_BEFORE_FIELDS | fields | after, values, ("time_s", "index")),
            _every_s=self.every_s,
            _readings=readings.due(),
            _heroes_only=self.heroes_only,
        )


def _by_name(fields: list[FieldValues], rows: Rows) -> dict[str, list[FieldValues]]:
    """The values of the rows that were kept, with each row's place in the table for its id."""
    ids = np.append(rows.numbers("id"), np.inf)  # they rise
    parts = defaultdict(list)
    for name, own_ids, values in fields:
        places = ids.searchsorted(own_ids)
        if len(kept := np.flatnonzero(ids[places] == own_ids)):
            own = [values[at] for at in kept] if isinstance(values, list) else values[kept]
            parts[name].append((name, places[kept], own))
    return parts


def _column(kind: ColumnType, parts: list[FieldValues], length: int) -> Any:
    """One field's column. It holds Python's own values where no type of array holds them all."""
    is_wide = any(isinstance(part, list) or part.dtype == "u8" for *_, part in parts)
    values = np.zeros(length, object if kind is str or is_wide else kind)
    is_null = np.ones(length, bool)
    for _, rows, part in parts:
        own = part if isinstance(part, list) or values.dtype != object else part.tolist()
        values[rows], is_null[rows] = list(map(str, own)) if kind is str else own, False
    return np.ma.MaskedArray(values, is_null)


def _field_columns(selection: Selection, schema: Schema, seen: set[str]) -> dict[str, ColumnType]:
    """The type of each selected field's column. An array has those elements that were seen."""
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
