"""`gs.batch`: many matches to a folder of Parquet tables."""

import os
import warnings
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.registry import DEFAULT_REDUCERS
from gem_stream.errors import ResultWarning
from gem_stream.extras import require
from gem_stream.many.inputs import Outcome, find_inputs
from gem_stream.many.recipe import Recipe
from gem_stream.many.workers import choose_workers
from gem_stream.stream.opening import Location


def batch(
    paths: Location | Iterable[Location],
    output: Location,
    reducers: Iterable[Foldable[Any] | str] = DEFAULT_REDUCERS,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    force: bool = False,
) -> list[Outcome]:
    """Write the tables of many matches to `output/<table>/<match_key>.parquet`.

    It does what `gem-stream batch` does, whose help has the rules, and needs the extra `tables`.
    A second call skips what is done. It returns an `Outcome` for each input, and gives a
    `ResultWarning` for each that fails or is partial.

    paths: replays and logs, or folders or patterns of them.
    reducers: instances, or names as `--reducer` takes them. One may be defined in the calling
        script or notebook, unless it has a kernel. If it has no source file, or a parameter that is
        not plain data, such as a function, every call reads its matches again. What it fetches
        while it folds cannot be compared, so load such data in its `__init__`.
    jobs: the number of local workers, by default one a core; or that of the executor's workers.
    scheduler: the address of a Dask scheduler, to use its workers instead.
    executor: any `concurrent.futures.Executor`, which is left running. At most two tasks a worker
        are pending at a time.
    force: replace files that are not as a batch wrote them, and set aside rows of other code even
        if their replays are gone.
    """
    require("pyarrow", "tables", "a batch")
    from gem_stream.many.run import BatchRun

    workers = choose_workers(jobs, scheduler, executor)
    files = find_inputs([paths] if isinstance(paths, str | os.PathLike) else paths).files
    run = BatchRun(files, output, Recipe.of(reducers), force)
    outcomes = run.finish(workers)
    problems = [f"{o.path}: {o.problem}" for o in (*outcomes, *run.read_again) if o.problem]
    for warning in *problems, *run.warnings:
        warnings.warn(warning, ResultWarning, stacklevel=2)
    return outcomes
