"""Tables as CSV or Parquet files in a folder."""

import csv
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from gem_stream.atomic import check_folder, make_folder, replace_together
from gem_stream.engine.results import Table
from gem_stream.extras import require
from gem_stream.output.safe import printable, spreadsheet_text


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


def _write_parquet(table: Table, path: Path) -> None:
    with path.open("wb") as file:
        _parquet().write_table(table.to_arrow(), file)


def _write_csv(table: Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(_cell, row) for row in [table.columns, *table.rows])


def _cell(value: Any) -> Any:
    if isinstance(value, list):  # its opening bracket keeps it from running as a formula
        items = [printable(item) if isinstance(item, str) else item for item in value]
        return json.dumps(items, ensure_ascii=False)
    if isinstance(value, bool):
        return "true" if value else "false"
    return spreadsheet_text(value) if isinstance(value, str) else value
