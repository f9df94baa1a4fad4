"""`gem-stream state`"""

from typing import Annotated

import typer

from gem_stream.cli.destination import EVENT_FORMATS, Destination, FileOption, format_option
from gem_stream.cli.exits import finish
from gem_stream.cli.options import (
    ClassOption,
    FieldOption,
    ForceOption,
    SourceArgument,
    time_option,
)
from gem_stream.cli.progress import progress_bar


def state(
    source: SourceArgument,
    at: Annotated[float | None, time_option("--at", "The moment, in game time")] = None,
    tick: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The moment, as a tick.")
    ] = None,
    classes: ClassOption = None,
    fields: FieldOption = None,
    format: Annotated[str | None, format_option(EVENT_FORMATS)] = None,
    file: FileOption = None,
    force: ForceOption = False,
) -> None:
    """Print every entity at one moment as JSON Lines, or write them as one table.

    The moment is the end of the source, unless --at or --tick names another. One past the end gives
    the end, with a warning. With a moment, reading starts at the nearest full state before it.

    There is a line for each entity, in the order of their indexes. It has index, serial, class,
    fields, and lengths, which has the length of each variable array. A float is the shortest
    decimal of its 32 bits.
    """
    from gem_stream.events.selection import Selection
    from gem_stream.output.json_lines import state_lines
    from gem_stream.stream import stream

    destination = Destination(file, format, EVENT_FORMATS, force, [source])
    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress):
        reading = opened.read(Selection(classes or "*", fields or "*"), until=at, until_tick=tick)
        keyframe = reading.state()
    if destination.format == "json":
        destination.write([] if keyframe is None else [state_lines(keyframe)])
    else:
        from gem_stream.stream.tables import state_table

        destination.write_table([state_table(keyframe)])
    finish(reading.warnings, complete=reading.match.complete)
