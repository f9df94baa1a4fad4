"""Tables: the form in which the core shows and exports any reducer's result."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from gem_stream.events.match import Match

ColumnType = type[int] | type[float] | type[bool] | type[str]


class Table:
    """Rows of plain values under typed columns. None is a null in any column."""

    def __init__(self, columns: Mapping[str, ColumnType], rows: Iterable[Iterable[Any]]) -> None:
        self.columns = dict(columns)
        self.rows = [tuple(row) for row in rows]

    @classmethod
    def of(cls, row_type: type[msgspec.Struct], rows: Iterable[msgspec.Struct]) -> "Table":
        """From structs whose fields are `int`, `float`, `bool` or `str`, or one of them or None."""
        columns = {}
        for field in msgspec.structs.fields(row_type):
            options = getattr(field.type, "__args__", (field.type,))
            columns[field.name] = next(each for each in options if each is not type(None))
        return cls(columns, map(msgspec.structs.astuple, rows))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.columns, self.rows) == (other.columns, other.rows)


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """The base of a typed result. Subclass it with fields of your own, and offer tables."""

    match: Match
    warnings: tuple[str, ...] = ()  # why some of this result is null or absent

    def tables(self) -> dict[str, Table]:
        return {}
