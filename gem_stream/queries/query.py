"""One query: find the tables that it names, have a batch write those, and let DuckDB answer."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from gem_stream.atomic import expand_home
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.table import Table
from gem_stream.errors import UsageError
from gem_stream.events.selection import nearest_names
from gem_stream.many.inputs import find_inputs
from gem_stream.many.recipe import Recipe
from gem_stream.many.run import BatchRun
from gem_stream.many.workers import choose_workers
from gem_stream.queries.catalog import Catalog
from gem_stream.queries.database import Database, QueryError
from gem_stream.queries.folders import Files, Report, is_of_a_batch, report_on, table_files
from gem_stream.stream.opening import Location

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
        paths = list(_paths(sources))
        folders = [path for path in map(expand_home, paths) if is_of_a_batch(path)]
        self._folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self._inputs = [path for path in paths if expand_home(path) not in folders]
        self._text, self._catalog, self._jobs = text, Catalog(reducers), jobs
        self._workers = choose_workers(jobs, None, None)
        self._share: Callable[[], float] = lambda: 0.0
        self.report = Report()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._scratch = Path(stack.enter_context(TemporaryDirectory(prefix="gem-stream-")))
            self._database = stack.enter_context(closing(Database(self._text, self._scratch)))
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def progress(self) -> float:
        return self._share()

    def read(self) -> None:
        """Whatever is wrong with the query is refused before a match is read, if it can be told."""
        catalog, database = self._catalog, self._database
        stored = table_files(self._folders)
        listed = {*stored} if self._folders and not self._inputs else {*catalog.empty, *stored}
        if (names := database.tables_read()) is None:
            # It may name any of its words. Which columns a PIVOT has depends on the rows.
            names = {word for word in database.words() if word in listed or catalog.may_come(word)}
            self._add(stored, names & listed)  # any other would be read as if it had no rows
        else:
            self._add(stored, listed)
            names = {name for name in names if "." not in name}  # those are files, such as a CSV
            self._check_stored(names & {*catalog.empty, *stored})
            self._check(names, listed)
        if names:
            if not self._folders and not self._inputs:
                raise UsageError("the query needs matches: name a replay, a log or a folder")
            folders = [*self._folders, self._compute(names)] if self._inputs else self._folders
            files = table_files(folders)
            self.report = report_on(folders, {name: files.get(name, []) for name in names & listed})
            self._add(files)

    def pieces(self) -> Iterator[Table]:
        return self._database.pieces()

    def _add(self, files: Files, empty: Iterable[str] = ()) -> None:
        for name in set(empty) - files.keys():
            self._database.add_empty(name, self._catalog.empty[name])
        for name, paths in files.items():
            self._database.add_files(name, paths)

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

    def _check_stored(self, names: set[str]) -> None:
        for folder in self._folders:
            if lacking := names - {each.name.lower() for each in folder.iterdir()}:
                raise UsageError(
                    f"the batch in {folder} has no table {min(lacking)}. Run it again with the "
                    "reducer that gives it, or query the replays themselves."
                )

    def _compute(self, names: set[str]) -> Path:
        """A batch of those tables alone. Returns its folder."""
        files, folder = find_inputs(self._inputs).files, self._scratch / "tables"
        run = BatchRun(files, folder, Recipe.of(self._catalog.reducers_for(names), only=names))
        self._share = lambda: run.finished / len(files)
        if len(files) > 1 and self._jobs != 1:
            run.finish(self._workers)
        else:
            with ThreadPoolExecutor(1) as here:  # a worker's start takes longer than a match
                run.finish(choose_workers(1, None, here))
        return folder


def _paths(sources: Iterable[Any]) -> Iterator[Location]:
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield source
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            yield from _paths(source)
        else:
            raise UsageError(f"a query's source is a path or a pattern, not {source!r:.80}")
