"""Results, and the tables that they offer."""

import html
import typing
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from gem_stream.engine.result_tables import tables_of
from gem_stream.engine.table import ColumnType, Table
from gem_stream.errors import UsageError
from gem_stream.events.match import Match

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


def as_html(match: Match, warnings: Iterable[str], tables: Mapping[str, Table]) -> str:
    """For a notebook."""
    notes = ["This match is simulated."] if match.header.simulated else []
    notes += [f"Warning: {warning}" for warning in dict.fromkeys(warnings)]
    parts = [f"<p><em>{html.escape(note)}</em></p>" for note in notes]
    parts += [f"<h4>{html.escape(name)}</h4>{each._repr_html_()}" for name, each in tables.items()]
    return "".join(parts)
