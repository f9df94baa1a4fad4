"""Lines up cells of plain text. It is quicker to import and to run than a rich table."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from gem_stream.output.safe import printable

WIDTH = 80
NULL = "-"


class Column(NamedTuple):
    title: str  # a line break in it makes a heading of two lines
    is_number: bool = False


def numbers(*titles: str) -> list[Column]:
    """Headings for a `Grid`'s columns that keep to the right."""
    return [Column(title, is_number=True) for title in titles]


def width_of(text: str) -> int:
    """In a terminal's cells: a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def grid(columns: Sequence[Column], rows: Sequence[Sequence[str]], gap: int = 2) -> list[str]:
    """Headings and rows, with every cell made printable. Numbers keep to the right."""
    if not rows:
        return []
    upwards = zip_longest(*(column.title.splitlines()[::-1] for column in columns), fillvalue="")
    cells = [[printable(cell) for cell in row] for row in [*list(upwards)[::-1], *rows]]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    return [(" " * gap).join(map(_pad, row, widths, columns)).rstrip() for row in cells]


def _pad(cell: str, width: int, column: Column) -> str:
    room = " " * (width - width_of(cell))
    return room + cell if column.is_number else cell + room


def paragraph(text: str, label: str = "") -> list[str]:
    """The text as lines of up to 80 columns, which hang beside the label."""
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
    )


def listing(items: Sequence[str], label: str) -> list[str]:
    """The items between commas, as lines that hang beside the label. No item is broken."""
    lines = [label]
    for place, item in enumerate(map(printable, items or [NULL])):
        if place and width_of(f"{lines[-1]}, {item},") > WIDTH:
            lines[-1] += ","
            lines.append(" " * len(label) + item)
        else:
            lines[-1] += f", {item}" if place else item
    return lines
