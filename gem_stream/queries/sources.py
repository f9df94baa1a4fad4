"""What a question is asked of: batches' folders as they are, and replays through a new batch."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from gem_stream.atomic import expand_home
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError
from gem_stream.many.contents import OUTCOMES, Contents
from gem_stream.many.inputs import find_inputs, folders_named_by, why_no_file
from gem_stream.many.recipe import Recipe
from gem_stream.many.record import read_contents
from gem_stream.many.run import BatchRun
from gem_stream.many.workers import InThisThread, choose_workers
from gem_stream.queries.catalog import Catalog
from gem_stream.queries.folders import BestCopies, Report, may_be_a_batch
from gem_stream.stream.opening import Location


class Sources:
    """Tables' names are in lower case."""

    def __init__(
        self,
        given: Iterable[Location | Iterable[Location]],
        reducers: Iterable[Foldable[Any] | str] = (),
        jobs: int | None = None,
    ) -> None:
        self._own = list(reducers)
        self.folders: dict[Path, Contents] = {}  # of batches
        self.inputs: dict[Path, None] = {}
        self._named: set[Path] = set()  # the folders that were not found inside another
        for path in _paths(given):
            self._add(path)
        self.catalog, self._jobs = Catalog(self._own), jobs
        self._workers = choose_workers(jobs, None, None)
        self._computed = Contents()
        self._share: Callable[[], float] = lambda: 0.0

    def _add(self, path: Location) -> None:
        """A folder may hold both batches and replays."""
        folders = (each.resolve() for each in folders_named_by(path) if may_be_a_batch(each))
        batches = {each: read_contents(each) for each in folders}
        batches = {each: contents for each, contents in batches.items() if contents.readings}
        self.folders |= batches
        self._named |= {expand_home(path).resolve()} & batches.keys()
        files = find_inputs([path]).files
        self.inputs |= dict.fromkeys(f for f in files if not (batches and why_no_file(f)))

    def progress(self) -> float:
        return self._share()

    def compute(self, names: set[str], scratch: Path) -> BestCopies | None:
        """Has a batch write those tables under `scratch`, and gives all that is stored then.

        None if no input has to be read.
        """
        if not self.inputs:
            return None
        recipe = Recipe.of(self.catalog.reducers_for(names), only=names)
        if not (files := self._unread(names, recipe)):
            return None
        folder = scratch / "tables"
        run = BatchRun(files, folder, recipe)
        self._share = lambda: run.finished / run.total
        is_alone = len(files) == 1 or self._jobs == 1  # a worker's start takes longer than a match
        run.finish(choose_workers(1, None, InThisThread()) if is_alone else self._workers)
        self._computed = read_contents(folder)
        return BestCopies({folder: self._computed, **self.folders})

    def report(
        self, stored: BestCopies, names: Collection[str], options: str = "the missing reducers"
    ) -> Report:
        """What to say of an answer from those tables. With `options`, a batch stores them."""
        given = [name for name in names if self.catalog.can_give(name)]
        tried = {(key, name) for key in self._computed.matches for name in given}
        return stored.report(names, tried, options)

    def _unread(self, names: set[str], recipe: Recipe) -> list[Path]:
        """The inputs, but for those whose tables a named batch has made with this very code."""
        stored = BestCopies({each: self.folders[each] for each in self._named if not self._own})
        wanted = [name for name in names - {OUTCOMES} if self.catalog.can_give(name)]
        return [file for file in self.inputs if not stored.has_read(file, wanted, recipe.makers)]


def _paths(sources: Iterable[Any]) -> Iterator[Location]:
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield source
        elif isinstance(source, Iterable) and not isinstance(source, bytes):
            yield from _paths(source)
        else:
            raise UsageError(f"a query's source is a path or a pattern, not {source!r:.80}")
