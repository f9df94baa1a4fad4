"""Brings a query's result to the few types that a table has."""

from typing import Any

import numpy as np

from gem_stream.engine.table import Table
from gem_stream.engine.table_columns import DTYPES, Column, make_column

_INTEGERS = [f"{u}{size}int" for u in ("", "u") for size in ("tiny", "small", "big", "huge")]
# By DuckDB's name for a type: ours, and the one to cast it to. Any other type becomes text.
_PLAIN: dict[str, tuple[type, str]] = {
    **dict.fromkeys([*_INTEGERS, "integer", "uinteger"], (int, "BIGINT")),
    **dict.fromkeys(["float", "double", "decimal"], (float, "DOUBLE")),
    "ubigint": (int, "UBIGINT"),
    "boolean": (bool, "BOOLEAN"),
}
_LISTS = "list", "array"
_NESTED = *_LISTS, "struct", "map"


def plain_columns(relation: Any) -> tuple[Any, dict[str, Any]]:
    """The relation with each column cast, and the table's columns. A repeated name is numbered."""
    casts, columns = [], {}
    for place, (name, sql_type) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
        kind, cast = _cast(f"#{place}", sql_type)
        names = name, *(f"{name}_{number}" for number in range(1, place))
        columns[next(each for each in names if each not in columns)] = kind
        casts.append(f"{cast} AS c{place}")
    return relation.project(", ".join(casts)), columns


def _cast(column: str, sql_type: Any) -> tuple[Any, str]:
    is_list = sql_type.id in _LISTS
    item = sql_type.children[0][1] if is_list else sql_type
    if item.id in _NESTED:
        return str, f"to_json({column})::VARCHAR"
    kind, target = _PLAIN.get(item.id, (str, "VARCHAR"))
    if is_list:
        return list[kind], f"{column}::{target}[]"  # type: ignore[valid-type]
    return kind, f"{column}::{target}"


def table_of_arrow(columns: dict[str, Any], arrow: Any) -> Table:
    return Table.sharing(columns, [*map(_column, columns, columns.values(), arrow.columns)], ())


def _column(name: str, kind: Any, array: Any) -> Column:
    if kind not in DTYPES:
        return make_column(name, kind, array.to_pylist())
    values = np.asarray(array.fill_null(kind()))
    null = np.asarray(array.is_null())
    return Column(values, null | ~np.isfinite(values) if kind is float else null)
