"""A table: the form in which the core shows and exports any reducer's result."""

import html
import math
import numbers
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from types import UnionType
from typing import Any

import msgspec
import numpy as np

from gem_stream.extras import require

ColumnType = type[int] | type[float] | type[bool] | type[str]

_FAMILIES: dict[ColumnType, Any] = {  # narrowest first
    bool: bool | np.bool_,
    int: numbers.Integral,
    float: numbers.Real,
    str: str,
}
_NULL = type(None)
_PREVIEW_ROWS = 30


class Table:
    """Rows of plain values under typed columns. None is a null in any column, and so is NaN."""

    def __init__(self, columns: Mapping[str, ColumnType], rows: Iterable[Iterable[Any]]) -> None:
        self.columns = dict(columns)
        self.rows = list(map(tuple, rows))
        if set(map(len, self.rows)) - {len(self.columns)}:
            raise ValueError(f"each row needs one value for each of {list(self.columns)}")
        given = self._by_column()
        plain = [_plain(*column, given[n]) for n, column in enumerate(self.columns.items())]
        if any(new is not old for new, old in zip(plain, given, strict=True)):
            self.rows = list(zip(*plain, strict=True))

    @classmethod
    def of(cls, row_type: type, rows: Iterable[Any]) -> "Table":
        """From structs, dataclasses or named tuples. Their annotations give the columns' types."""
        columns = {}
        for name, hint in typing.get_type_hints(row_type).items():
            if typing.get_origin(hint) is not typing.ClassVar:
                columns[name] = column_type(name, _options(hint))
        if issubclass(row_type, msgspec.Struct) and tuple(columns) == row_type.__struct_fields__:
            return cls(columns, map(msgspec.structs.astuple, rows))
        return cls(columns, ([getattr(row, name) for name in columns] for row in rows))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(dict, map(zip, repeat(self.columns), self.rows))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.columns, self.rows) == (other.columns, other.rows)

    def __repr__(self) -> str:
        return f"Table({len(self)} rows of {', '.join(self.columns)})"

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of int64, float64, bool and string columns."""
        arrow = require("pyarrow", "tables", "an Arrow table")
        types = {int: "int64", float: "float64", bool: "bool", str: "string"}
        arrays = {}
        for (name, kind), values in zip(self.columns.items(), self._by_column(), strict=True):
            try:
                arrays[name] = arrow.array(values, types[kind])
            except OverflowError:  # the game has a few unsigned 64-bit fields
                arrays[name] = arrow.array(values, "uint64")
        return arrow.table(arrays)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with nullable types, so that a null never turns ints to floats."""
        pandas = require("pandas", "pandas", "a pandas data frame")
        types = {
            "int64": pandas.Int64Dtype(),
            "uint64": pandas.UInt64Dtype(),
            "double": pandas.Float64Dtype(),
            "bool": pandas.BooleanDtype(),
            "string": pandas.StringDtype(),
        }
        return self.to_arrow().to_pandas(types_mapper=lambda kind: types[str(kind)])

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return require("polars", "polars", "a polars data frame").from_arrow(self.to_arrow())

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{html.escape(name)}</th>" for name in self.columns)
        body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in self.rows[:_PREVIEW_ROWS])
        more = f"<p>{_PREVIEW_ROWS} of {len(self):,} rows</p>" if len(self) > _PREVIEW_ROWS else ""
        # The classes keep a notebook from reading `$...$` in a player's name as mathematics.
        table = '<table class="tex2jax_ignore mathjax_ignore">'
        return f"{table}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}"

    def _by_column(self) -> list[Sequence[Any]]:
        return [list(map(itemgetter(place), self.rows)) for place in range(len(self.columns))]


def column_type(name: str, kinds: Iterable[Any]) -> ColumnType:
    """The narrowest type that holds values of all these types. With none to go by, text."""
    kinds = set(kinds) - {_NULL}
    for candidate, family in _FAMILIES.items():
        if kinds and all(isinstance(kind, type) and issubclass(kind, family) for kind in kinds):
            return candidate
    if kinds:
        names = " and ".join(sorted(getattr(kind, "__name__", str(kind)) for kind in kinds))
        raise TypeError(f"column {name!r} holds {names}; a column is int, float, bool or str")
    return str


def _options(hint: Any) -> list[Any]:
    """The types that an annotation allows."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return list(map(type, arguments))
    if origin in (typing.Union, UnionType):
        return [option for each in arguments for option in _options(each)]
    return [origin or hint]


def _plain(name: str, kind: ColumnType, values: Sequence[Any]) -> Sequence[Any]:
    """The values as Python's own; `values` itself if they are already."""
    if not isinstance(name, str) or kind not in _FAMILIES:
        raise TypeError(f"a column has a name and is int, float, bool or str, not {name!r}: {kind}")
    strangers = set(map(type, values)) - {kind, _NULL}
    for stranger in strangers:
        if not issubclass(stranger, _FAMILIES[kind]):
            raise TypeError(f"column {name!r} is {kind.__name__}, but holds {stranger.__name__}")
    if strangers:
        convert: Any = str.__str__ if kind is str else kind  # an enum's own str() is its name
        values = [None if value is None else convert(value) for value in values]
    if kind is float and not all(map(math.isfinite, filter(None, values))):
        values = [v if v is not None and math.isfinite(v) else None for v in values]
    return values


def _cell(value: Any) -> str:
    text = "" if value is None else round(value, 3) if isinstance(value, float) else value
    return f"<td>{html.escape(str(text))}</td>"
