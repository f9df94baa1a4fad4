"""A query's answer as text, however long it is."""

import json
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any

from gem_stream.output.safe import printable
from gem_stream.output.text.grid import NULL, Column, grid, width_of
from gem_stream.tables.table import Table, short_text

_TEXT_ROWS = 2048  # that are Python objects at a time


def answer_lines(pieces: Iterable[Table], spool: Path) -> Generator[list[str], None, None]:
    """Every row and column, with the values as a query would name them, some lines at a time.

    The cells wait in the file `spool` until the columns' widths are known.
    """

    def text(value: Any) -> str:
        plain = list(value) if isinstance(value, tuple) else value
        return NULL if value is None else printable(short_text(plain))

    with spool.open("w+", encoding="ascii") as file:
        widths: list[int] = []
        for table in pieces:
            columns = [Column(printable(n), k in (int, float)) for n, k in table.columns.items()]
            for start in range(0, len(table), _TEXT_ROWS):
                parts = (each.take(slice(start, start + _TEXT_ROWS)).cells() for each in table.data)
                cells = [list(map(text, each)) for each in parts]
                found = [max(map(width_of, each)) for each in cells]
                widths = list(map(max, widths or found, found))
                print(json.dumps(cells), file=file)
        if not widths:
            yield ["  ".join(each.title for each in columns), "(no rows)"]
        file.seek(0)
        widest = [" " * width for width in widths]  # a last row, which stretches every part alike
        for place, line in enumerate(file):
            rows = [*zip(*json.loads(line), strict=True), widest]
            yield grid(columns, rows)[bool(place) : -1]
