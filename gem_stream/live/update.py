"""What a tail reports: the results so far, and which rows have changed."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.results import Table

Row = tuple[Any, ...]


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
            if new.get(name) != old.get(name):
                self._compare(name, new, old)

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

    def _compare(self, name: str, new: Mapping[str, Table], old: Mapping[str, Table]) -> None:
        new_rows, old_rows = (_rows(each[name]) if name in each else [] for each in (new, old))
        if name in new and name in old and new[name].columns != old[name].columns:
            added, removed = new_rows, old_rows
        else:
            added, removed = _differences(new_rows, old_rows)
        if added:
            self.changed[name] = Table(new[name].columns, added)
        if removed:
            self.dropped[name] = Table(old[name].columns, removed)


def _rows(table: Table) -> list[Row]:
    return list(zip(*(column.cells() for column in table.data), strict=True))


def _differences(new: list[Row], old: list[Row]) -> tuple[list[Row], list[Row]]:
    """The rows that only `new` has, and those that only `old` has. Equal rows are counted."""
    new_set, old_set = set(new), set(old)
    if len(new_set) == len(new) and len(old_set) == len(old):  # as is usual; sets are quicker
        return [r for r in new if r not in old_set], [r for r in old if r not in new_set]
    new_count, old_count = Counter(new), Counter(old)
    return list((new_count - old_count).elements()), list((old_count - new_count).elements())
