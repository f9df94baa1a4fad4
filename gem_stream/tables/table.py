"""A table: the form in which the core shows and exports any reducer's result."""

import html
import typing
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from gem_stream.errors import UsageError
from gem_stream.extras import require
from gem_stream.tables.column import (
    DTYPES,
    ITEM_TYPES,
    Column,
    ColumnType,
    check_column,
    joined_column,
    make_column,
    object_array,
)
from gem_stream.tables.inference import annotated_type

Key = str | Sequence[str]
Row = tuple[Any, ...]

_ARROW_TYPES: dict[Any, str] = {int: "int64", float: "float64", bool: "bool", str: "string"}
_PREVIEW_ROWS = 30


class Table:
    """A finished table: plain values under typed columns. It iterates as a dict for each row.

        gs.Table({"hero": str, "kills": int}, [("npc_dota_hero_axe", 3)], key="hero")

    columns: a type for each name: `int`, `float`, `bool`, `str`, or a list of one, such as
        `list[int]`. None, NaN and infinity are nulls in a table.
    rows: a sequence of values for each row, in the order of the columns.
    key: the column or columns that tell rows apart, by which a tail tells each row once.
        `check_laws` checks it, and equality ignores it.

    `Table.of` and `Table.from_columns` make one from records or from arrays. In a notebook, it
    shows its first rows.
    """

    # For the core: of two tables that share a lineage, the shorter is the start of the other.
    lineage: object = None

    def __init__(
        self, columns: Mapping[str, ColumnType], rows: Iterable[Iterable[Any]], key: Key = ()
    ) -> None:
        self.columns = dict(columns)
        for name, kind in self.columns.items():
            check_column(name, kind)
        self.key = key_names(key, self.columns)
        rows = list(rows)
        if rows and isinstance(rows[0], Mapping):  # its keys would pass for its values
            raise TypeError("a row is a sequence of values, in the order of the columns: no dict")
        cells = list(map(tuple, rows))
        if set(map(len, cells)) - {len(self.columns)}:
            raise ValueError(f"each row needs one value for each of {list(self.columns)}")
        kinds = enumerate(self.columns.items())
        self.data = [make_column(n, kind, map(itemgetter(at), cells)) for at, (n, kind) in kinds]
        self._length = len(cells)  # a table without columns may have rows

    @classmethod
    def of(cls, row_type: type, rows: Iterable[Any], key: Key = ()) -> "Table":
        """A table of structs, dataclasses or named tuples, whose annotations give the types."""
        columns, rows = _columns_of(row_type), list(rows)
        return cls.from_columns(columns, {n: map(attrgetter(n), rows) for n in columns}, key)

    @classmethod
    def from_columns(
        cls, columns: Mapping[str, ColumnType], values: Mapping[str, Any], key: Key = ()
    ) -> "Table":
        """A table from a dict with an array, a masked array or a sequence for each column.

        Arrays are copied whole, so this is the quickest way.
        """
        if values.keys() != columns.keys():
            raise ValueError(f"the columns are {list(columns)}, but the values are {list(values)}")
        for name, kind in columns.items():
            check_column(name, kind)
        data = [make_column(name, kind, values[name]) for name, kind in columns.items()]
        return cls.sharing(columns, data, key)

    @classmethod
    def sharing(cls, columns: Mapping[str, Any], data: Sequence[Column], key: Key) -> "Table":
        """For the core: a table around checked columns, which are not copied."""
        table = cls.__new__(cls)
        table.columns, table.key, table.data = dict(columns), key_names(key, columns), list(data)
        lengths = {name: len(column.null) for name, column in zip(columns, data, strict=True)}
        table._length = common_length(lengths)
        return table

    @cached_property
    def rows(self) -> list[Row]:
        """A tuple for each row, made when first asked for. To change a table, make a new one."""
        return self._make_rows(slice(None))

    def take(self, rows: Any) -> "Table":
        """A table of the rows that a slice, a mask or an array of places picks."""
        return Table.sharing(self.columns, [each.take(rows) for each in self.data], self.key)

    def with_key(self, key: Key) -> "Table":
        """The same rows, under another key."""
        table = Table.sharing(self.columns, self.data, key)
        table.lineage = self.lineage
        return table

    def has_lineage_of(self, other: "Table") -> bool:
        """For the core: whether the shorter of the two is known to be the start of the other."""
        return self.lineage is not None and self.lineage is other.lineage

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(dict, map(zip, repeat(self.columns), self._make_rows(slice(None))))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and (self.columns, len(self)) == (other.columns, len(other))
            and (
                self.has_lineage_of(other)
                or all(same.all() for same in map(Column.equals, self.data, other.data))
            )
        )

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("rows", "lineage")
        }

    def __repr__(self) -> str:
        return f"Table({len(self)} rows of {', '.join(self.columns)})"

    def to_numpy(self, name: str) -> "np.ma.MaskedArray[Any, Any]":
        """A copy of one column, with its nulls masked. Text and lists are Python objects."""
        if name not in self.columns:
            raise UsageError(f"there is no column {name!r}; this table has {list(self.columns)}")
        kind, column = self.columns[name], self.data[list(self.columns).index(name)]
        if kind in (int, float, bool):
            values = column.values.copy()
            values[column.null] = np.nan if kind is float else 0
        else:
            values = object_array(_cells(kind, column))
        return np.ma.MaskedArray(values, column.null.copy())

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of int64, float64, bool and string columns, and lists of those.

        It needs the extra `tables`.
        """
        arrow = require("pyarrow", "tables", "an Arrow table")
        arrays = map(_arrow_array, repeat(arrow), self.columns.values(), self.data)
        return arrow.table(dict(zip(self.columns, arrays, strict=True)))

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with nullable types, so that a null never turns ints to floats.

        It needs the extra `pandas`.
        """
        pandas = require("pandas", "pandas", "a pandas data frame")
        arrow = require("pyarrow", "pandas", "a pandas data frame")
        arrays = map(partial(_pandas_array, pandas, arrow), self.columns.values(), self.data)
        return pandas.DataFrame(dict(zip(self.columns, arrays, strict=True)), copy=False)

    def to_polars(self) -> Any:
        """A `polars.DataFrame`. It needs the extra `polars`."""
        return require("polars", "polars", "a polars data frame").from_arrow(self.to_arrow())

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{html.escape(name)}</th>" for name in self.columns)
        shown = self._make_rows(slice(_PREVIEW_ROWS))
        body = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in shown)
        more = f"<p>{_PREVIEW_ROWS} of {len(self):,} rows</p>" if len(self) > _PREVIEW_ROWS else ""
        # The classes keep a notebook from reading `$...$` in a player's name as mathematics.
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{table}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}"

    def _make_rows(self, rows: slice) -> list[Row]:
        cells = map(_cells, self.columns.values(), (column.take(rows) for column in self.data))
        return list(zip(*cells, strict=True)) if self.columns else [()] * self._length


