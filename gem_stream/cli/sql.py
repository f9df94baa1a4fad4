"""`gem-stream sql`"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from gem_stream.cli.console import say, write_lines
from gem_stream.cli.destination import EVENT_FORMATS, Destination, FileOption, format_option
from gem_stream.cli.exits import ExitCode, finish
from gem_stream.cli.progress import progress_bar

if TYPE_CHECKING:
    from gem_stream.engine.table import Table

_FORMATS = "text", *EVENT_FORMATS


def sql(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="In DuckDB's SQL. Try 'SHOW TABLES'.")
    ],
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...",
            help="Replays and logs, folders or patterns of them, or a batch's folder.",
        ),
    ] = None,
    reducers: Annotated[
        list[str] | None,
        typer.Option(
            "--reducer",
            "-r",
            metavar="R",
            help="Also the tables of file.py:Class or package.module:Class. Repeat it for several.",
        ),
    ] = None,
    format: Annotated[str | None, format_option(_FORMATS)] = None,
    file: FileOption = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", help="Local workers. Default: one a core."),
    ] = None,
) -> None:
    """Answer an SQL query over the tables of one match or many.

    Only the tables that the query names are computed. SHOW TABLES lists them, and DESCRIBE gives
    a table's columns; neither needs a source.
    """
    from gem_stream.queries.answer import require_libraries

    require_libraries()
    from gem_stream.queries.database import QueryError
    from gem_stream.queries.query import Query

    destination = Destination(file, format, _FORMATS)
    try:
        with Query(query, sources or (), reducers or (), jobs) as asked:
            with progress_bar("Reading", asked.progress):
                asked.read()
            for line in asked.report.problems:
                say(line)
            if destination.format == "text":
                _write_text(asked.pieces(), destination, is_printed=file is None)
            else:
                destination.write_table(asked.pieces())
    except QueryError as error:
        for line in f"error: {error}".splitlines():  # DuckDB points at the place from below
            say(line)
        raise typer.Exit(ExitCode.USAGE) from None
    if destination.format == "text" and asked.report.simulated:
        say(f"Simulated matches: {asked.report.simulated:,} of {asked.report.matches:,}.")
    finish(asked.report.warnings, complete=not asked.report.problems)


def _write_text(pieces: "Iterable[Table]", destination: Destination, is_printed: bool) -> None:
    """Every row and column, with the values as a query would name them."""
    from gem_stream.engine.table import joined, short_text
    from gem_stream.output.safe import printable
    from gem_stream.output.text.grid import NULL, Column, grid

    table = joined(list(pieces))
    columns = [Column(printable(n), kind in (int, float)) for n, kind in table.columns.items()]
    rows = [[NULL if value is None else short_text(value) for value in row] for row in table.rows]
    lines = grid(columns, rows) or ["  ".join(each.title for each in columns), "(no rows)"]
    if is_printed:  # in the console's own encoding
        write_lines(lines)
    else:
        destination.write(["".join(f"{line}\n" for line in lines).encode()])
