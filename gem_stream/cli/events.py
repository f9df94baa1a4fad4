"""`gem-stream events`"""

import sys
from typing import Annotated

import typer

from gem_stream.cli.console import has_reader_left, write_bytes
from gem_stream.cli.exits import finish
from gem_stream.cli.options import (
    ClassOption,
    FieldOption,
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
) -> None:
    """Print the events as JSON Lines.

    Each filter can be repeated. With --class or --field there are no combat entries, unless
    --combat or --kind asks for them. Messages and modifiers come only if they are asked for.
    """
    from gem_stream.output.json_lines import event_lines
    from gem_stream.stream import stream
    from gem_stream.stream.query import choose

    selection, chosen = choose(classes, fields, combat, kinds, messages, modifiers)
    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress, is_hidden=sys.stdout.isatty()):
        reading = opened.read(selection, start, until)
        for batch in reading.batches():
            write_bytes(event_lines(batch, chosen))
            if has_reader_left():
                break
    finish(reading.warnings, complete=not reading.match.losses)
