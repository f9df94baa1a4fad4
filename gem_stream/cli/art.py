"""`gem-stream art`"""

from contextlib import closing

import typer

from gem_stream.cli.console import say, write_lines
from gem_stream.cli.exits import ExitCode
from gem_stream.cli.options import ForceOption
from gem_stream.cli.progress import progress_bar
from gem_stream.errors import SourceError
from gem_stream.output.safe import printable


def art(force: ForceOption = False) -> None:
    """Download the icons of heroes and items, for the viewer, the overlays and the report.

    The pictures are Valve's, so none is shipped. They come from Valve's server, or from
    GEM_STREAM_ART_URL. They go into your cache, or into the folder GEM_STREAM_ART, which is
    printed. Whatever has no picture keeps its words.

    The folder holds heroes/icons/NAME.png, heroes/NAME.png and items/NAME.png, where NAME is the
    game's own without npc_dota_hero_ or item_. A file that is there is kept, unless you give
    --force. So you can add your own, and a download that broke off (exit code 4) goes on.

    A map.png of yours in the folder goes under the map. It must span 9,472 units each way from the
    map's centre.
    """
    from gem_stream.art import art_folder, known_places
    from gem_stream.sources.art_download import URL_VARIABLE, ArtServer
    from gem_stream.targets import target_folder

    folder, places = target_folder(art_folder()), known_places()
    wanted = [place for place in places if force or not (folder / place).exists()]
    saved: list[bool] = []
    with closing(ArtServer(on_wait=say)) as server:
        try:
            with progress_bar("Downloading icons", lambda: len(saved) / (len(wanted) or 1)):
                for place in wanted:
                    saved.append(server.save(place, folder))
        except SourceError as error:
            if not any(saved):
                raise
            say(f"error: {error}")
            say(f"The {sum(saved)} icons that came are kept. Run it again for the rest.")
            raise typer.Exit(ExitCode.PARTIAL) from None
    if saved.count(False) == len(places):
        raise SourceError(f"the server has none of the icons: check {URL_VARIABLE}, and any proxy")
    say(
        f"Icons: {sum(saved)} downloaded, {len(places) - len(wanted)} already there, "
        f"and {saved.count(False)} that the server lacks."
    )
    write_lines([printable(str(folder))])
