"""`gem-stream gsi-setup`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from gem_stream.atomic import expand_home
from gem_stream.cli.console import say, warn, write_lines
from gem_stream.cli.options import ForceOption
from gem_stream.gsi import settings


def gsi_setup(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="Steam's library, the game's folder, or any other to write into.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=1, max=65535, help="Where the game is to post.")
    ] = settings.DEFAULT_PORT,
    force: ForceOption = False,
) -> None:
    """Make Dota 2 post the match that you spectate, for `watch gsi:` and `tail gsi:`.

    It writes gamestate_integration_gem-stream.cfg into the game, which it looks for in Steam's
    libraries, and prints the file's path and what is left to do. It replaces only a file that it
    wrote itself, unless you give --force. With --port N, the source is gsi:N.

    Each run makes a new token, which the game sends with its posts. It is stored in your settings
    folder, and never printed. To use a settings file of your own, put its token in
    GEM_STREAM_GSI_TOKEN.

    Only one command can listen on a port. To have both a log and overlays, run `tail gsi: --record
    LOG`, and `watch LOG`.
    """
    path = settings.set_up(folder and expand_home(folder), port, force)
    write_lines([str(path)])
    steps = [
        f"In Steam, add {settings.LAUNCH_OPTION} to Dota 2's launch options, under Properties.",
        "Restart Dota 2, and spectate a match.",
        f"Run: gem-stream watch gsi:{'' if port == settings.DEFAULT_PORT else port}",
    ]
    if path.parent.name != settings.FOLDER_NAME:
        steps.insert(0, f"Move the file into game/dota/cfg/{settings.FOLDER_NAME} of Dota 2.")
    say("What is left to do:")
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")
    if os.environ.get(settings.TOKEN_VARIABLE, "").strip():
        warn(f"{settings.TOKEN_VARIABLE} is set, and is used in place of the new token: unset it")
