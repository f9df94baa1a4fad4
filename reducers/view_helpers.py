"""Words and filters that the views of several topics share."""

from collections.abc import Iterator, Mapping
from typing import Any

import gem_stream as gs
from gem_stream.views import NULL, clock, paragraph

Row = dict[str, Any]
Tables = Mapping[str, gs.Table]

SIDE_KEYS = "radiant", "dire"
ENEMY = {"radiant": "dire", "dire": "radiant"}


def side_index(side: str) -> int:
    """The place in `drawing.SIDES` of the side that a user names."""
    if side not in SIDE_KEYS:
        raise gs.UsageError(f"there is no side {side!r}: choose radiant or dire")
    return SIDE_KEYS.index(side)


def timed(time_s: float | None, text: str = "") -> str:
    """A line that starts with its time."""
    return f"{clock(time_s):>6}  {text}"


def timed_paragraph(time_s: float | None, text: str) -> list[str]:
    return paragraph(text, timed(time_s))


def new_rows(changed: Tables, dropped: Tables, table: str, key: str) -> Iterator[Row]:
    """The rows that a tail has not told of yet. A row that only changed was also dropped."""
    known = {row[key] for row in dropped.get(table, ())}
    return (row for row in changed.get(table, ()) if row[key] not in known)


def leader(lead: int | None) -> str:
    """Radiant's lead in words, such as `Dire +1,200`."""
    if lead is None:
        return "unknown"
    return f"{'Radiant' if lead > 0 else 'Dire'} +{abs(lead):,}" if lead else "level"


def percent(value: int | None) -> str:
    return NULL if value is None else f"{value}%"
