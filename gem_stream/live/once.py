"""Works out which rows and moments of a live match are new, so that each is told once.

A moment is known by its id, and a row by its key. In a declared table with no key, a row is known
by its place, as such a table only grows. In any other table with no key, it is known by all its
values.

A moment that is withdrawn is forgotten, so a pick that is made again is told again. So is a key
that leaves its table, unless the very same row comes back.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.checkpoint.saved import Told
from gem_stream.output.moments import Moment
from gem_stream.output.view_set import BoundView, ViewCache, ViewSet
from gem_stream.output.views import View
from gem_stream.tables.table import Table

Cells = tuple[Any, ...]

_DIGEST_BYTES = 8


class News(NamedTuple):
    moment: Moment
    view: type[View[Any]]
    is_withdrawn: bool = False


class Teller:
    """Finds each update's news, and notes it in `told`, which a checkpoint keeps."""

    def __init__(self, told: Told) -> None:
        self._told, digests = told, bytes(told.digests)
        starts = range(0, len(digests), _DIGEST_BYTES)
        self._known = dict.fromkeys(digests[at : at + _DIGEST_BYTES] for at in starts)
        self._mark()
        self._has_times = False
        self._views = ViewCache[dict[str, Moment]]()
        self._standing: dict[object, dict[str, Moment]] = {}  # by view, then by id

    def tell(
        self, analysis: Analysis, changed: dict[str, Table], dropped: dict[str, Table]
    ) -> tuple[dict[str, Table], list[News]]:
        """Returns the added rows by table, and the news of all views in order."""
        self._mark()
        with closing(ViewSet(analysis)) as views:
            news, _ = views.show("its moments", self._news)
        news.sort(key=lambda each: (not each.is_withdrawn, each.moment.order))
        tables, match = analysis.tables(), analysis.match
        for name in dropped.keys() & tables.keys():
            self._forget_keys(name, dropped[name], changed.get(name))
        if not self._has_times and (match.facts.horn_s is not None or match.complete):
            changed, self._has_times = tables, True  # some rows have waited, and need not change
        added = {name: self._new_rows(name, rows, tables[name]) for name, rows in changed.items()}
        return {name: rows for name, rows in added.items() if rows}, news

    def take_back(self) -> None:
        """Makes `told` as it was before the last `tell`. The teller cannot be used after that."""
        digests, size, self._told.row_counts = self._before
        self._told.digests = digests[:size]

    def _mark(self) -> None:
        """Marks the place for `take_back`. The digests grow in place, or are replaced whole."""
        self._before = self._told.digests, len(self._told.digests), dict(self._told.row_counts)

    def _news(self, bound: BoundView) -> list[News]:
        kind, before = type(bound.view), self._standing.get(bound.name, {})
        now = self._standing[bound.name] = self._views.get(
            bound, lambda: {each.id: each for each in bound.moments()}, kind.moments_from
        )
        if now is before:
            return []
        withdrawn = [News(each, kind, True) for each in before.values() if each.id not in now]
        self._forget([_digest(each.moment.id) for each in withdrawn])
        new = (id for id in now if id not in before and self._note(_digest(id)))
        return withdrawn + [News(now[id], kind) for id in new]

    def _new_rows(self, name: str, changed: Table, whole: Table) -> Table:
        if not whole.key and whole.lineage:
            count = self._told.row_counts.get(name, 0)
            self._told.row_counts[name] = max(count, len(whole))
            return whole.take(slice(count, None))
        keys = _cells(changed, changed.key) if whole.key else _numbered(changed, whole)
        # Before the horn, a null in a key may be a time that is still to come.
        due = ((at, key) for at, key in enumerate(keys) if self._has_times or None not in key)
        new = changed.take(np.fromiter((at for at, k in due if self._note(_digest(name, k))), int))
        if _digest("withdrawn", name) not in self._known:
            return new
        digests = (_digest("withdrawn", name, row) for row in _cells(new, new.columns))
        return new.take(np.fromiter((each not in self._known for each in digests), bool))

    def _forget_keys(self, name: str, dropped: Table, changed: Table | None) -> None:
        """Forgets the keys that have left a table, and notes the rows that they had."""
        if not dropped.key:
            return
        staying = set(_cells(changed, changed.key) if changed else ())
        keys = enumerate(_cells(dropped, dropped.key))
        left = {at: _digest(name, key) for at, key in keys if key not in staying}
        if told := {at: each for at, each in left.items() if each in self._known}:
            self._forget(told.values())
            self._note(_digest("withdrawn", name))
            for row in _cells(dropped.take(np.fromiter(told, int)), dropped.columns):
                self._note(_digest("withdrawn", name, row))

    def _note(self, digest: bytes) -> bool:
        """Returns whether it is new."""
        if is_new := digest not in self._known:
            self._known[digest] = None
            self._told.digests += digest
        return is_new

    def _forget(self, digests: Collection[bytes]) -> None:
        if digests:
            for each in digests:
                self._known.pop(each, None)
            self._told.digests = bytearray().join(self._known)


def _cells(table: Table, names: Iterable[str]) -> list[Cells]:
    """Each row's values in these columns."""
    columns = dict(zip(table.columns, table.data, strict=True))
    return list(zip(*(columns[each].cells() for each in names), strict=True))


def _numbered(changed: Table, whole: Table) -> list[Cells]:
    """Keys for the changed rows of a table that has none: a row, and its number among equals."""
    rows = _cells(changed, changed.columns)
    counts, keys = Counter(_cells(whole, whole.columns)) - Counter(rows), []
    for row in rows:
        counts[row] += 1
        keys.append((*row, counts[row]))
    return keys


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=_DIGEST_BYTES).digest()
