"""`gem-stream demo`"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from gem_stream.cli.analyze import analyze
from gem_stream.cli.console import say
from gem_stream.cli.serve import require_server
from gem_stream.cli.watch import watch
from gem_stream.engine.registry import DEMO_REDUCERS


def demo(
    in_browser: Annotated[
        bool, typer.Option("--watch", help="Show it in the browser. It needs the extra `server`.")
    ] = False,
) -> None:
    """Simulate a short match and analyze it. No replay is needed.

    It shows the scoreboard and the story of a made-up match of 11 minutes, and keeps no file.
    `gem-stream sample -o FILE.dem` writes the same match, to try the other commands on.
    """
    from gem_stream.simulator.simulate import write_sample

    if in_browser:
        require_server("--watch")
    say("Simulating an 11-minute match: its players and all its figures are made up.")
    with TemporaryDirectory(prefix="gem-stream-") as folder:
        path = Path(folder, "simulated.dem")
        write_sample(path, minutes=11)
        if in_browser:
            return watch(str(path), port=0)
        analyze(str(path), list(DEMO_REDUCERS))
    say("To see it in the browser: gem-stream demo --watch")
    say("That match was simulated. For all of a real one: gem-stream analyze REPLAY -r all")
