"""Tables as CSV or Parquet: whole, or a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from gem_stream.extras import require
from gem_stream.output.safe import printable, spreadsheet_text
from gem_stream.tables.column import Column
from gem_stream.tables.table import Table

_CSV_ROWS = 4096  # that are Python objects at a time


def require_format(format: str) -> None:
    """Refuse a format whose library is not installed."""
    if format == "parquet":
        _parquet()


def write_table(table: Table, path: Path, format: str) -> None:
    with path.open("wb") as file:
        if format == "parquet":
            write_parquet([table], file)
        else:
            file.writelines(csv_pieces([table]))


def _parquet() -> Any:
    return require("pyarrow.parquet", "tables", "Parquet")


def write_parquet(pieces: Iterable[Table], file: BinaryIO) -> None:
    """The pieces of one table, of which there is at least one."""
    with ExitStack() as closing:
        writer = None
        for table in pieces:
            arrow = table.to_arrow()
            writer = writer or closing.enter_context(_parquet().ParquetWriter(file, arrow.schema))
            writer.write_table(arrow)
            del table, arrow  # before the next is made


def csv_pieces(pieces: Iterable[Table]) -> Iterator[bytes]:
    """The pieces of one table, with a heading before the first."""
    for place, table in enumerate(pieces):
        if not place:
            yield _csv_lines([map(_cell, table.columns)])
        for start in range(0, len(table), _CSV_ROWS):
            columns = (column.take(slice(start, start + _CSV_ROWS)) for column in table.data)
            yield _csv_lines(zip(*map(_cells, table.columns.values(), columns), strict=True))


def _csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO(newline="")
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _cells(kind: Any, column: Column) -> Iterable[Any]:
    """A number is written as it is, so -12.5 stays one. Each other value is made safe once."""
    if column.null.all():
        return [None] * len(column.null)
    return column.cells() if kind in (int, float) else map(cache(_cell), column.cells())


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):  # its opening bracket keeps it from running as a formula
        items = [printable(item) if isinstance(item, str) else item for item in value]
        return json.dumps(items, ensure_ascii=False)
    if isinstance(value, bool):
        return "true" if value else "false"
    return spreadsheet_text(value) if isinstance(value, str) else value
