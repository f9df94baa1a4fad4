"""What a tail reports: the results so far, and which rows have changed."""

from typing import Any

from gem_stream.engine.analysis import Analysis
from gem_stream.tables.differences import differences
from gem_stream.tables.table import Table


class Update:
    """`results` are in the order of the reducers. The last update is the one that `is_final`.

    `changed` holds the rows that are new or changed since the update before, and `dropped` those
    that no longer stand, such as a changed row's old form. A table with none is left out.
    """

    def __init__(self, analysis: Analysis, before: "Update | None") -> None:
        self.match, self.results = analysis.match, analysis.results
        self.warnings, self.analysis = analysis.warnings, analysis
        self.changed: dict[str, Table] = {}
        self.dropped: dict[str, Table] = {}
        new, old = self.tables(), before.tables() if before else {}
        for name in new | old:
            self._compare(name, new.get(name), old.get(name))

    @property
    def is_final(self) -> bool:
        return self.match.end is not None

    def tables(self) -> dict[str, Table]:
        """Every table, whole."""
        return self.analysis.tables()

    def to_json(self) -> dict[str, Any]:
        """The line that `tail --format json` prints. The final one is what `analyze` prints."""
        if self.is_final:
            return self.analysis.to_json()
        return {
            "match": self.match.summary(),
            "warnings": self.warnings,
            "tables": {name: list(table) for name, table in self.changed.items()},
            "dropped": {name: list(table) for name, table in self.dropped.items()},
        }

    def _compare(self, name: str, new: Table | None, old: Table | None) -> None:
        if new is not None and old is not None and new.columns == old.columns:
            new, old = differences(new, old)
        if new:
            self.changed[name] = new
        if old:
            self.dropped[name] = old
