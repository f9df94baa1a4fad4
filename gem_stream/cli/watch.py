"""`gem-stream watch`"""

import math
import threading
from contextlib import suppress
from typing import Annotated

import typer

from gem_stream.cli.console import say
from gem_stream.cli.options import SourceArgument
from gem_stream.cli.serve import HostOption, PortOption, check_speed, require_server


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
        typer.Option(
            "--reducer", "-r", metavar="R", help="Also show this reducer's moments and scene."
        ),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the URL.")] = False,
) -> None:
    """Show a match in the browser, live or stored, with overlays for OBS.

    The first line of output is the URL. It serves until Ctrl-C, and needs the extra `server`. The
    page's Help has its keys. /overlay/ previews the overlays, and gives each one's address and a
    size that suits a picture of 1920 by 1080. Programs can read /api/state, or /api/events for
    server-sent events.

    A live source is waited for without end, so you can start before the relay does. A file must
    exist, but may still be empty, and is followed as it grows until it has its end. With gsi: a
    match stays on show until the game's client shows the next. What the source lacks is said once,
    as a warning.

    Add ?delay=2:00 to an address to hold it back. Those are seconds of the recording, so the delay
    stays right through a pause. A broadcast's own delay comes on top. ?at=6:00 gives a still. An
    overlay is hidden while the server is away or still reads the past. While its source is silent
    it stands still, and it then jumps to the present.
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
    """Opens it on a thread, as some browsers do not return until they are closed."""
    import webbrowser

    url = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _say_end() -> None:
    say("The source is read to its end. The match stays on show until Ctrl-C.")
