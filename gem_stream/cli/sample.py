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
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE.dem", help="The replay to write, or a season's folder."
        ),
    ],
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Write a season, whose teams keep their players and habits."
        ),
    ] = None,
    minutes: Annotated[
        int | None,
        typer.Option(metavar="N", help="Of play after the horn. Default: 11, or 15 in a season."),
    ] = None,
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
    """Write a simulated match to test or benchmark with, or a season to scout."""
    from gem_stream.simulator import simulate

    if minutes is None:
        minutes = simulate.SAMPLE_MINUTES if matches is None else simulate.SEASON_MINUTES
    shares, path = [0.0], expand_home(output)
    rest = minutes, seed, template, truth, shares.append, force
    with progress_bar("Simulating", lambda: shares[-1]):
        if matches is None:
            simulate.write_sample(output, *rest)
            files, what = [path], f"a simulated {minutes}-minute match"
        else:
            files = simulate.write_season(output, matches, *rest)
            what = f"a simulated season of {matches} {minutes}-minute match{'es' * (matches > 1)}"
    if files[0].is_file():
        say(f"Wrote {path}: {what}, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB.")
