"""All that a run has found: the match, each result, and the tables under safe names."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from gem_stream.engine.reducer import reducer_error
from gem_stream.engine.results import Table, as_html, tables_of
from gem_stream.events.match import Match

PLAYERS = "players"  # the one table that every analysis has

_PLAYER_COLUMNS = {"slot": int, "team": int, "side": str, "hero_id": int, "hero": str, "name": str}
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # reserved on Windows
_LONGEST_NAME = 50


class Analysis:
    """`results` are in the order of the reducers. `warnings` explain each null and loss."""

    def __init__(
        self,
        match: Match,
        results: Sequence[Any],
        warnings: Sequence[str],
        labelled: Sequence[tuple[str, Any]],
        unmeasured: Sequence[Any] = (),
    ) -> None:
        self.match, self.results, self.warnings = match, tuple(results), list(warnings)
        self._labelled = labelled  # each distinct result, with its reducer's label
        self._unmeasured = unmeasured  # results whose events a log lacks: no rows is no finding
        self._tables: dict[str, Table] = {}
        self._table_names: list[tuple[str, Any, dict[str, str]]] = []

    def tables(self) -> dict[str, Table]:
        """`players`, then each result's tables. The names are distinct, and fit to name files."""
        if not self._tables:
            tables, table_names = {PLAYERS: _players(self.match)}, []
            for label, result in self._labelled:
                try:
                    own = tables_of(result, label)
                except Exception as error:
                    raise reducer_error(label, "to give its tables", error) from error
                if any(result is each for each in self._unmeasured):
                    own = {name: table for name, table in own.items() if len(table)}
                names = {}
                for name, table in own.items():
                    names[name] = _free_name(name, label, tables)
                    tables[names[name]] = table
                table_names.append((label, result, names))
            self._tables, self._table_names = tables, table_names
        return dict(self._tables)

    def table_names(self) -> list[tuple[str, Any, dict[str, str]]]:
        """For each distinct result: its label, itself, and what its tables are called here."""
        self.tables()
        return self._table_names

    def to_json(self) -> dict[str, Any]:
        """The object that `analyze --format json` prints, as plain values with no NaN."""
        tables = {name: list(table) for name, table in self.tables().items()}
        return {"match": self.match.summary(), "warnings": list(self.warnings), "tables": tables}

    def _repr_html_(self) -> str:
        return as_html(self.match, self.warnings, self.tables())


def _players(match: Match) -> Table:
    rows = (
        [
            *(getattr(player, name) for name in _PLAYER_COLUMNS),
            match.details.account_ids[player.slot],
        ]
        for player in match.players
    )
    return Table(_PLAYER_COLUMNS | {"account_id": int}, rows, key="slot")


def _safe(name: str) -> str:
    # Parquet readers pass over a folder whose name starts with an underscore.
    safe = re.sub(r"\W+", "_", name).strip("_")[:_LONGEST_NAME] or "table"
    return f"{safe}_table" if _DEVICES.fullmatch(safe) else safe


def _choices(name: str, label: str, count: int) -> list[str]:
    """The names that a reducer's table may get, from the best."""
    name, label = _safe(name), _safe(label)
    longer = name if name == label else f"{label}_{name}"
    return [*dict.fromkeys((name, longer)), *(f"{longer}_{n}" for n in range(2, count + 2))]


def _free_name(name: str, label: str, taken: Collection[str]) -> str:
    """Case is ignored, as some file systems ignore it."""
    used = {each.casefold() for each in taken}
    return next(each for each in _choices(name, label, len(used)) if each.casefold() not in used)


def given_name(name: str, label: str, later: int, names: Collection[str]) -> str | None:
    """Which of an analysis' `names` a table got, if `later` reducers after it share its label."""
    given = [each for each in _choices(name, label, len(names)) if each in names]
    return given[-1 - later] if later < len(given) else None
