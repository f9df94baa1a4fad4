"""One run of a batch: skip what is done, hand the rest to workers, and store what comes back.

An input is done if its path, size and time are unchanged, each of the run's reducers has been run
on it, and their files are as we wrote them. A failed input is tried again.

Before new code writes to a table, the run looks for a copy of every match that has old rows there:
among its inputs, and where earlier runs read them. It reads those again. If one is gone it stops,
unless it is forced.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from gem_stream.errors import SourceError, UsageError
from gem_stream.many.contents import Contents, Reading, is_ours, stamp_of
from gem_stream.many.folder import Folder
from gem_stream.many.inputs import Outcome, why_no_file
from gem_stream.many.recipe import Recipe
from gem_stream.many.record import OUTDATED
from gem_stream.many.work import (
    MatchFiles,
    Task,
    compile_kernels,
    describe,
    import_reducers,
    read_input,
)
from gem_stream.many.workers import Pool, Workers, dispatch, submit
from gem_stream.stream.opening import Location
from gem_stream.targets import target_folder

_WARM_UP_TRIES = 3  # the first inputs may be bad files
_DEATH = "the worker died, and so did a second one. It may have run out of memory."


class BatchRun:
    def __init__(
        self, files: Sequence[Path], output: Location, recipe: Recipe, force: bool = False
    ) -> None:
        if all(map(why_no_file, files)):
            reason = f"{files[0]}: {why_no_file(files[0])}" if files else "no input was given"
            raise SourceError(reason)
        self._files, self._recipe, self._force = files, recipe, force
        self._output = target_folder(output)
        self._unread: set[Path] = set()
        self._read: set[Path] = set()
        self._skipped: set[Path] = set()
        self._identified: dict[Path, Reading | None] = {}
        self._contents = Contents()
        self.read_again: list[Outcome] = []  # inputs of earlier runs, whose rows were outdated
        self.warnings: list[str] = []  # about the folder as a whole

    @property
    def skipped(self) -> int:
        """The inputs that an earlier run had done."""
        return len(self._skipped)

    @property
    def finished(self) -> int:
        return len(self._read) + self.skipped

    @property
    def total(self) -> int:
        return max(len(self._files), self.finished + len(self._unread))

    def finish(
        self, workers: Workers, on_outcome: Callable[[Outcome], object] = lambda outcome: None
    ) -> list[Outcome]:
        """`on_outcome` is called as each input ends. A later copy may yet make it a duplicate."""
        with ExitStack() as ending:
            folder = Folder(self._output, self._recipe.makers, self._force)
            ending.callback(folder.close)
            ending.callback(folder.write_outcomes, self._unread)
            self._contents = folder.contents
            self._skipped = set(filter(folder.is_done, self._files))
            folder.expect(path for path in self._files if path not in self._skipped)
            for path in self._files:
                if path in self._skipped:
                    on_outcome(folder.outcome(path))
                elif reason := why_no_file(path):
                    folder.fail(path, reason)
                    self._read.add(path)
                    on_outcome(folder.outcome(path))
                else:
                    self._unread.add(path)
            if self._unread:
                folder.write_outcomes(self._unread)
                with workers(len(self._unread)) as pool:
                    _warm_up(pool, self._tasks())
                    while self._unread:
                        self._read_unread(pool, folder, on_outcome)
            self.warnings = folder.settle(self._files)
            self.read_again = [folder.outcome(p) for p in sorted(self._read - {*self._files})]
            return [folder.outcome(path) for path in self._files]

    def files(self) -> dict[str, list[Path]]:
        """After `finish`: by table, the files of the inputs' matches. The folder may have more."""
        contents, files = self._contents, defaultdict(list)
        found = (contents.match_of(contents.readings[bytes(path)]) for path in self._files)
        for match in {each.key: each for each in found if each}.values():
            for name, table in match.tables.items():
                if is_ours(self._output / table.file, table.fingerprints):
                    files[name].append(self._output / table.file)
        return dict(files)

    def _tasks(self) -> list[Task]:
        """In the order that they were given."""
        paths = dict.fromkeys([*self._files, *sorted(self._unread)])
        return [Task.of(path, self._recipe) for path in paths if path in self._unread]

    def _read_unread(
        self, pool: Pool, folder: Folder, on_outcome: Callable[[Outcome], object]
    ) -> None:
        with closing(dispatch(pool.executor, read_input, self._tasks(), pool.window)) as answers:
            for task, answer in answers:
                path = Path(task.path)
                if isinstance(answer, MatchFiles):
                    self._plan_renewal(pool, folder, answer)
                    folder.add(answer)
                else:
                    folder.fail(path, _problem(answer))
                self._unread.remove(path)
                self._read.add(path)
                on_outcome(folder.outcome(path))

    def _plan_renewal(self, pool: Pool, folder: Folder, answer: MatchFiles) -> None:
        """Rows of other code are about to leave their tables: queue the inputs to renew them."""
        if not (outdated := folder.outdated_by(answer)):
            return
        contents, lost = folder.contents, dict(outdated)
        self._identified[answer.reading.file] = answer.reading

        def take(readings: Iterable[Reading | None]) -> None:
            for reading in filter(None, readings):
                assert reading.copy
                for match in contents.copies_of(reading.copy.identity):
                    tables = [match.tables[name] for name in lost.get(match.key, ())]
                    if tables and all(table.can_be_made_from(reading) for table in tables):
                        del lost[match.key]
                        self._unread.update({reading.file} - self._read)
                        self._skipped.discard(reading.file)

        sources = (contents.matches[k].tables[n].reading for k in outdated for n in outdated[k])
        known = {id(r): r for r in (*sources, *contents.readings.values()) if r.copy}.values()
        unchanged = [each for each in known if each.stamp and each.stamp == stamp_of(each.file)]
        take([answer.reading, *unchanged])
        if lost:  # their replays may have been moved, or touched, or recorded as logs
            others = {each.file for each in known} | self._unread
            others -= {each.file for each in unchanged}
            take(self._identify(pool, [path for path in others if not why_no_file(path)]))
        if lost and not self._force:
            folder.expect_no_more()
            self._unread.clear()
            names = ", ".join(sorted({name for each in lost.values() for name in each}))
            key = min(lost)
            example = contents.matches[key].tables[lost[key][0]].reading.file
            raise UsageError(
                f"{folder.root} has rows in {names} from other reducers, parameters or code, and "
                f"the replays of {len(lost):,} of their matches are gone, such as {example}. "
                "Give those too, or write to another folder: `sql` takes several. "
                f"With --force, those rows move to {OUTDATED}."
            )

    def _identify(self, pool: Pool, paths: list[Path]) -> list[Reading | None]:
        """Which match each is a copy of, found by reading it with no reducer."""
        bare = Recipe.of([])
        tasks = [Task.of(path, bare) for path in sorted(paths) if path not in self._identified]
        for task, answer in dispatch(pool.executor, read_input, tasks, pool.window):
            found = answer.reading if isinstance(answer, MatchFiles) else None
            self._identified[Path(task.path)] = found
        return [self._identified[path] for path in sorted(paths)]


def _warm_up(pool: Pool, tasks: list[Task]) -> None:
    """Have the kernels compiled once, and not by every worker at the same time."""
    if min(pool.size(), len(tasks)) <= 1:
        return
    for _ in range(pool.size() - 1):
        submit(pool.executor, import_reducers, tasks[0])
    for task in tasks[:_WARM_UP_TRIES]:
        if all(done is True for _, done in dispatch(pool.executor, compile_kernels, [task])):
            return


def _problem(answer: str | BaseException) -> str:
    if isinstance(answer, BaseException):
        return _DEATH if isinstance(answer, BrokenExecutor) else describe(answer)
    return answer
