"""An analysis as one CSV or Parquet file a table."""

import csv
import json
from pathlib import Path
from typing import Any

from gem_stream.atomic import check_folder, make_folder, replacing
from gem_stream.engine.analyze import Analysis
from gem_stream.engine.results import Table
from gem_stream.extras import require
from gem_stream.output.safe import printable, spreadsheet_text


def check_target(folder: Path, format: str) -> None:
    """Refuse before the match is read what would fail after."""
    check_folder(folder)
    if format == "parquet":
        _parquet()


def write_tables(analysis: Analysis, folder: Path, format: str) -> list[Path]:
    """Each file appears whole or not at all, in place of an older one of its name."""
    write = _write_parquet if format == "parquet" else _write_csv
    tables, paths = analysis.tables(), []
    make_folder(folder)
    for name, table in tables.items():
        paths.append(folder / f"{name}.{format}")
        with replacing(paths[-1]) as draft:
            write(_with_match_id(table, analysis.match.match_id), draft)
    return paths


def _with_match_id(table: Table, match_id: int | None) -> Table:
    if "match_id" in table.columns:
        return table
    return Table({"match_id": int, **table.columns}, ((match_id, *row) for row in table.rows))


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
