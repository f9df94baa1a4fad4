"""`gem-stream analyze`"""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from gem_stream.cli.console import write_json, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ReducerOption, SourceArgument, UntilOption
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import UsageError
from gem_stream.output.safe import printable

if TYPE_CHECKING:
    from gem_stream.engine.analyze import Analysis

T = TypeVar("T")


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
) -> None:
    """Show what happened in a match, or write its tables."""
    format = format or (ResultFormat.CSV if folder else ResultFormat.TEXT)
    if folder is None and format in _FILE_FORMATS:
        raise UsageError(f"--format {format} writes a file for each table: add -o DIR")
    if folder is not None and format not in _FILE_FORMATS:
        raise UsageError(f"-o takes --format csv or parquet. To save {format}, redirect it with >")
    if folder is not None:
        _write_folder(source, reducers, until, folder, format)
        return
    from gem_stream.engine.analyze import run_over

    show(_fold(run_over, source, reducers, until), as_json=format is ResultFormat.JSON)


def _write_folder(
    source: str, specs: list[str] | None, until: float | None, folder: Path, format: str
) -> None:
    from gem_stream.engine.table import Table, with_constants
    from gem_stream.many.copies import analyze_copy, matches_table
    from gem_stream.output.files import check_target, files_of_other_matches, write_tables

    check_target(folder, format)
    analysis, copy = _fold(analyze_copy, source, specs, until)
    match, tables, warnings = analysis.match, analysis.tables(), list(analysis.warnings)
    match_key = Table({"match_key": str}, [[copy.identity.key]])
    added = {
        "warnings": Table({"warning": str}, zip(dict.fromkeys(warnings))),
        "matches": with_constants(matches_table(match), match_key),  # last: it marks a whole folder
    }
    taken = {name.casefold() for name in tables}
    tables |= {f"_{name}" if name in taken else name: table for name, table in added.items()}
    match_id = Table({"match_id": int}, [[match.match_id]])
    paths = write_tables(
        {n: with_constants(t, match_id) for n, t in tables.items()}, folder, format
    )
    others = files_of_other_matches(folder, format, match.match_id)
    if names := ", ".join(path.name for path in others if path not in paths):
        warnings.append(f"{folder} also holds tables of another match: {names}")
    write_lines(printable(str(path)) for path in paths)
    finish(warnings, complete=match.complete)


def show(analysis: "Analysis", as_json: bool = False) -> None:
    """Print an analysis, and end the command with its warnings and its exit code."""
    if as_json:
        write_json(analysis.to_json())
    else:
        from gem_stream.output.text.analysis import analysis_lines

        write_lines(analysis_lines(analysis))
    finish(analysis.warnings, complete=analysis.match.complete)


def _fold(read: Callable[..., T], source: str, specs: list[str] | None, until: float | None) -> T:
    from gem_stream.engine.loading import load_reducers
    from gem_stream.engine.registry import DEFAULT_REDUCERS
    from gem_stream.stream import stream

    opened = stream.open(source)
    reducers = load_reducers(specs or DEFAULT_REDUCERS)
    with progress_bar("Reading", opened.origin.progress):
        return read(opened, reducers, until)
