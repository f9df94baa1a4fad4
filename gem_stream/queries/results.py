"""Brings a query's result to the few types that a table has."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gem_stream.tables.column import DTYPES, Column, make_column
from gem_stream.tables.table import Table

_INTEGERS = [f"{u}{size}int" for u in ("", "u") for size in ("tiny", "small", "big", "huge")]
# By DuckDB's name for a type: ours, and the one to cast it to. Any other type becomes text.
_PLAIN: dict[str, tuple[type, str]] = {
    **dict.fromkeys([*_INTEGERS, "integer", "uinteger"], (int, "BIGINT")),
    **dict.fromkeys(["float", "double", "decimal"], (float, "DOUBLE")),
    "ubigint": (int, "UBIGINT"),
    "boolean": (bool, "BOOLEAN"),
}
_TEXT = str, "VARCHAR"
_WIDE = "hugeint", "uhugeint"  # as every sum of integers is
_LISTS = "list", "array"
_NESTED = *_LISTS, "struct", "map"


def plain_columns(relation: Any, keep: Callable[[Any], Any]) -> tuple[Any, dict[str, Any]]:
    """The relation with each column cast, and the table's columns. A repeated name is numbered.

    A column with an integer that overflows 64 bits becomes text, which keeps every digit. To look
    for one and not run the query twice, `keep` stores a relation's rows and gives those.
    """
    types = {f"c{place}": each for place, each in enumerate(relation.types, 1)}
    names = _distinct(relation.columns)
    casts = {at: _cast(f"#{at[1:]}", each) for at, each in types.items()}
    wide = [at for at, each in types.items() if _item(each).id in _WIDE]
    first = (f"{f'#{at[1:]}' if at in wide else cast} AS {at}" for at, (_, cast) in casts.items())
    relation = relation.project(", ".join(first))
    if wide:
        relation = keep(relation)
        for at in wide:
            casts[at] = _cast(at, types[at], as_text=_overflows(relation, at, types[at]))
        relation = relation.project(", ".join(casts[at][1] if at in wide else at for at in types))
    return relation, {name: kind for name, (kind, _) in zip(names, casts.values(), strict=True)}


def _distinct(names: list[str]) -> list[str]:
    distinct: list[str] = []
    for place, name in enumerate(names, 1):
        choices = name, *(f"{name}_{number}" for number in range(1, place))
        distinct.append(next(each for each in choices if each not in distinct))
    return distinct


def _item(sql_type: Any) -> Any:
    return sql_type.children[0][1] if sql_type.id in _LISTS else sql_type


def _overflows(relation: Any, column: str, sql_type: Any) -> bool:
    values = relation.project(f"{f'unnest({column})' if sql_type.id in _LISTS else column} AS v")
    return bool(values.filter("v NOT NULL AND try_cast(v AS BIGINT) IS NULL").limit(1).fetchall())


def _cast(column: str, sql_type: Any, as_text: bool = False) -> tuple[Any, str]:
    item = _item(sql_type)
    if item.id in _NESTED:
        return str, f"to_json({column})::VARCHAR"
    kind, target = _TEXT if as_text else _PLAIN.get(item.id, _TEXT)
    if sql_type.id in _LISTS:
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
