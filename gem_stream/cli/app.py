"""The `gem-stream` program.

To add a command, list it below and write `gem_stream/cli/<name>.py` with a function `<name>`. Its
docstring is the help. It imports the library inside the function, so that `--help` stays quick,
and reports trouble by raising one of `gem_stream.errors`.
"""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from gem_stream.cli.console import discard, messages_on_stderr, prepare_streams
from gem_stream.cli.exits import ExitCode, Terminated, explain, interrupt_on_signals

PROGRAM = "gem-stream"
_OBJECTS_BETWEEN_COLLECTIONS = 250_000  # more than the imports of a command make
COMMANDS = (  # in the order of the help
    "demo",
    "fetch",
    "analyze",
    "tables",
    "verify",
    "events",
    "state",
    "record",
    "fields",
    "info",
    "tail",
    "watch",
    "gsi-setup",
    "serve",
    "report",
    "art",
    "opendota",
    "batch",
    "sql",
    "sample",
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(PROGRAM, version(PROGRAM))
        raise typer.Exit


def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Read Dota 2 replays and live matches: tables, charts and every raw event.

    Try `gem-stream demo`, or `gem-stream analyze match.dem`. `gem-stream COMMAND --help` explains a
    command. Results go to standard output, and warnings and errors to standard error.
    """


def build_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        callback=_program,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in commands:
        module = name.replace("-", "_")
        command = getattr(import_module(f"gem_stream.cli.{module}"), module)
        summary = (command.__doc__ or "").partition("\n")[0]  # Typer would cut it to fit one line
        app.command(name, short_help=summary)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    if arguments is None:
        _prepare_process()
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    prepare_streams()
    try:
        with messages_on_stderr():
            return _run(arguments)
    except (Exception, KeyboardInterrupt) as error:
        return explain(error)


def _prepare_process() -> None:
    """Settings for a process that is ours alone, and so not for a program that calls `main`."""
    interrupt_on_signals()
    # NumPy would start a spinning thread for each core, for matrix work that we never do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The garbage collector would spend a quarter of a short run on the objects that imports make.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _run(arguments: list[str]) -> int:
    """Typer's own runner is not used: it has other exit codes, and expands `*` on Windows."""
    if arguments[0] == "sql":  # a query that starts with a comment is no option
        arguments = [f" {a}" if a.startswith("--") and "\n" in a else a for a in arguments]
    app = build_app(arguments[:1] if arguments[0] in COMMANDS else COMMANDS)
    program = typer.main.get_command(app)
    try:
        with program.make_context(PROGRAM, arguments) as context:
            program.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except Terminated:
        discard(sys.stdout)  # a reader that has stalled would keep the process alive
        raise
    finally:
        sys.stdout.flush()  # a full disk shows here, not at the interpreter's exit
    return ExitCode.DONE
