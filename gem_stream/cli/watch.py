"""`gem-stream watch`"""

import math
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from gem_stream.cli.console import say, warn
from gem_stream.cli.options import SourceArgument
from gem_stream.cli.serve import HostOption, PortOption, check_speed, require_server

if TYPE_CHECKING:
    from gem_stream.web.viewer.reader import Progress


def watch(
    source: SourceArgument,
    port: PortOption = 8000,
    host: HostOption = "127.0.0.1",
    speed: Annotated[
        float,
        typer.Option(
            metavar="X",
            help="Play a stored match as if it were live, at X times real time.",
            show_default=False,
        ),
    ] = math.inf,
    reducers: Annotated[
        list[str] | None,
        typer.Option("--reducer", "-r", metavar="R", help="Also show this reducer's scene."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the URL.")] = False,
) -> None:
    """Show a match in the browser, live or stored, with overlays for OBS.

    The first line of output is the URL. It serves until Ctrl-C. With gsi: it goes on to each next
    match that the game's client shows.
    """
    check_speed(speed)
    require_server("watch")
    from gem_stream.web.viewer.server import Viewer

    viewer = Viewer(source, host, port, speed, reducers or ())
    print(viewer.url, flush=True)
    say(f"The overlays are at {viewer.url}overlay/. Ctrl-C ends it.")
    with suppress(KeyboardInterrupt):
        viewer.run(lambda: None if no_browser else _open_browser(viewer.url), _say_end, say)


def _open_browser(url: str) -> None:
    """On a thread, as some browsers do not return until they are closed."""
    import webbrowser

    url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _say_end(progress: "Progress") -> None:
    for warning in progress.recording.warnings if progress.recording else ():
        warn(warning)
    say("The source is read to its end. The match stays on show until Ctrl-C.")
