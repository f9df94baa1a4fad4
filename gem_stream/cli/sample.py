"""`gem-stream sample`"""

from pathlib import Path
from typing import Annotated

import typer

from gem_stream.atomic import expand_home
from gem_stream.cli.console import say
from gem_stream.cli.options import ForceOption
from gem_stream.cli.progress import progress_bar


def sample(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.dem", help="The replay to write.")
    ],
    minutes: Annotated[int, typer.Option(metavar="N", help="Of play after the horn.")] = 11,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same bytes.")] = 0,
    template: Annotated[
        Path | None,
        typer.Option(
            metavar="REPLAY",
            help="Take the schema and the world of this real replay, for a real match's weight.",
        ),
    ] = None,
    truth: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="Also write what happened, from the script itself."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write a simulated match, to test or benchmark with."""
    from gem_stream.simulator.simulate import write_sample

    shares = [0.0]
    with progress_bar("Simulating", lambda: shares[-1]):
        write_sample(output, minutes, seed, template, truth, progress=shares.append, force=force)
    if (path := expand_home(output)).is_file():
        size_mb = path.stat().st_size / 1e6
        say(f"Wrote {path}: a simulated {minutes}-minute match, {size_mb:.1f} MB.")
