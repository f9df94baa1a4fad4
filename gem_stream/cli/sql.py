"""`gem-stream sql`"""

from collections.abc import Iterable
from contextlib import closing
from typing import Annotated

import typer

from gem_stream.cli.console import has_reader_left, say, write_lines
from gem_stream.cli.destination import EVENT_FORMATS, Destination, FileOption, format_option
from gem_stream.cli.exits import ExitCode, finish
from gem_stream.cli.options import ForceOption
from gem_stream.cli.progress import progress_bar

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
    force: ForceOption = False,
) -> None:
    """Answer an SQL query over the tables of one match or many.

    Only the tables that the query names are computed, and nothing is kept. `gem-stream tables`
    explains them. SHOW TABLES and DESCRIBE need no source. Join tables on match_key. The function
    display_name(name) gives a readable name. A query may also read a file or a pipe, as in
    JOIN 'roster.csv' or read_csv('/dev/stdin'), but no URL.

    DESCRIBE knows the columns that your reducer declares, but not those of rows that it makes from
    dicts. The computed tables wait in the system's temporary folder until the query ends.

    A batch's folder is read in place, and has only the tables that the batch wrote. Each match
    counts once, from the best copy among all the sources. A replay is not read again if a folder
    that you name has its tables from the same code, unless you give -r. A table of your own takes
    the place of a built-in one of its name.

    A match that is partial, cannot be read, or is missing from a batch's table is named. The rest
    is answered, and the exit code is 4. An error in the query gives 2.

    Text has every row, with floats rounded and - for a null. JSON has a line for each row. A struct
    becomes JSON and NaN becomes null. A date or any other type becomes text, as does a column with
    an integer of over 64 bits. A column's name that repeats gets _1.
    """
    from gem_stream.queries.answer import require_libraries

    require_libraries()
    from gem_stream.output.text.answer import answer_lines
    from gem_stream.queries.database import QueryError
    from gem_stream.queries.query import Query

    destination = Destination(file, format, _FORMATS, force, sources or ())
    try:
        with Query(query, sources or (), reducers or (), jobs) as asked:
            with progress_bar("Reading", asked.progress):
                asked.read()
            for line in asked.report.problems:
                say(line)
            if destination.format == "text":
                with closing(answer_lines(asked.pieces(), asked.scratch / "text")) as lines:
                    _write_text(lines, destination, is_printed=file is None)
            else:
                destination.write_table(asked.pieces())
    except QueryError as error:
        for line in f"error: {error}".splitlines():  # DuckDB points at the place from below
            say(line)
        raise typer.Exit(ExitCode.USAGE) from None
    if destination.format == "text" and asked.report.simulated:
        say(f"Simulated matches: {asked.report.simulated:,} of {asked.report.matches:,}.")
    finish(asked.report.warnings, complete=not asked.report.problems)


def _write_text(lines: Iterable[list[str]], destination: Destination, is_printed: bool) -> None:
    if not is_printed:
        destination.write("".join(f"{line}\n" for line in part).encode() for part in lines)
        return
    for part in lines:  # in the console's own encoding
        write_lines(part)
        if has_reader_left():
            break
