"""All that a run has found: the match, each result, and the tables under safe names."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from gem_stream.engine.blame import blame
from gem_stream.engine.results import Table, as_html, tables_of
from gem_stream.events.match import Match

_PLAYERS = {"slot": int, "team": int, "side": str, "hero_id": int, "hero": str, "name": str}
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # no file's name on Windows
_LONGEST_NAME = 50


class Analysis:
    """`results` are in the order of the reducers. `warnings` explain each null and loss."""

    def __init__(
        self,
        match: Match,
        results: Sequence[Any],
        warnings: Sequence[str],
        labelled: Sequence[tuple[str, Any]],
    ) -> None:
        self.match, self.results, self.warnings = match, tuple(results), list(warnings)
        self._labelled = labelled  # without repeats
        self._tables: dict[str, Table] = {}

    def tables(self) -> dict[str, Table]:
        """`players`, then each result's tables. The names are distinct, and fit to name files."""
        if not self._tables:
            rows = ([getattr(player, name) for name in _PLAYERS] for player in self.match.players)
            tables = {"players": Table(_PLAYERS, rows)}
            for label, result in self._labelled:
                try:
                    own = tables_of(result, label)
                except Exception as error:
                    raise blame(label, "to give its tables", error) from error
                for name, table in own.items():
                    tables[_free_name(name, label, tables)] = table
            self._tables = tables
        return dict(self._tables)

    def to_json(self) -> dict[str, Any]:
        """The object that `analyze --format json` prints, as plain values with no NaN."""
        tables = {name: list(table) for name, table in self.tables().items()}
        return {"match": self.match.summary(), "warnings": list(self.warnings), "tables": tables}

    def _repr_html_(self) -> str:
        return as_html(self.match, self.warnings, self.tables())


def _safe(name: str) -> str:
    # Parquet readers pass over a folder whose name starts with an underscore.
    safe = re.sub(r"\W+", "_", name).strip("_")[:_LONGEST_NAME] or "table"
    return f"{safe}_table" if _DEVICES.fullmatch(safe) else safe


def _free_name(name: str, label: str, taken: Collection[str]) -> str:
    """Case is ignored, as some file systems ignore it."""
    used = {each.casefold() for each in taken}
    name, label = _safe(name), _safe(label)
    if name.casefold() in used and name != label:
        name = f"{label}_{name}"
    choices = [name, *(f"{name}_{number}" for number in range(2, len(used) + 2))]
    return next(choice for choice in choices if choice.casefold() not in used)
