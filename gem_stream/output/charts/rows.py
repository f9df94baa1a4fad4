"""Finds a chart's rows among the results that it was given."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from gem_stream.engine.results import Table
from gem_stream.errors import UsageError
from gem_stream.events.match import Match
from gem_stream.heroes import display_name
from gem_stream.output.charts.chart import LANES
from gem_stream.output.safe import printable

Row = dict[str, Any]

_REDUCER_OF = {"draft": "Draft", "lane_grid": "Lanes", "ledger": "Ledger"}


class HasTables(Protocol):
    """A reducer's result, or a whole analysis."""

    @property
    def match(self) -> Match: ...

    def tables(self) -> Mapping[str, Table]: ...


def rows_of(results: Iterable[HasTables], table: str, **equal: Any) -> list[Row]:
    """The rows of the first such table whose columns hold the values in `equal`."""
    for result in results:
        if (found := result.tables().get(table)) is not None:
            return [row for row in found if all(row[name] == equal[name] for name in equal)]
    reducer = _REDUCER_OF.get(table, "Laning")
    raise UsageError(f"this chart needs the table {table}: give it the result of {reducer}()")


def lane_name(lane: str) -> str:
    if lane not in LANES:
        raise UsageError(f"there is no lane {lane!r}: choose from {', '.join(LANES)}")
    return LANES[lane]


def hero_label(npc_name: str | None, unknown: str = "Unknown hero") -> str:
    return printable(display_name(npc_name)) if npc_name else unknown
