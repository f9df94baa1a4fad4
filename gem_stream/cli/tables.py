"""`gem-stream tables`"""

from typing import Annotated

import typer

from gem_stream.cli.console import write_lines


def tables(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="A table, a reducer, all, or your own as file.py:Class or package.module:Class.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """List the tables, or explain the columns and rules of some.

    It reads no match: the text comes from each table's declaration.
    """
    from gem_stream.output.text.reference import overview_lines, reference_lines

    write_lines(reference_lines(names) if names else overview_lines())
