"""`gem-stream analyze`"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gem_stream.cli.console import write_json, write_lines
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ReducerOption, SourceArgument, UntilOption
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import UsageError
from gem_stream.output.safe import printable

if TYPE_CHECKING:
    from gem_stream.engine.analyze import Analysis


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
    if folder is None:
        show(_fold(source, reducers, until), as_json=format is ResultFormat.JSON)
        return
    from gem_stream.output.files import check_target, write_tables

    check_target(folder, format)
    analysis = _fold(source, reducers, until)
    write_lines(printable(str(path)) for path in write_tables(analysis, folder, format))
    finish(analysis.warnings, complete=analysis.match.complete)


def show(analysis: "Analysis", as_json: bool = False) -> None:
    """Print an analysis, and end the command with its warnings and its exit code."""
    if as_json:
        write_json(analysis.to_json())
    else:
        from gem_stream.output.text.analysis import analysis_lines

        write_lines(analysis_lines(analysis))
    finish(analysis.warnings, complete=analysis.match.complete)


def _fold(source: str, specs: list[str] | None, until: float | None) -> "Analysis":
    from gem_stream.engine import analyze as engine
    from gem_stream.engine.loading import load_reducer
    from gem_stream.engine.registry import DEFAULT_REDUCERS
    from gem_stream.stream import stream

    opened = stream.open(source)
    reducers = [load_reducer(spec) for spec in specs or DEFAULT_REDUCERS]
    with progress_bar("Reading", opened.origin.progress):
        return engine.analyze(opened, reducers, until)
