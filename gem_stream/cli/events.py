"""`gem-stream events`"""

from typing import Annotated

import typer

from gem_stream.cli.destination import EVENT_FORMATS, Destination, FileOption, format_option
from gem_stream.cli.exits import finish
from gem_stream.cli.options import (
    ClassOption,
    FieldOption,
    ForceOption,
    SourceArgument,
    UntilOption,
    time_option,
)
from gem_stream.cli.progress import progress_bar

CombatOption = Annotated[
    list[str] | None,
    typer.Option("--combat", metavar="TYPE", help="Only these combat entries, such as DEATH."),
]
MessageOption = Annotated[
    list[str] | None,
    typer.Option(
        "--message", metavar="NAME", help="These messages, such as ChatMessage, 'Chat*' or 612."
    ),
]
ModifierOption = Annotated[
    list[str] | None,
    typer.Option("--modifier", metavar="GLOB", help="These modifiers, such as 'modifier_smoke*'."),
]
KindOption = Annotated[
    list[str] | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        help="Only these of created, updated, left, deleted, combat and gap; or, given only when "
        "asked for, message, modifier, horn, roster and keyframe.",
    ),
]


def events(
    source: SourceArgument,
    classes: ClassOption = None,
    fields: FieldOption = None,
    combat: CombatOption = None,
    kinds: KindOption = None,
    start: Annotated[float | None, time_option("--from", "Begin at this game time")] = None,
    until: UntilOption = None,
    messages: MessageOption = None,
    modifiers: ModifierOption = None,
    format: Annotated[str | None, format_option(EVENT_FORMATS)] = None,
    file: FileOption = None,
    force: ForceOption = False,
) -> None:
    """Print the events as JSON Lines, or write them as one table.

    Each filter can be repeated. With --class or --field there are no combat entries, unless
    --combat or --kind asks for them. Messages and modifiers come only if they are asked for.
    """
    from gem_stream.output.json_lines import event_lines
    from gem_stream.stream import stream
    from gem_stream.stream.query import choose

    destination = Destination(file, format, EVENT_FORMATS, force, [source])
    selection, chosen = choose(classes, fields, combat, kinds, messages, modifiers)
    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress, is_hidden=destination.is_terminal):
        reading = opened.read(selection, start, until)
        if destination.format == "json":
            destination.write(event_lines(batch, chosen) for batch in reading.batches())
        else:
            from gem_stream.stream.tables import table_pieces

            destination.write_table(table_pieces(reading, chosen))
    finish(reading.warnings, complete=not reading.match.losses)
