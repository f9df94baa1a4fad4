"""One query: find the tables that it names, have a batch write those, and let DuckDB answer.

The reducers of those tables run together, in one pass over each match. DuckDB does not tell which
tables a PIVOT, several statements or `query_table()` read, so there each word that names a table
counts. A wrong name is refused before a match is read, except in those, or where a reducer of the
caller's that declares no tables may yet give it.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError
from gem_stream.events.selection import nearest_names
from gem_stream.many.contents import OUTCOMES
from gem_stream.many.inputs import Outcome
from gem_stream.queries.database import Database, QueryError
from gem_stream.queries.folders import BestCopies, Report
from gem_stream.queries.game_names import CATALOG, catalog_table
from gem_stream.queries.sources import Sources
from gem_stream.stream.opening import Location
from gem_stream.tables.table import Table

# DuckDB offers no names for a column that follows an alias, or is in a USING or an EXCLUDE.
_NO_COLUMN = re.compile(
    r'(?:have a column named|Binder Error: Column) "(.+?)"(?!.*Candidate)', re.S
)


class Query:
    """In a `with` block: `read` the sources, and then take the answer's `pieces`.

    The tables wait in a temporary folder, so memory does not grow with the number of matches.
    """

    def __init__(
        self,
        text: str,
        sources: Iterable[Location | Iterable[Location]],
        reducers: Iterable[Foldable[Any] | str],
        jobs: int | None,
    ) -> None:
        if os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises if the text is long)
            raise UsageError(f"{text} is a file. Give the query's own text first, then the sources")
        self._text, self._sources = text, Sources(sources, reducers, jobs)
        self._catalog, self.progress = self._sources.catalog, self._sources.progress
        self.report = Report()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.scratch = Path(stack.enter_context(TemporaryDirectory(prefix="gem-stream-")))
            self._database = stack.enter_context(closing(Database(self._text, self.scratch)))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def read(self) -> None:
        """Whatever is wrong with the query is refused before a match is read, if it can be told."""
        sources, catalog, database = self._sources, self._catalog, self._database
        stored = BestCopies(sources.folders)
        are_all_batches = sources.folders and not sources.inputs
        listed = stored.names | (set() if are_all_batches else {*catalog.empty})
        fixed = {CATALOG} - listed  # a table of the caller's own takes its place
        if fixed:
            database.add_arrow(CATALOG, catalog_table())
        if (names := database.tables_read()) is None:
            # It may name any of its words. Which columns a PIVOT has depends on the rows.
            names = {word for word in database.words if word in listed or catalog.may_come(word)}
            self._add(stored, names & listed)  # any other would be read as if it had no rows
        else:
            self._add(stored, listed)
            names = {name for name in names if "." not in name}  # those are files, such as a CSV
            if lacking := names & catalog.empty.keys() - listed:
                stored.require_a_match()
                raise UsageError(
                    f"the batch in {next(iter(sources.folders))} has no table {min(lacking)}. Run "
                    "it again with the reducer that gives it, or query the replays themselves."
                )
            self._check(names, listed | fixed)
        if not (names := names - fixed):
            return
        if not sources.folders and not sources.inputs:
            raise UsageError("the query needs matches: name a replay, a log or a folder")
        if computed := sources.compute(names, self.scratch):
            stored = computed
            self._add(stored, names & {*listed, *stored.names})
        self.report = sources.report(stored, names & {*listed, *stored.names})

    def pieces(self) -> Iterator[Table]:
        return self._cleanup.enter_context(closing(self._database.pieces()))

    def _add(self, stored: BestCopies, names: Iterable[str]) -> None:
        for name in names:
            if name == OUTCOMES:
                rows = Table.of(Outcome, stored.contents.outcomes())
                self._database.add_arrow(name, rows.to_arrow())
            elif files := stored.files(name):
                self._database.add_files(name, files)
            elif name in self._catalog.empty:
                self._database.add_arrow(name, self._catalog.empty[name])

    def _check(self, names: set[str], listed: set[str]) -> None:
        catalog, database = self._catalog, self._database
        if self._sources.inputs and (names & catalog.guessed or any(map(catalog.may_come, names))):
            return
        try:
            database.check()
        except UsageError as error:
            for name in sorted(names - listed):
                if f"{name} does not exist" in str(error).lower():
                    nearest = catalog.tables_of(name) or nearest_names(name, sorted(listed))
                    hint = f" Did you mean {', '.join(nearest)}?" if nearest else ""
                    raise UsageError(
                        f"there is no table {name!r}.{hint} SHOW TABLES lists them all."
                    ) from None
            if misspelt := _NO_COLUMN.search(str(error)):
                columns = {each for name in names & listed for each in database.columns_of(name)}
                if nearest := nearest_names(misspelt[1], sorted(columns - {misspelt[1]})):
                    raise QueryError(f"{error}\nDid you mean {', '.join(nearest)}?") from None
            raise
