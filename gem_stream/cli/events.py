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
        "--kind", metavar="KIND", help="Only events of these kinds, which are listed above."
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

    With no filter it prints every entity event and combat entry. Each filter can be repeated, and
    what is filtered out is not decoded. --class and --field leave out the combat log, and --combat
    the entities, unless another filter asks for them. --field alone selects the classes that have
    the field. A GLOB that fits nothing is an error. `gem-stream fields` lists the names.

    --from does not create earlier entities again: `gem-stream state` gives those. A time before the
    horn reads the source twice, so a pipe refuses it. CSV and Parquet are written many rows at a
    time, so follow a live match as JSON.

    \b
    Every line has kind, tick, raw_s and time_s. The kinds are:
      created, updated   a new entity with all its fields; the written fields
      left, deleted      an entity that is out of the recorder's view; or gone
      combat             an entry of the combat log, such as DAMAGE or DEATH
      gap                lost events. A filter hides it unless --kind names it
      message, modifier  only with --message, --modifier or --kind
      horn, roster       only with --kind: the horn; a player or hero changes
      keyframe           only with --kind: all entities are created anew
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
