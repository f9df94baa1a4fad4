"""`gem-stream state`"""

from typing import Annotated

import typer

from gem_stream.cli.console import write_bytes
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ClassOption, FieldOption, SourceArgument, time_option
from gem_stream.cli.progress import progress_bar


def state(
    source: SourceArgument,
    at: Annotated[float | None, time_option("--at", "The moment, in game time")] = None,
    tick: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The moment, as a tick.")
    ] = None,
    classes: ClassOption = None,
    fields: FieldOption = None,
) -> None:
    """Print every entity at one moment as JSON Lines.

    The moment is the end of the source, unless --at or --tick names another.
    """
    from gem_stream.events.selection import Selection
    from gem_stream.output.json_lines import state_lines
    from gem_stream.stream import stream

    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress):
        reading = opened.read(Selection(classes or "*", fields or "*"), until=at, until_tick=tick)
        keyframe = reading.state()
    if keyframe is not None:
        write_bytes(state_lines(keyframe))
    finish(reading.warnings, complete=reading.match.complete)
