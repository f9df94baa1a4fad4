"""A result that is only tables, and that leaves them out where the source cannot tell them."""

from collections.abc import Iterable
from typing import Any, Self

from gem_stream.engine.results import Result, Table
from gem_stream.engine.rows import Rows
from gem_stream.events.facts import Player
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection
from gem_stream.game.causes import Causes
from gem_stream.game.entity import PlayerState
from gem_stream.game_time import format_time


class TableResult(Result, frozen=True, kw_only=True):
    """Subclass it to bring views."""

    by_name: dict[str, Table] = {}  # noqa: RUF012 (a struct copies an empty default)

    @classmethod
    def of(
        cls, match: Match, *needs: Selection, warnings: Iterable[str] = (), **tables: Rows | Table
    ) -> Self:
        """These tables, or none and a warning if the source lacks some of what they need."""
        names = " or ".join(", ".join(tables).rsplit(", ", 1))
        if why := Causes(match).lacking(*needs):
            return cls(match=match, warnings=(f"there is no table {names}: {why}",))
        found = {n: t.table(match) if isinstance(t, Rows) else t for n, t in tables.items()}
        return cls(match=match, warnings=(*warnings, *_late_start(match)), by_name=found)

    def __or__(self, other: "TableResult") -> Self:
        """The tables and warnings of both, for tables that need different things."""
        warnings = tuple(dict.fromkeys(self.warnings + other.warnings))
        return type(self)(match=self.match, warnings=warnings, by_name=self.by_name | other.by_name)

    def tables(self) -> dict[str, Table]:
        return dict(self.by_name)


def _late_start(match: Match) -> list[str]:
    """Equal warnings of several reducers are shown once, so this one names no table."""
    first_s, horn_s = match.first_raw_s, match.facts.horn_s
    if first_s is None or horn_s is None or first_s < horn_s + 1 or match.window[0] is not None:
        return []
    start = format_time(first_s - horn_s)
    return [f"the replay starts late, at {start}: earlier events are missing"]


def who(player: PlayerState | Player | None) -> dict[str, Any]:
    """The columns `slot`, `hero` and `side` of a row. They are null for nobody."""
    return {name: getattr(player, name, None) for name in ("slot", "hero", "side")}
