"""One query: find the tables that it names, have a batch write those, and let DuckDB answer."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from gem_stream.atomic import expand_home
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError
from gem_stream.events.selection import nearest_names
from gem_stream.many.contents import OUTCOMES, Contents
from gem_stream.many.inputs import Outcome, find_inputs, folders_named_by, why_no_file
from gem_stream.many.recipe import Recipe
from gem_stream.many.record import read_contents
from gem_stream.many.run import BatchRun
from gem_stream.many.workers import InThisThread, choose_workers
from gem_stream.queries.catalog import Catalog
from gem_stream.queries.database import Database, QueryError
from gem_stream.queries.folders import BestCopies, Report, may_be_a_batch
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
        self._own = list(reducers)
        self._folders: dict[Path, Contents] = {}  # of batches
        self._given: set[Path] = set()  # those that were named, and not found inside another
        self._inputs: dict[Path, None] = {}
        for path in _paths(sources):
            self._add_source(path)
        self._text, self._catalog, self._jobs = text, Catalog(self._own), jobs
        self._workers = choose_workers(jobs, None, None)
        self._share: Callable[[], float] = lambda: 0.0
        self.report = Report()

    def _add_source(self, path: Location) -> None:
        """A folder may hold both batches and replays."""
        folders = (each.resolve() for each in folders_named_by(path) if may_be_a_batch(each))
        batches = {each: read_contents(each) for each in folders}
        batches = {each: contents for each, contents in batches.items() if contents.readings}
        self._folders |= batches
        self._given |= {expand_home(path).resolve()} & batches.keys()
        files = find_inputs([path]).files
        self._inputs |= dict.fromkeys(f for f in files if not (batches and why_no_file(f)))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.scratch = Path(stack.enter_context(TemporaryDirectory(prefix="gem-stream-")))
            self._database = stack.enter_context(closing(Database(self._text, self.scratch)))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def progress(self) -> float:
        return self._share()

    def read(self) -> None:
        """Whatever is wrong with the query is refused before a match is read, if it can be told."""
        catalog, database = self._catalog, self._database
        stored = BestCopies(self._folders)
        listed = stored.names | ({*catalog.empty} if self._inputs or not self._folders else set())
        if (names := database.tables_read()) is None:
            # It may name any of its words. Which columns a PIVOT has depends on the rows.
            names = {word for word in database.words() if word in listed or catalog.may_come(word)}
            self._add(stored, names & listed)  # any other would be read as if it had no rows
        else:
            self._add(stored, listed)
            names = {name for name in names if "." not in name}  # those are files, such as a CSV
            if lacking := names & catalog.empty.keys() - listed:
                stored.require_a_match()
                raise UsageError(
                    f"the batch in {next(iter(self._folders))} has no table {min(lacking)}. Run it "
                    "again with the reducer that gives it, or query the replays themselves."
                )
            self._check(names, listed)
        if not names:
            return
        if not self._folders and not self._inputs:
            raise UsageError("the query needs matches: name a replay, a log or a folder")
        computed = Contents()
        if files := self._unread(names):
            computed = read_contents(folder := self._compute(files, names))
            stored = BestCopies({folder: computed, **self._folders})
            self._add(stored, names & {*listed, *stored.names})
        known = {name for name in names if name in listed or name in stored.names}
        tried = {
            (key, name) for key in computed.matches for name in known if catalog.can_give(name)
        }
        self.report = stored.report(known, tried)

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
        if self._inputs and (names & catalog.guessed or any(map(catalog.may_come, names))):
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

    def _unread(self, names: set[str]) -> list[Path]:
        """The inputs, but for those whose tables a batch that was named has stored."""
        stored = BestCopies({each: self._folders[each] for each in self._given if not self._own})
        wanted = [name for name in names - {OUTCOMES} if self._catalog.can_give(name)]
        return [file for file in self._inputs if not stored.has_read(file, wanted)]

    def _compute(self, files: list[Path], names: set[str]) -> Path:
        """A batch of those tables alone. Returns its folder."""
        folder = self.scratch / "tables"
        run = BatchRun(files, folder, Recipe.of(self._catalog.reducers_for(names), only=names))
        self._share = lambda: run.finished / run.total
        is_alone = len(files) == 1 or self._jobs == 1  # a worker's start takes longer than a match
        run.finish(choose_workers(1, None, InThisThread()) if is_alone else self._workers)
        return folder


def _paths(sources: Iterable[Any]) -> Iterator[Location]:
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield source
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            yield from _paths(source)
        else:
            raise UsageError(f"a query's source is a path or a pattern, not {source!r:.80}")
