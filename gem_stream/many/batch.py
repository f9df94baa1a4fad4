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
    """Write `output/<table>/*.parquet` for files, folders and patterns, skipping what is done.

    reducers: instances, or names as `--reducer` takes them.
    jobs: the number of local workers (default: one a core), or of the executor's.
    scheduler: the address of a Dask scheduler, to use its workers instead.
    executor: any other executor. It is left running.
    force: replace files that the folder's record does not name, and set aside rows of other code
        even if their replays are gone.

    Returns an outcome for each input. One that fails or is partial also raises a ResultWarning.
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
