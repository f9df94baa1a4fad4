"""Tables as CSV or Parquet: whole, as files in a folder, or a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from gem_stream.atomic import check_folder, make_folder, replace_together
from gem_stream.engine.results import Table
from gem_stream.engine.table_columns import Column
from gem_stream.extras import require
from gem_stream.output.safe import printable, spreadsheet_text

_CSV_ROWS = 4096  # that are Python objects at a time


def check_target(folder: Path, format: str) -> None:
    """Refuse before the match is read what would fail after."""
    check_folder(folder)
    if format == "parquet":
        _parquet()


def write_tables(tables: Mapping[str, Table], folder: Path, format: str) -> list[Path]:
    """All the files take the place of older ones of their names, or none does."""
    write = _write_parquet if format == "parquet" else _write_csv
    writers = {folder / f"{name}.{format}": partial(write, each) for name, each in tables.items()}
    make_folder(folder)
    replace_together(writers)
    return list(writers)


def files_of_other_matches(folder: Path, format: str, match_id: int | None) -> Iterator[Path]:
    """The tables in a folder whose first row has another `match_id`."""
    for path in sorted(folder.glob(f"*.{format}")):
        with suppress(OSError, ValueError, KeyError, StopIteration, csv.Error):  # it is not ours
            if str(_first_row(path, format)["match_id"] or "") != str(match_id or ""):
                yield path


def _first_row(path: Path, format: str) -> Any:
    with path.open("rb") as file:
        if format == "parquet":
            return next(_parquet().ParquetFile(file).iter_batches(1)).to_pylist()[0]
        return next(csv.DictReader(map(bytes.decode, file)))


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


def _write_parquet(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        write_parquet([table], file)


def _write_csv(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(csv_pieces([table]))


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