def with_constants(table: Table, constants: Table) -> Table:
    """The table with the columns of a one-row table in front, but for those that it has."""
    first_row = np.zeros(len(table), np.intp)
    repeated = zip(
        constants.columns, (each.take(first_row) for each in constants.data), strict=True
    )
    data = {name: column for name, column in repeated if name not in table.columns}
    columns = {name: constants.columns[name] for name in data} | table.columns
    return Table.sharing(columns, [*data.values(), *table.data], table.key)


def joined(tables: Sequence[Table]) -> Table:
    """The rows of tables that have the same columns. There is at least one."""
    columns = tables[0].columns
    by_column = zip(*(table.data for table in tables), strict=True)
    return Table.sharing(columns, [*map(joined_column, columns.values(), by_column)], ())


def key_names(key: Key, columns: Collection[str]) -> tuple[str, ...]:
    names = (key,) if isinstance(key, str) else tuple(key)
    for name in names:
        if name not in columns:
            raise ValueError(f"the key {name!r} is none of the columns {list(columns)}")
    return names


def common_length(lengths: Mapping[str, int]) -> int:
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the columns differ in length: {lengths}")
    return next(iter(lengths.values()), 0)


@lru_cache
def _columns_of(row_type: type) -> Mapping[str, ColumnType]:
    return {
        name: annotated_type(name, hint)
        for name, hint in typing.get_type_hints(row_type).items()
        if typing.get_origin(hint) is not typing.ClassVar
    }


def _cells(kind: ColumnType, column: Column) -> list[Any]:
    if kind in ITEM_TYPES:
        return [None if cell is None else list(cell) for cell in column.cells()]
    return column.cells()


def _arrow_array(arrow: Any, kind: ColumnType, column: Column) -> Any:
    name = (
        "uint64" if column.values.dtype == np.uint64 else _ARROW_TYPES[ITEM_TYPES.get(kind, kind)]
    )
    arrow_type = arrow.list_(arrow.type_for_alias(name)) if kind in ITEM_TYPES else name
    if column.null.all():
        return arrow.nulls(len(column.null), arrow_type)
    if kind in ITEM_TYPES:
        try:
            return arrow.array(column.cells(), arrow_type)
        except OverflowError:
            return arrow.array(column.cells(), arrow.list_(arrow.uint64()))
    values = column.values.astype(object) if kind is str else column.values.copy()
    return arrow.array(values, arrow_type, mask=column.null if column.null.any() else None)


def _pandas_array(pandas: Any, arrow: Any, kind: ColumnType, column: Column) -> Any:
    values, null = column
    if kind is str:
        return pandas.StringDtype().__from_arrow__(_arrow_array(arrow, kind, column))
    if kind in ITEM_TYPES:
        lists = np.full(len(null), None)
        lists[~null] = object_array(_cells(kind, column.take(~null)))
        return lists
    arrays = {int: "IntegerArray", float: "FloatingArray", bool: "BooleanArray"}
    dtype = np.uint64 if values.dtype == np.uint64 else DTYPES[kind]
    own = np.zeros(len(null), dtype) if null.all() else values.astype(dtype)  # zeros cost nothing
    return getattr(pandas.arrays, arrays[kind])(own, null.copy())


def _html_cell(value: Any) -> str:
    return f"<td>{html.escape(short_text(value))}</td>"


def short_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(short_text, value))
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.1 else str(round(value, 3))
    return "" if value is None else str(value)
