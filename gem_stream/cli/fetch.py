"""`gem-stream fetch`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from gem_stream.cli.console import say, write_lines
from gem_stream.cli.exits import ExitCode
from gem_stream.cli.options import ForceOption
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import SourceError
from gem_stream.output.safe import printable


def fetch(
    matches: Annotated[
        list[str],
        typer.Argument(
            metavar="MATCH_ID...", help="A match's id, or its URL on OpenDota, Dotabuff or Stratz."
        ),
    ],
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Save the files here.")
    ] = Path(),
    force: ForceOption = False,
) -> None:
    """Download a match's replay, and OpenDota's document of it.

    They are saved as ID.dem.bz2 and ID.opendota.json, and their paths are printed. Newer replays
    hold zstd under that name. Valve keeps a replay for about two weeks.

    If OpenDota has not parsed a match, it is asked to. The wait is up to a minute for the parse,
    and up to five for the replay's address.

    Each file is checked. One that is already there is kept if it is whole, unless you give --force.
    If Valve's own copy is damaged, it is saved as ID.damaged.dem.bz2, and the match fails.

    A match that fails gets a line, and the others go on. The exit code is 4 if some failed, 3 if
    all did, and 2 if none was a match's id.

    If you have an API key for OpenDota, put it in GEM_STREAM_OPENDOTA_KEY. It is sent to OpenDota
    alone, and never printed. OpenDota may charge for calls with a key, and allows 3,000 a day
    without one. A parsed match takes one call, and a request to parse counts as ten.
    GEM_STREAM_OPENDOTA_URL changes the API's address.
    """
    from gem_stream.sources.match_ids import match_id_in
    from gem_stream.stream.download import Downloader
    from gem_stream.targets import target_folder

    folder = target_folder(folder)
    mistyped = [text for text in matches if match_id_in(text) is None]
    for text in mistyped:
        say(f"error: {text!r} is no match id: give a number such as 7518690009, or the match's URL")
    match_ids, failures = dict.fromkeys(filter(None, map(match_id_in, matches))), 0
    if not match_ids:
        raise typer.Exit(ExitCode.USAGE)
    with closing(Downloader(folder, force, on_note=say)) as downloader:
        for match_id in match_ids:
            paths: list[Path] = []
            try:
                with progress_bar(f"Fetching {match_id}", lambda: downloader.share):
                    downloader.fetch(match_id, paths.append)
            except SourceError as error:
                say(f"error: {match_id}: {error}")
                failures += 1
            write_lines(printable(str(path)) for path in paths)
    if failures or mistyped:
        raise typer.Exit(ExitCode.UNREADABLE if failures == len(match_ids) else ExitCode.PARTIAL)
