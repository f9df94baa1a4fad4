"""One run of a batch: skip what is done, hand the rest to workers, and store what comes back."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from pathlib import Path

from gem_stream.atomic import expand_home
from gem_stream.errors import SourceError
from gem_stream.many.folder import Folder
from gem_stream.many.inputs import Outcome, why_no_file
from gem_stream.many.recipe import Recipe
from gem_stream.many.work import (
    MatchFiles,
    Task,
    compile_kernels,
    describe,
    import_reducers,
    read_input,
)
from gem_stream.many.workers import Workers, dispatch, submit

_TASKS_PER_WORKER = 2  # one running and one waiting; more would only hold memory
_WARM_UP_TRIES = 3  # the first inputs may be bad files
_DEATH = "the worker died, and so did a second one. It may have run out of memory."


class BatchRun:
    def __init__(self, files: Sequence[Path], output: Path, recipe: Recipe) -> None:
        if all(map(why_no_file, files)):
            reason = f"{files[0]}: {why_no_file(files[0])}" if files else "no input was given"
            raise SourceError(reason)
        self._files, self._output, self._recipe = files, expand_home(output), recipe
        self.skipped = 0  # done in an earlier run
        self.finished = 0  # the skipped included
        self.warnings: list[str] = []  # about the folder as a whole

    def finish(
        self, workers: Workers, on_outcome: Callable[[Outcome], object] = lambda outcome: None
    ) -> list[Outcome]:
        """`on_outcome` is called as each input ends. A later copy may yet make it a duplicate."""

        def report(path: Path) -> None:
            self.finished += 1
            on_outcome(folder.outcome(path))

        with closing(Folder(self._output, self._recipe.digest)) as folder:
            stamps = {}
            for path in self._files:
                if reason := why_no_file(path):
                    folder.fail(path, reason)
                elif folder.is_done(path, stamp := folder.stamp(path)):
                    self.skipped += 1
                else:
                    stamps[path] = stamp
                    continue
                report(path)
            tasks = [Task(str(path), self._recipe, os.getpid()) for path in stamps]
            if tasks:
                with workers(len(tasks)) as (executor, count):
                    _warm_up(executor, count, tasks)
                    window = _TASKS_PER_WORKER * count
                    with closing(dispatch(executor, read_input, tasks, window)) as answers:
                        for task, answer in answers:
                            _store(folder, Path(task.path), stamps[Path(task.path)], answer)
                            report(Path(task.path))
            self.warnings = folder.settle_outdated()
            return [folder.outcome(path) for path in self._files]


def _warm_up(executor: Executor, count: int, tasks: list[Task]) -> None:
    """Have the kernels compiled once, and not by every worker at the same time."""
    if min(count, len(tasks)) == 1:
        return
    for _ in range(count - 1):
        submit(executor, import_reducers, tasks[0])
    for task in tasks[:_WARM_UP_TRIES]:
        if all(
            answer is True for _, answer in dispatch(executor, compile_kernels, [task], window=1)
        ):
            return


def _store(
    folder: Folder, path: Path, stamp: str, answer: MatchFiles | str | BaseException
) -> None:
    if isinstance(answer, MatchFiles):
        folder.add(path, stamp, answer)
    elif isinstance(answer, BaseException):
        folder.fail(path, _DEATH if isinstance(answer, BrokenExecutor) else describe(answer))
    else:
        folder.fail(path, answer)
