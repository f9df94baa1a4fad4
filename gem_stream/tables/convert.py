"""Finds the tables in whatever a reducer returns."""

import dataclasses
import typing
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from gem_stream.extras import require
from gem_stream.tables.inference import guessed_type
from gem_stream.tables.table import Table


def tables_of(result: Any, name: str = "result") -> dict[str, Table]:
    """The tables of whatever a reducer returns. One with no name of its own is called `name`.

    A `gs.Result`: what its `tables()` returns.
    A `gs.Table`, or a data frame of pandas, polars or Arrow: that table.
    A list of rows, or one row: a table of those. A row is a dict, a struct, a dataclass or a named
        tuple.
    A Counter or a defaultdict: the columns `key` and `value`. A key that is a tuple gives `key_1`,
        `key_2` and so on.
    A number or a text, or a list of them: the column `value`.
    A dict of tables or of lists of rows: a table for each key.
    None: no table.

    The types of dicts and data frames are guessed from their values, and an empty list has no
    columns. So return a `gs.Table` where many matches must share one schema.
    """
    if result is None:
        return {}
    if callable(getattr(result, "tables", None)):
        result = result.tables()
    elif type(result) is not dict or not all(map(_is_table, result.values())):
        result = {name: result}
    return {str(key): _table(value) for key, value in result.items()}


def _is_row(value: Any) -> bool:
    is_record = isinstance(value, msgspec.Struct | Mapping) or dataclasses.is_dataclass(value)
    return is_record or hasattr(value, "_fields")


def _is_table(value: Any) -> bool:
    is_listed = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return hasattr(value, "__arrow_c_stream__") or (is_listed and not _is_row(value))


def _table(value: Any) -> Table:
    if isinstance(value, Table):
        return value
    if hasattr(value, "__arrow_c_stream__"):  # a data frame, of pandas, polars or the like
        value = require("pyarrow", "tables", "a data frame as a result").table(value).to_pylist()
    if isinstance(value, Mapping) and _is_tally(value):
        value = [_key_columns(key) | {"value": each} for key, each in value.items()]
    rows = list(value) if _is_table(value) else [value]
    kinds = set(map(type, rows))
    if len(kinds) == 1 and _is_row(rows[0]) and not isinstance(rows[0], Mapping):
        if typing.get_type_hints(type(rows[0])):
            return Table.of(type(rows[0]), rows)
        rows = [row._asdict() for row in rows]
    if any(isinstance(row, list | tuple) for row in rows):
        raise TypeError("a row is a dict, struct, dataclass or named tuple, to name its columns")
    rows = [row if isinstance(row, Mapping) else {"value": row} for row in rows]
    names = dict.fromkeys(key for row in rows for key in row)
    values = {name: [row.get(name) for row in rows] for name in names}
    return Table.from_columns({name: guessed_type(name, values[name]) for name in names}, values)


def _is_tally(value: Mapping[Any, Any]) -> bool:
    """Whether its keys are data, and not the names of columns."""
    return isinstance(value, Counter | defaultdict) or not all(isinstance(k, str) for k in value)


def _key_columns(key: Any) -> dict[str, Any]:
    if isinstance(key, tuple):
        return {f"key_{place}": part for place, part in enumerate(key, 1)}
    return {"key": key}
