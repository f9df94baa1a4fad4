"""Tables and grids as cells of text, which the terminal and the report then lay out."""

from itertools import islice

from gem_stream.output.safe import printable
from gem_stream.output.text.grid import Column
from gem_stream.output.text.words import cell
from gem_stream.output.views import Grid
from gem_stream.tables.table import Table

_MOST_ROWS = 60
_FIRST_ROWS = 20  # of a table that has more than the most


def grid_of_table(table: Table) -> tuple[Grid, list[str]]:
    """Any table, and a note if only its first rows are there."""
    shown = list(islice(table, len(table) if len(table) <= _MOST_ROWS else _FIRST_ROWS))
    columns = [Column(printable(n), kind in (int, float)) for n, kind in table.columns.items()]
    rows = [[cell(value, name) for name, value in row.items()] for row in shown]
    more = len(table) - len(shown)
    return Grid(columns, rows), [f"... and {more:,} more rows"] if more else []


def spelt_out(grid: Grid) -> tuple[list[Column], list[list[str]]]:
    """With a `Column` for each heading, and text in each cell."""
    columns = [each if isinstance(each, Column) else Column(str(each)) for each in grid.columns]
    rows = [[each if isinstance(each, str) else cell(each) for each in row] for row in grid.rows]
    if any(len(row) != len(columns) for row in rows):
        raise ValueError(f"each row of this Grid needs {len(columns)} cells, one for each heading")
    return columns, rows
