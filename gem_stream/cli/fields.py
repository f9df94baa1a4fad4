"""`gem-stream fields`"""

from typing import Annotated

import typer

from gem_stream.cli.options import SourceArgument


def fields(
    source: SourceArgument,
    pattern: Annotated[
        str | None,
        typer.Argument(metavar="[GLOB]", help="A class or a field, such as '*NetWorth*'."),
    ] = None,
) -> None:
    """List classes and their fields, to find what to select."""
    from gem_stream.output.safe import printable
    from gem_stream.stream import stream

    schema = stream.open(source).header.schema
    for name in schema.classes:
        print(printable(name))
