"""`gem-stream batch`"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from gem_stream.cli.console import say, warn, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ForceOption, ReducerOption
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import first_few
from gem_stream.extras import require
from gem_stream.output.safe import printable

if TYPE_CHECKING:
    from gem_stream.many.inputs import Outcome
    from gem_stream.many.recipe import Recipe

_PROGRESS_LINES = 20  # where no bar can be drawn, as in a job's log


def batch(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Replays and logs, or folders or patterns of them."),
    ],
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Gets a folder for each table.")
    ],
    reducers: ReducerOption = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", help="Local workers. Default: one a core."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write many matches as Parquet tables. Run again, it skips what is done.

    A folder is searched at any depth for replays and logs, but not its hidden files. Quote a
    pattern, such as 'replays/**/*.dem*'. A match counts once, from the copy that covers most of it.

    It writes DIR/<table>/<match_key>.parquet, and adds the tables matches and outcomes. An input
    that fails is named, the rest go on, and the exit code is 4. Until a run has ended, outcomes
    lists its inputs as failed. The run ends with a summary of the matches, such as how often the
    side that led a lane at 6:00 still led at 10:00.

    All files of a table have one schema: a new column is added to the older files as nulls, and
    ints widen to floats. A match fails if it has text where the others have numbers.

    A rerun reads the inputs that are new, changed or failed. Rows stay when their replay is
    removed. After a change to gem-stream, or to a reducer's code or parameters, it also reads the
    earlier replays again, and stops if one is gone. A file that your reducer reads counts as its
    code only if it is read on import or in __init__.

    It changes only files that it wrote and that you have not edited. --force replaces others too,
    makes a lost record anew, and sets aside old rows whose replays are gone.

    With --scheduler, each worker needs the same gem-stream, the modules that your file.py imports,
    and the inputs at the same absolute path. Only this command needs DIR and file.py itself.
    """
    require("pyarrow", "tables", "a batch")
    from gem_stream.engine.registry import DEFAULT_REDUCERS
    from gem_stream.many.inputs import find_inputs
    from gem_stream.many.recipe import Recipe
    from gem_stream.many.run import BatchRun
    from gem_stream.many.workers import choose_workers

    workers, inputs = choose_workers(jobs, scheduler, None), find_inputs(paths)
    recipe = Recipe.of(reducers or DEFAULT_REDUCERS)
    run = BatchRun(inputs.files, folder, recipe, force)
    if others := first_few(each.name for each in inputs.passed_over):
        say(f"Passed over, as no replay or log: {others}")

    def announce(outcome: "Outcome") -> None:
        if outcome.problem:
            kind = "error" if outcome.status == "failed" else "warning"
            say(f"{kind}: {outcome.path}: {outcome.problem}")
        is_due = run.finished > run.skipped and run.finished % -(-run.total // _PROGRESS_LINES) == 0
        if is_due and not sys.stderr.isatty():
            say(f"{run.finished:,} of {run.total:,} done")

    with progress_bar(f"Reading {run.total:,} files", lambda: run.finished / run.total):
        outcomes = run.finish(workers, announce)
    write_lines([_tally(outcomes, run.skipped, folder)])
    if run.read_again:
        say(
            f"Read {len(run.read_again):,} earlier inputs again, as other code had made their rows."
        )
    write_lines(_summary(run.files(), recipe))
    if count := sum(outcome.warnings is not None for outcome in outcomes):
        warn(f"null or absent rows in {count:,} of the inputs: the table outcomes says why")
    finish(run.warnings, complete=not any(each.problem for each in (*outcomes, *run.read_again)))


def _tally(outcomes: list["Outcome"], skipped: int, folder: Path) -> str:
    from gem_stream.many.inputs import Status

    counts = Counter(outcome.status for outcome in outcomes)
    parts = [f"{counts[status]:,} {status}" for status in get_args(Status) if counts[status]]
    earlier = f" An earlier run had read {skipped:,} of them." if skipped else ""
    return printable(f"{folder}: {', '.join(parts)}.{earlier}")


def _summary(files: dict[str, list[Path]], recipe: "Recipe") -> Iterator[str]:
    from gem_stream.many.parquet import rows_in
    from gem_stream.output.text.analysis import summary_lines

    def rows_of(table: str) -> list[dict[str, Any]]:
        return list(rows_in(files.get(table, ())))

    matches = rows_of("matches")
    if simulated := sum(row["simulated"] for row in matches):
        yield f"Simulated matches: {simulated:,} of {len(matches):,}."
    yield from summary_lines(recipe.reducers(), files, rows_of)
