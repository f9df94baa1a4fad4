"""A view's sections as lines of text."""

import sys
import textwrap
from collections.abc import Iterator, Sequence

from gem_stream.output.grids import grid_of_table, spelt_out
from gem_stream.output.safe import printable
from gem_stream.output.text.grid import WIDTH, Column, grid, width_of
from gem_stream.output.view_set import captioned
from gem_stream.output.views import Grid, Section
from gem_stream.tables.table import Table

_LEAST_ROOM = 30  # letters, for a cell that is wrapped


def section_lines(section: Section, caption: str = "") -> list[str]:
    body = body_lines(section)
    title = printable(captioned(section.title, caption))
    return [title, "-" * width_of(title), *body]


def body_lines(section: Section) -> list[str]:
    if not isinstance(section, Section):
        raise TypeError(f"text() gives instances of gs.views.Section, not {section!r:.60}")
    return [line for part in section.parts for line in _lines(part)] or ["Nothing to show."]


def _lines(part: object) -> list[str]:
    match part:
        case str():
            return [printable(part)]
        case Grid():
            return grid(*spelt_out(part), part.gap)
        case Table():
            return _table_lines(part)
    raise TypeError(f"a part of a text is a str, a Grid or a Table, not {type(part).__name__}")


def _table_lines(table: Table) -> list[str]:
    """On a terminal, a table that is too wide goes on below, with its first column repeated."""
    shown, notes = grid_of_table(table)
    columns, rows = spelt_out(shown)
    if not sys.stdout.isatty():  # a program such as grep needs each row on one line
        return grid(columns, rows, shown.gap) + notes
    lines: list[str] = []
    for group in _groups([[column.title for column in columns], *rows], shown.gap):
        lines += [""] if lines else []
        headings = [columns[at] for at in group]
        cells = [[row[at] for at in group] for row in rows]
        lines += grid(headings, list(_wrapped(headings, cells, shown.gap)))
    return lines + notes


def _wrapped(columns: list[Column], rows: list[list[str]], gap: int) -> Iterator[list[str]]:
    """A last cell that passes the page's edge, such as a long list, goes on in rows below."""
    widths = [
        max(map(width_of, each)) for each in zip([c.title for c in columns], *rows, strict=True)
    ]
    room = max(WIDTH - sum(width + gap for width in widths[:-1]), _LEAST_ROOM)
    for *first, last in rows:
        pieces = [last] if len(last) <= room else textwrap.wrap(last, room, break_on_hyphens=False)
        for at, piece in enumerate(pieces or [""]):
            yield [*([""] * len(first) if at else first), piece]


def _groups(cells: Sequence[Sequence[str]], gap: int) -> list[list[int]]:
    """The columns' places, in groups that fit the page."""
    widths = [max(map(width_of, column)) + gap for column in zip(*cells, strict=True)]
    groups = [[0]] if widths else []
    for place in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[at] for at in [*groups[-1], place]) > WIDTH + gap:
            groups.append([0])
        groups[-1].append(place)
    return groups
