"""`gem-stream opendota`"""

from pathlib import Path
from typing import Annotated

import typer

from gem_stream.cli.console import json_line, say
from gem_stream.cli.exits import finish
from gem_stream.cli.options import ForceOption, SourceArgument
from gem_stream.cli.progress import progress_bar
from gem_stream.targets import FileKind, Target


def opendota(
    source: SourceArgument,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.json", help="Write it to this file."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Print a match as the JSON that OpenDota's API gives for it.

    It has the shapes, seconds and slots of /api/matches/{id}, and needs no network. A source that
    is cut short gives the match so far, and exit code 4. -o replaces a JSON file, but without
    --force not a document that came from OpenDota. `gem-stream tables opendota` tells more.
    """
    target = Target(output or "-", FileKind.JSON, force, [source])
    from gem_stream.engine.analyze import run_over
    from gem_stream.reducers import OpenDota
    from gem_stream.stream import stream

    opened = stream.open(source)
    with progress_bar("Reading", opened.origin.progress):
        analysis = run_over(opened, [OpenDota()])
    (result,) = analysis.results
    with target.open() as file:
        file.write(json_line(result.to_dict()))
    if not target.is_stream:
        say(f"Wrote {target.path}.")
    finish([*analysis.match.warnings, *result.warnings], complete=analysis.match.complete)
