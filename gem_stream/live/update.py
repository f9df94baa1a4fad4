"""What a tail reports: the results so far, which rows have changed, and what has happened."""

from typing import Any

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.checkpoint.saved import Told
from gem_stream.live.once import News, Teller
from gem_stream.live.storage import INTERRUPTED
from gem_stream.tables.column import plain_value
from gem_stream.tables.differences import differences
from gem_stream.tables.table import Table

_MOMENT_KEYS = {"id": str, "kind": str, "time_s": float, "side": str, "slot": int, "text": str}


class Update:
    """`results` are in the order of the reducers. The last update is the one that `is_final`.

    changed: by table, the rows that are new or changed since the update before.
    dropped: likewise those that no longer stand, such as a changed row's old form.
    added: likewise those whose key is new. Each comes once. A table with no such rows is left out.
    moments: what has happened since the update before, in order. Each comes once.
    is_catching_up: whether this is still the past.
    """

    def __init__(
        self,
        analysis: Analysis,
        before: "Update | None",
        teller: Teller | None = None,
        is_catching_up: bool = False,
    ) -> None:
        self.match, self.results = analysis.match, analysis.results
        self.warnings, self.analysis = analysis.warnings, analysis
        self.is_catching_up = is_catching_up
        self.changed: dict[str, Table] = {}
        self.dropped: dict[str, Table] = {}
        new, old = self.tables(), before.tables() if before else {}
        for name in new | old:
            self._compare(name, new.get(name), old.get(name))
        self._teller: Teller = teller or (before._teller if before else Teller(Told()))
        self.added: dict[str, Table] = {}
        self.news: list[News] = []
        if self.match.end is not INTERRUPTED:  # a fight that only the stop has ended is no news
            self.added, self.news = self._teller.tell(analysis, self.changed)
        self.moments = [each.moment for each in self.news if not each.is_withdrawn]

    @property
    def is_final(self) -> bool:
        return self.match.end is not None

    def tables(self) -> dict[str, Table]:
        """Every table, whole."""
        return self.analysis.tables()

    def to_json(self) -> dict[str, Any]:
        """The line that `tail --format json` prints. The final one has all of `analyze`'s."""
        once = {
            "added": _rows(self.added),
            "moments": [
                {key: plain_value(key, kind, getattr(m, key)) for key, kind in _MOMENT_KEYS.items()}
                for m in self.moments
            ],
            "is_catching_up": self.is_catching_up,
        }
        if self.is_final:
            return self.analysis.to_json() | once
        changes = {"tables": _rows(self.changed), "dropped": _rows(self.dropped)}
        return {"match": self.match.summary(), "warnings": self.warnings} | changes | once

    def _compare(self, name: str, new: Table | None, old: Table | None) -> None:
        if new is old or new == old:
            return
        if new is not None and old is not None and new.columns == old.columns:
            new, old = differences(new, old)
        if new:
            self.changed[name] = new
        if old:
            self.dropped[name] = old


def _rows(tables: dict[str, Table]) -> dict[str, list[dict[str, Any]]]:
    return {name: list(table) for name, table in tables.items()}
