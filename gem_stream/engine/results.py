"""Results, and the tables that they offer."""

import dataclasses
import html
import typing
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from gem_stream.engine.table import ColumnType, Table, column_type
from gem_stream.errors import UsageError
from gem_stream.events.match import Match
from gem_stream.extras import require

if typing.TYPE_CHECKING:
    from gem_stream.output.views import View

__all__ = ["ColumnType", "Result", "Table", "as_html", "tables_of"]


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """The base of a typed result. Subclass it with fields of your own, and offer tables."""

    match: Match
    warnings: tuple[str, ...] = ()  # why some of this result is null or absent

    def tables(self) -> dict[str, Table]:
        return {}

    def views(self) -> "Sequence[View[Any]]":
        """How it is shown. A table that no view stands for is shown as it is."""
        return ()

    def to_arrow(self, name: str | None = None) -> Any:
        """The table of that name, or else the first, as a `pyarrow.Table`."""
        return self._table(name).to_arrow()

    def to_pandas(self, name: str | None = None) -> Any:
        return self._table(name).to_pandas()

    def to_polars(self, name: str | None = None) -> Any:
        return self._table(name).to_polars()

    def _table(self, name: str | None) -> Table:
        tables = tables_of(self)
        name = next(iter(tables), "") if name is None else name
        if name not in tables:
            raise UsageError(f"there is no table {name!r}; this result has {list(tables)}")
        return tables[name]

    def _repr_html_(self) -> str:
        return as_html(self.match, [*self.match.warnings, *self.warnings], tables_of(self))


def tables_of(result: Any, name: str = "result") -> dict[str, Table]:
    """The tables of whatever a reducer returns. What has no name of its own is called `name`.

    That may be a Result, a Table, a list of rows, one row, a number, a Counter, a dict of tables,
    or None. A row is a dict, a struct, a dataclass or a named tuple.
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
    rows = [row if isinstance(row, Mapping) else {"value": row} for row in rows]
    names = list(dict.fromkeys(key for row in rows for key in row))
    columns = {key: column_type(key, (type(row.get(key)) for row in rows)) for key in names}
    return Table(columns, ([row.get(key) for key in names] for row in rows))


def _is_tally(value: Mapping[Any, Any]) -> bool:
    """Whether its keys are data, and not the names of columns."""
    return isinstance(value, Counter | defaultdict) or not all(isinstance(k, str) for k in value)


def _key_columns(key: Any) -> dict[str, Any]:
    if isinstance(key, tuple):
        return {f"key_{place}": part for place, part in enumerate(key, 1)}
    return {"key": key}


def as_html(match: Match, warnings: Iterable[str], tables: Mapping[str, Table]) -> str:
    """For a notebook."""
    notes = ["This match is simulated."] if match.header.simulated else []
    notes += [f"Warning: {warning}" for warning in dict.fromkeys(warnings)]
    parts = [f"<p><em>{html.escape(note)}</em></p>" for note in notes]
    parts += [f"<h4>{html.escape(name)}</h4>{each._repr_html_()}" for name, each in tables.items()]
    return "".join(parts)
