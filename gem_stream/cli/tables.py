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

    It reads no match: the text comes from each table's declaration. `all` stands for the reducers
    of `-r all`. With no name, it lists every table.

    A table's key is the columns that tell its rows apart. A real hero is a player's own, and no
    illusion or clone. A gap is a stretch of the match that the source lacks. A raw time is on the
    game's own clock, and any other time counts from the horn. A moment is a piece of news: a tail
    tells each one, the viewer the normal and major ones, and the match's story the major ones.
    """
    from gem_stream.output.text.reference import overview_lines, reference_lines

    write_lines(reference_lines(names) if names else overview_lines())
