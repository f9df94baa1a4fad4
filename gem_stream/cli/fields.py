"""`gem-stream fields`"""

from typing import Annotated

import typer

from gem_stream.cli.console import write_lines
from gem_stream.cli.options import SourceArgument


def fields(
    source: SourceArgument,
    pattern: Annotated[
        str,
        typer.Argument(
            metavar="[GLOB]",
            help="Classes or fields: 'CDOTA_Unit_Hero_*', or a part of a name, such as networth.",
            show_default=False,
        ),
    ] = "*",
) -> None:
    """List classes and their fields, to find what to select.

    A class that fits is listed with all its fields and their declared types, and a field that fits
    under the classes that have it. Classes with the same fields are listed together. If nothing
    fits, the names that hold the pattern in any letter case are listed.

    A * in a name stands for an array's index, and --field takes the name as it is shown.
    """
    from gem_stream.output.text.schema import schema_lines
    from gem_stream.stream import stream

    write_lines(schema_lines(stream.open(source).header, pattern))
