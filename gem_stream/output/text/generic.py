"""Any table as text, such as one from a user's reducer."""

from typing import Any

from gem_stream.engine.results import Table
from gem_stream.heroes import NPC_PREFIX
from gem_stream.output.safe import printable
from gem_stream.output.text.grid import NULL, WIDTH, Column, grid, section, width_of
from gem_stream.output.text.words import clock, hero

_MOST_ROWS = 60
_FIRST_ROWS = 20  # of a table that has more than the most
_GAME_TIMES = ("time_s", "start_s", "end_s", "reading_s")
_GAP = 2


def table_lines(name: str, table: Table) -> list[str]:
    """A table that is too wide goes on below, with its first column repeated."""
    shown = table.rows if len(table) <= _MOST_ROWS else table.rows[:_FIRST_ROWS]
    columns = [Column(printable(n), kind in (int, float)) for n, kind in table.columns.items()]
    rows = [list(map(_cell, table.columns, row)) for row in shown]
    lines: list[str] = []
    for part in _parts([[column.title for column in columns], *rows]):
        lines += [""] if lines else []
        lines += grid([columns[at] for at in part], [[row[at] for at in part] for row in rows])
    if len(shown) < len(table):
        lines.append(f"... and {len(table) - len(shown):,} more rows")
    return section(name, lines)


def _parts(cells: list[list[str]]) -> list[list[int]]:
    """The columns' places, in groups that fit the page."""
    widths = [max(map(width_of, column)) + _GAP for column in zip(*cells, strict=True)]
    parts = [[0]] if widths else []
    for place in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[at] for at in [*parts[-1], place]) > WIDTH + _GAP:
            parts.append([0])
        parts[-1].append(place)
    return parts


def _cell(column: str, value: Any) -> str:
    match value:
        case None:
            return NULL
        case bool():
            return "yes" if value else "no"
        case int() | float() if column in _GAME_TIMES:
            return clock(value)
        case float():
            return f"{value:.2f}" if abs(value) >= 1 or not value else f"{value:.3g}"
        case str() if value.startswith(NPC_PREFIX) and value.isidentifier():
            return printable(hero(value))
    return printable(str(value))
