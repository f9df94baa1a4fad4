"""What a table's rows and columns mean: its `about`, taken apart for `gem-stream tables`."""

import inspect
import re
from typing import NamedTuple

from gem_stream.tables.cells import GameTime, RowNumber, Second, Slot
from gem_stream.tables.rows import Rows

_ENTRY_START = re.compile(r"\n(?=\w+(?:, \w+)*: )")
_BY_TYPE = {
    GameTime: "when, in seconds from the horn.",
    Second: "the second from the horn that the reading stands for.",
    RowNumber: "the row's number, from 1.",
    Slot: "the player: 0 to 4 for Radiant, 5 to 9 for Dire.",
}
_BY_NAME = {
    "time_s": _BY_TYPE[GameTime],
    "slot": _BY_TYPE[Slot],
    "hero": "the player's hero, by the game's own name.",
    "side": "radiant or dire.",
    "x": "where, in world units from west to east. The map's centre is 16,384.",
    "y": "where, from south to north.",
}


class Meanings(NamedTuple):
    paragraphs: list[str]  # what a row is, and then any rules
    columns: dict[tuple[str, ...], str]  # in the table's order. Several names may share a meaning


def meanings_of(rows: Rows) -> Meanings:
    """Every column is there. One that `about` leaves out has its standard meaning, or ""."""
    paragraphs, told = [], dict[str, tuple[tuple[str, ...], str]]()
    for block in inspect.cleandoc(rows.about).split("\n\n"):
        prose = []
        for part in _ENTRY_START.split(block):
            head, _, meaning = part.partition(": ")
            names = tuple(head.split(", "))
            if meaning and rows.columns.keys() >= set(names):
                told |= dict.fromkeys(names, (names, " ".join(meaning.split())))
            else:
                prose.append(part)
        paragraphs += ["\n".join(prose)] * any(prose)
    columns = (told.get(name) or ((name,), _standard(name, rows)) for name in rows.columns)
    return Meanings(paragraphs, dict(columns))


def _standard(name: str, rows: Rows) -> str:
    kind = rows.columns[name]
    is_plain = kind in (RowNumber, Second) or name in _BY_NAME  # `end_s` must say what ended
    return (_BY_TYPE.get(kind) or _BY_NAME[name]) if is_plain else ""
