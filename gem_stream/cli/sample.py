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
            metavar="N", help="Write a season of 1 to 1,000 matches, with the seeds from --seed on."
        ),
    ] = None,
    minutes: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Minutes of play after the horn, from 1 to 600. The default is 11, or 15 in a "
            "season. Lanes need 10, and positions 1 to 5 need 12.",
        ),
    ] = None,
    seed: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="Chooses the match, whose id is 9,000,000,000 plus the seed. The same options "
            "give the same bytes, but perhaps not in another release.",
        ),
    ] = 0,
    template: Annotated[
        Path | None,
        typer.Option(
            metavar="REPLAY",
            help="Borrow the schema and the world of this real replay's first 30 seconds, for a "
            "real match's weight of about 6 MB a minute. One that starts in the draft has no units "
            "to borrow from, and gives a lighter match.",
        ),
    ] = None,
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.json",
            help="Also write what a reader should find, from the match's script: the keys match, "
            "tables, lane_pos, deaths, teleports and illusions. A season's is a list of those. "
            "Python's help(gem_stream.simulator.write_sample) describes them.",
        ),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write a simulated match to test or benchmark with, or a season to scout.

    The match is made up, and its file and every result say so. Eleven minutes have a draft, lanes,
    kills, a team fight, items, wards, runes, Roshan and a winner. Without a template they take
    about 2 MB, which is too light to benchmark with. The output replaces only a simulated replay,
    and a run that fails or is interrupted changes no file.

    In a season, Tin Herons, Night Ferry and Café Comets play one another in turn. Each keeps its
    players, their heroes, its first bans and its places for wards, which `report --team` finds.
    The matches are written on all cores, as simulated-MATCH_ID.dem, and an interrupted run keeps
    those that are whole.
    """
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
