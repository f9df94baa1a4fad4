"""`gem-stream serve`"""

from contextlib import closing, suppress
from typing import Annotated

import typer

from gem_stream.cli.console import say, warn
from gem_stream.cli.exits import finish
from gem_stream.errors import UsageError
from gem_stream.extras import require

PortOption = Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")]
HostOption = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS",
        help="0.0.0.0 lets other machines in, with no password or delay.",
    ),
]


def serve(
    replay: Annotated[str, typer.Argument(metavar="REPLAY", help="Plain or compressed.")],
    port: PortOption = 8080,
    speed: Annotated[
        float, typer.Option(metavar="X", help="Times real time; inf offers it all at once.")
    ] = 1.0,
    host: HostOption = "127.0.0.1",
    gsi: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Post it there instead, as a spectator's client would: gsi:, or http://127.0.0.1:3000/.",
        ),
    ] = None,
) -> None:
    """Play a replay as a live broadcast, to rehearse without a match.

    The first line of output is the URL to tail or watch. It sends a fragment for each 3 s of play,
    and keeps them all on offer until Ctrl-C. It needs the extra `server`.

    With --gsi it needs no extra, takes an event log too, and ends with the match. It sends a post
    for each second, with the token that the listener uses. It waits for a listener at the match's
    start and end, and plays on in between; with --speed inf, no post is lost.
    """
    check_speed(speed)
    if gsi is not None:
        return _post(replay, gsi, speed)
    require_server("serve")
    from gem_stream.web.broadcast.playback import Playback

    playback = Playback(replay, host, port, speed, _say_end)
    print(playback.url, flush=True)
    say(f"Playing at {speed:g}x. Follow it with: gem-stream tail {playback.url}")
    with suppress(KeyboardInterrupt):
        playback.run()


def _post(source: str, url: str, speed: float) -> None:
    from gem_stream.events.demand import Demand
    from gem_stream.gsi.bodies import SELECTION
    from gem_stream.gsi.rehearsal import Rehearsal
    from gem_stream.stream import stream

    waiting = "waiting: nothing listens there. Start `gem-stream watch gsi:` or `tail gsi:`"
    rehearsal = Rehearsal(url, speed, lambda: say(waiting))
    with closing(stream.open(source).records(Demand([SELECTION]))) as records:
        say(f"Posting the match at {speed:g}x. Ctrl-C ends it.")
        is_whole = rehearsal.run(records)
    finish([] if is_whole else ["the source stops before the match's end"], complete=is_whole)


def check_speed(speed: float) -> None:
    if not speed > 0:
        raise UsageError(f"the speed must be above 0, not {speed:g}")


def require_server(command: str) -> None:
    for library in "starlette", "uvicorn":
        require(library, "server", command)


def _say_end(problem: str | None) -> None:
    if problem:
        warn(f"{problem}, so the broadcast ends without its Stop")
    say("The last fragment is out. They all stay on offer until Ctrl-C.")
