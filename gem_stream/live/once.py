"""Works out which rows and moments of a live match are new, so that each is told once."""

import hashlib
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.checkpoint.saved import Told
from gem_stream.output.moments import Moment
from gem_stream.output.view_set import BoundView, ViewCache, ViewSet
from gem_stream.output.views import View
from gem_stream.tables.table import Table

_DIGEST_BYTES = 8


class News(NamedTuple):
    moment: Moment
    view: type[View[Any]]
    is_withdrawn: bool = False


class Teller:
    """It notes all that it tells in `told`, which a checkpoint keeps."""

    def __init__(self, told: Told) -> None:
        self._told, digests = told, bytes(told.digests)
        starts = range(0, len(digests), _DIGEST_BYTES)
        self._known = {digests[at : at + _DIGEST_BYTES] for at in starts}
        self._before = len(digests), dict(told.row_counts)
        self._had_times = False
        self._views = ViewCache[dict[str, Moment]]()
        self._standing: dict[object, dict[str, Moment]] = {}  # by view, then by id

    def tell(
        self, analysis: Analysis, changed: dict[str, Table]
    ) -> tuple[dict[str, Table], list[News]]:
        """The rows that are new among the `changed` ones, and the news of each view."""
        self._before = len(self._told.digests), dict(self._told.row_counts)
        with closing(ViewSet(analysis)) as views:
            news, _ = views.show("its moments", self._news)
        news.sort(key=lambda each: (not each.is_withdrawn, each.moment.order))
        return self._added(analysis, changed), news

    def take_back(self) -> None:
        """Leaves what the last call told to a later run. This teller is of no more use."""
        size, self._told.row_counts = self._before
        del self._told.digests[size:]

    def _added(self, analysis: Analysis, changed: dict[str, Table]) -> dict[str, Table]:
        tables, match, added = analysis.tables(), analysis.match, {}
        has_times = match.facts.horn_s is not None or match.complete
        if has_times and not self._had_times:
            changed, self._had_times = tables, True  # some rows have waited, and need not change
        for name, rows in changed.items():
            if rows.key:
                new = rows.take(self._new_keys(name, rows, has_times))
            else:
                new = rows.take(slice(max(len(rows) - self._growth(name, tables[name]), 0), None))
            if new:
                added[name] = new
        return added

    def _new_keys(self, name: str, rows: Table, has_times: bool) -> Any:
        """The places of new keys. Before the horn a null in a key may be a time, so it waits."""
        columns = dict(zip(rows.columns, rows.data, strict=True))
        keys = enumerate(zip(*(columns[each].cells() for each in rows.key), strict=True))
        digests = {at: _digest(name, key) for at, key in keys if has_times or None not in key}
        new = {at: each for at, each in digests.items() if each not in self._known}
        self._note(*new.values())
        return np.fromiter(new, np.intp)

    def _growth(self, name: str, table: Table) -> int:
        """With no key, a row is new only if the table is longer than it has ever been."""
        counts = self._told.row_counts
        growth = max(len(table) - counts.get(name, 0), 0)
        counts[name] = counts.get(name, 0) + growth
        return growth

    def _news(self, bound: BoundView) -> list[News]:
        kind, before = type(bound.view), self._standing.get(bound.name, {})
        now = self._standing[bound.name] = self._views.get(
            bound, lambda: {each.id: each for each in bound.moments()}, kind.moments_from
        )
        if now is before:
            return []
        digests = {id: _digest(id) for id in now if id not in before}
        new = {id: each for id, each in digests.items() if each not in self._known}
        self._note(*new.values())
        withdrawn = [News(each, kind, True) for each in before.values() if each.id not in now]
        return withdrawn + [News(now[id], kind) for id in new]

    def _note(self, *digests: bytes) -> None:
        self._known.update(digests)
        self._told.digests += b"".join(digests)


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=_DIGEST_BYTES).digest()
