"""`gem-stream record`"""

from pathlib import Path
from typing import Annotated

import typer

from gem_stream.atomic import expand_home
from gem_stream.cli.console import say
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ClassOption, ForceOption, SourceArgument
from gem_stream.cli.progress import progress_bar


def record(
    source: SourceArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="LOG", help="The log to write (.gemlog).")
    ],
    classes: ClassOption = None,
    force: ForceOption = False,
    messages: Annotated[
        list[str] | None,
        typer.Option(
            "--message",
            metavar="NAME",
            help="Also keep these of voice, sounds and particles, such as ParticleManager or '*'.",
        ),
    ] = None,
) -> None:
    """Store a match's events in a log, which every command reads much faster than a replay.

    The log keeps everything but voice, sounds and particles. --class narrows only the entities, and
    a table that needs another class is then left out, with a warning.

    An existing file is refused without --force, as a log may be the only copy of a live match. If
    the source is cut short or damaged, the log keeps all that was read, and the exit code is 4.
    After an interruption it reads up to its last whole record, which spans under two minutes.

    The source may itself be a log. That packs the log of a tail or of an earlier release anew, so
    that it reads faster.
    """
    from gem_stream.stream import stream
    from gem_stream.stream.recording import write_log

    opened, output = stream.open(source), expand_home(output)
    with progress_bar("Recording", opened.origin.progress):
        match = write_log(opened, output, classes or "*", force, messages or ())
    if output.is_file():
        say(f"Wrote {output}: {output.stat().st_size / 1e6:.1f} MB.")
    finish(match.warnings, complete=match.complete)
