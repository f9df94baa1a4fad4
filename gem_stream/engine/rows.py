"""A table that grows, for a reducer's state."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.table import Table, common_length, key_names
from gem_stream.engine.table_columns import (
    DTYPES,
    ITEM_TYPES,
    Column,
    check_column,
    make_column,
    object_array,
    plain_value,
    type_name,
)
from gem_stream.events.match import Match

_INT64 = range(-(1 << 63), 1 << 63)


class GameTime:
    """A column type of `Rows`. It takes an event or raw seconds, and shows game time."""


class Rows(msgspec.Struct, dict=True, eq=False):
    """`Rows(columns, key=())`. With a key, a new row takes the place of the one with its key.

    All cells are numbers in one array, so a table or a checkpoint is a quick copy. A text or a list
    is stored once, and its cells hold its place. Checkpoints keep these fields under their names.
    """

    columns: Mapping[str, Any]
    key: Any = ()
    _count: int = 0
    _cells: Any = None  # a record for each row, and room for more
    _null: Any = None  # by row and column
    _distinct: Any = None  # for each column of text or lists, its values; the first is None

    def __post_init__(self) -> None:
        self.columns = dict(self.columns)
        for name, kind in self._types.items():
            check_column(name, kind)
        self.key = key_names(self.key, self.columns)
        # With the types in the names, a checkpoint of other columns is refused for its layout.
        names = (f"{name}: {type_name(kind)}" for name, kind in self.columns.items())
        formats = (DTYPES.get(kind, np.int32) for kind in self._types.values())
        record = np.dtype(list(zip(names, formats, strict=True)))
        if self._cells is None and not self._count:
            self._cells, self._null = np.zeros(0, record), np.ones((0, len(self.columns)), bool)
            self._distinct = {n: [None] for n, kind in self._types.items() if kind not in DTYPES}
        elif not self._is_sound(record):
            raise ValueError(f"the stored rows do not fit their columns, {list(self.columns)}")

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: Any) -> bool:
        parts = key if len(self.key) > 1 else (key,)
        if not self.key or not isinstance(parts, tuple) or len(parts) != len(self.key):
            raise TypeError(f"{key!r:.40} is no value of the key, which is {self.key}")
        return tuple(map(self._plain, self.key, parts)) in self._row_of_key

    def __repr__(self) -> str:
        return f"Rows({len(self)} rows of {', '.join(self.columns)})"

    def add(self, /, **values: Any) -> None:
        """A column that is left out is null."""
        row = dict.fromkeys(self.columns) | {n: self._plain(n, each) for n, each in values.items()}
        at = self._count
        if self.key:
            at = self._row_of_key.setdefault(tuple(row[name] for name in self.key), at)
        self._grow_to(at + 1)
        self._cells[at] = tuple(map(self._number, row, row.values()))
        self._null[at] = [value is None for value in row.values()]

    def update(self, /, **values: Any) -> None:
        """Change these columns of the row that has this key, if there is one."""
        if not self.key or not values.keys() >= set(self.key):
            raise TypeError(f"an update needs a key and its values; the key here is {self.key}")
        row = {name: self._plain(name, value) for name, value in values.items()}
        at = self._row_of_key.get(tuple(row[name] for name in self.key))
        if at is not None:
            for place, name in enumerate(self.columns):
                if name in row:
                    self._cells[at][place] = self._number(name, row[name])
                    self._null[at, place] = row[name] is None

    def extend(self, /, **arrays: Any) -> None:
        """Add many rows, from an array, a masked array or a sequence for each column."""
        given = {name: self._checked_column(name, values) for name, values in arrays.items()}
        count = common_length(given)
        cells, null = np.zeros(count, self._cells.dtype), np.ones((count, len(self.columns)), bool)
        for place, name in enumerate(self.columns):
            if (column := given.get(name)) is not None:
                null[:, place] = column.null
                is_number = name not in self._distinct
                numbers = column.values if is_number else self._numbers(name, column.cells())
                cells[cells.dtype.names[place]] = numbers
        sources: Any = slice(None)
        targets: Any = slice(self._count, self._count + count)
        if self.key:
            parts = (given[name].cells() if name in given else [None] * count for name in self.key)
            last = dict(zip(zip(*parts, strict=True), range(count), strict=True))
            known = self._row_of_key
            sources, targets = list(last.values()), [known.setdefault(k, len(known)) for k in last]
        self._grow_to(len(self._row_of_key) if self.key else self._count + count)
        self._cells[targets], self._null[targets] = cells[sources], null[sources]

    def table(self, match: Match) -> Table:
        """The rows so far. Game times are null until the match has a horn."""
        data = [
            _from_horn(self._column(name), match) if kind is GameTime else self._column(name)
            for name, kind in self.columns.items()
        ]
        return Table.sharing(self._types, data, self.key)

    @cached_property
    def _types(self) -> dict[str, Any]:
        return {name: float if kind is GameTime else kind for name, kind in self.columns.items()}

    @cached_property
    def _row_of_key(self) -> dict[tuple[Any, ...], int]:
        keys = zip(*(self._column(name).cells() for name in self.key), strict=True)
        return {key: row for row, key in enumerate(keys)}

    @cached_property
    def _places(self) -> dict[str, dict[Any, int]]:
        return {n: {v: at for at, v in enumerate(values)} for n, values in self._distinct.items()}

    def _type(self, name: str) -> Any:
        if name not in self._types:
            raise TypeError(f"there is no column {name!r}; these rows have {list(self.columns)}")
        return self._types[name]

    def _plain(self, name: str, value: Any) -> Any:
        kind = self._type(name)
        value = plain_value(name, kind, _raw_s(value) if self.columns[name] is GameTime else value)
        if kind is int and value is not None and value not in _INT64:
            raise ValueError(f"column {name!r} holds signed 64-bit numbers, and not {value}")
        return value

    def _checked_column(self, name: str, values: Any) -> Column:
        kind = self._type(name)
        if self.columns[name] is GameTime:
            values = map(_raw_s, values) if isinstance(values, list | tuple) else _raw_s(values)
        column = make_column(name, kind, values)
        if kind is int and column.values.dtype != np.int64:
            raise ValueError(f"column {name!r} holds signed 64-bit numbers, and no larger")
        return column

    def _number(self, name: str, value: Any) -> Any:
        """What a cell holds for this value."""
        if value is None or name not in self._distinct:
            return 0 if value is None else value
        places, distinct = self._places[name], self._distinct[name]
        if places.setdefault(value, len(distinct)) == len(distinct):
            distinct.append(value)
        return places[value]

    def _numbers(self, name: str, values: list[Any]) -> list[Any]:
        known = {value: self._number(name, value) for value in dict.fromkeys(values)}
        return [known[value] for value in values]

    def _column(self, name: str) -> Column:
        place = list(self.columns).index(name)
        cells = self._cells[self._cells.dtype.names[place]][: self._count]
        is_number = name not in self._distinct
        values = cells.copy() if is_number else object_array(self._distinct[name])[cells]
        return Column(values, self._null[: self._count, place].copy())

    def _grow_to(self, count: int) -> None:
        if count > len(self._cells):
            more = max(count - len(self._cells), len(self._cells) // 2, 16)
            self._cells = np.concatenate([self._cells, np.zeros(more, self._cells.dtype)])
            self._null = np.concatenate([self._null, np.ones((more, len(self.columns)), bool)])
        self._count = max(self._count, count)

    def _is_sound(self, record: np.dtype[Any]) -> bool:
        """Whether fields that came from a checkpoint are what these methods would have made."""
        cells, null, distinct = self._cells, self._null, self._distinct
        return (
            all(type(each) is np.ndarray and each.flags.writeable for each in (cells, null))
            and (cells.dtype, cells.ndim, null.dtype) == (record, 1, bool)
            and null.shape == (len(cells), len(self.columns))
            and type(self._count) is int
            and 0 <= self._count <= len(cells)
            and type(distinct) is dict
            and list(distinct) == [n for n, kind in self._types.items() if kind not in DTYPES]
            and all(self._is_column_sound(*each) for each in enumerate(self._types.items()))
            and (not self.key or len(self._row_of_key) == self._count)
        )

    def _is_column_sound(self, place: int, column: tuple[str, Any]) -> bool:
        name, kind = column
        is_present = ~self._null[: self._count, place]
        cells = self._cells[self._cells.dtype.names[place]][: self._count]
        if kind in DTYPES:
            return bool(np.isfinite(cells[is_present]).all())
        values = self._distinct[name]
        return (
            type(values) is list
            and values[:1] == [None]
            and set(map(type, values[1:])) <= {tuple if kind in ITEM_TYPES else str}
            and all(plain_value(name, kind, value) == value for value in values)
            and bool(((cells > 0) == is_present).all())
            and bool(((cells >= 0) & (cells < len(values))).all())
        )


def _raw_s(time: Any) -> Any:
    return getattr(time, "raw_s", time)


def _from_horn(raw_s: Column, match: Match) -> Column:
    if (horn_s := match.facts.horn_s) is None:
        return Column(raw_s.values, np.ones_like(raw_s.null))
    return Column(np.round(raw_s.values - horn_s, 3) + 0.0, raw_s.null)  # the sum ends any -0.0
