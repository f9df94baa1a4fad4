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

    They are saved as ID.dem.bz2 and ID.opendota.json. A file that is already there is kept if it
    is whole. If you have an API key for OpenDota, put it in GEM_STREAM_OPENDOTA_KEY.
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
