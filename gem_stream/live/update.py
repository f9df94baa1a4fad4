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
    """What `gs.tail` and `gs.atail` yield: the results so far, and what is new in them.

    results: each reducer's result so far, in the order in which the reducers were given.
    match: what is known of the match so far, as a `gs.Match`.
    warnings: sentences that say why anything is null or absent.
    analysis: the three above as a `gs.Analysis`.
    changed: by table's name, the rows that are new or changed since the update before. The first
        update has every row. A table with no such rows is left out, as in the next two.
    dropped: the rows that no longer stand: a changed row's old form, or a row that is withdrawn.
        Remove `dropped` and add `changed`, and you hold each table's rows, though not their order.
    added: the rows whose key is new, as they stand now.
    moments: what has happened since the update before, in order, as `gs.views.Moment`s.
    is_catching_up: whether this update holds the past: the match so far, or over 10 s that piled
        up in a silence or a restart. Once the tail has the present, an update says so at once.

    A row is `changed` again whenever a later column fills. To raise a graphic or post a message,
    use `moments` and `added`, where each thing comes once. These are the rules:

    - Before the horn, times are null. A row with a null in its key is added once the horn is known.
    - A `gs.Rows` needs no key for this. In a table that you build yourself with no key, all the
      columns together are the key, so a row that changes is added again: give it a `key`.
    - What is withdrawn and then happens anew, such as a pick, comes again. A row that comes back
      with all its values unchanged does not.
    - A fight that is open when the source ends or times out is told with its score so far. If the
      tail is stopped, it is left to the next run.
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
            self.added, self.news = self._teller.tell(analysis, self.changed, self.dropped)
        self.moments = [each.moment for each in self.news if not each.is_withdrawn]

    @property
    def is_final(self) -> bool:
        """Whether this is the last update. `match.complete` says if it has the whole match."""
        return self.match.end is not None

    def tables(self) -> dict[str, Table]:
        """Every table so far, whole, by its name."""
        return self.analysis.tables()

    def to_json(self) -> dict[str, Any]:
        """The line that `tail --format json` prints, as plain values.

        The final update gives every row, as `analyze --format json` does, and has no `dropped`.
        """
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
