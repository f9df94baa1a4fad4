"""`gem-stream analyze`"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gem_stream.cli.console import write_json, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ForceOption, ReducerOption, SourceArgument, UntilOption
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import UsageError
from gem_stream.output.safe import printable

if TYPE_CHECKING:
    from gem_stream.engine.analysis import Analysis
    from gem_stream.engine.reducer import Foldable
    from gem_stream.output.match_folder import MatchFolder
    from gem_stream.stream.stream import Stream


class ResultFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    PARQUET = "parquet"


_FILE_FORMATS = ResultFormat.CSV, ResultFormat.PARQUET


def analyze(
    source: SourceArgument,
    reducers: ReducerOption = None,
    until: UntilOption = None,
    format: Annotated[
        ResultFormat | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="text (the default) or json. With -o: csv (the default) or parquet.",
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write a file for each table here."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Show what happened in a match, or write its tables.

    The text is for people: it shows the main columns, with - for a null, and its layout may change.
    --format json has every row and column, and `gem-stream tables` explains them.

    -o DIR writes DIR/<table>.csv or .parquet, with match_id in each row, and prints the paths. It
    adds the tables `warnings` and `matches`, whose column `complete` says whether the match was
    whole. If a table of yours has one of those names, ours is `_warnings` or `_matches`.

    The files are replaced all together, and only those that gem-stream wrote. A file of yours with
    a table's name, or one that you have edited, stops the command unless you add --force. Tables of
    an earlier run stay if they cover the same part of the same match, and otherwise move to
    DIR/.outdated. `matches` is written last, so if it is missing, the command was killed.
    """
    format = format or (ResultFormat.CSV if folder else ResultFormat.TEXT)
    if folder is None and format in _FILE_FORMATS:
        raise UsageError(f"--format {format} writes a file for each table: add -o DIR")
    if folder is not None and format not in _FILE_FORMATS:
        raise UsageError(f"-o takes --format csv or parquet. To save {format}, redirect it with >")
    if folder is not None:
        from gem_stream.output.match_folder import MatchFolder

        _write_folder(source, reducers, until, MatchFolder(folder, format, force))
        return
    from gem_stream.engine.analyze import run_over

    with _reading(source, reducers) as (opened, loaded):
        analysis = run_over(opened, loaded, until)
    show(analysis, as_json=format is ResultFormat.JSON)


def _write_folder(
    source: str, specs: list[str] | None, until: float | None, folder: "MatchFolder"
) -> None:
    from gem_stream.many.contents import Reading
    from gem_stream.many.copies import analyze_copy
    from gem_stream.many.recipe import makers_by_table, makers_of

    with _reading(source, specs) as (opened, reducers):
        makers = makers_of(reducers)
        analysis, copy = analyze_copy(opened, reducers, until)
    reading = Reading.of(os.fsencode(opened.origin.name), "", copy, analysis)
    paths = folder.write(analysis, reading, makers_by_table(analysis, makers))
    write_lines(printable(str(path)) for path in paths)
    finish([*analysis.warnings, *folder.warnings], complete=analysis.match.complete)


def show(analysis: "Analysis", as_json: bool = False) -> None:
    """Print an analysis, and end the command with its warnings and its exit code."""
    if as_json:
        write_json(analysis.to_json())
        warnings = analysis.warnings
    else:
        from gem_stream.output.shortcomings import shortcomings
        from gem_stream.output.text.analysis import analysis_lines

        write_lines(analysis_lines(analysis))
        warnings = shortcomings(analysis)
    finish(warnings, complete=analysis.match.complete)


@contextmanager
def _reading(
    source: str, specs: list[str] | None
) -> "Iterator[tuple[Stream, list[Foldable[Any]]]]":
    from gem_stream.engine.loading import load_reducers
    from gem_stream.engine.registry import DEFAULT_REDUCERS
    from gem_stream.stream import stream

    opened = stream.open(source)
    reducers = load_reducers(specs or DEFAULT_REDUCERS)
    with progress_bar("Reading", opened.origin.progress):
        yield opened, reducers
