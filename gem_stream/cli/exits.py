"""How a command ends: its warnings or its error, and its exit code."""

import contextlib
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any

import typer

from gem_stream.cli.console import discard, say, warn
from gem_stream.errors import GemStreamError, ReducerError, SourceError, UsageError

TRACEBACK_VARIABLE = "GEM_STREAM_TRACEBACK"
_ENDING_SIGNALS = "SIGTERM", "SIGHUP", "SIGBREAK"  # each system has two of them
_REPEAT_S = 1.0
_interruption_was_swallowed = threading.Event()


class ExitCode(IntEnum):
    DONE = 0
    FAULT = 1  # in gem-stream or in a user's reducer; or the output could not be written
    USAGE = 2
    UNREADABLE = 3
    PARTIAL = 4
    INTERRUPTED = 130  # as shells report Ctrl-C


class Terminated(KeyboardInterrupt):
    """A signal other than Ctrl-C has asked the process to end."""


def interrupt_on_signals() -> None:
    """Make `kill` or a closed terminal unwind as Ctrl-C does, so no unfinished file stays."""
    last_s = -math.inf

    def interrupt(*_: object) -> None:
        nonlocal last_s
        if time.monotonic() - last_s < _REPEAT_S:
            return  # `timeout` signals twice, and the second would break off the clean-up
        last_s = time.monotonic()
        raise Terminated

    for each in signal.Signals:
        if each.name in _ENDING_SIGNALS and signal.getsignal(each) == signal.SIG_DFL:  # not nohup
            signal.signal(each, interrupt)
    sys.unraisablehook = _repeat_interruption


def _repeat_interruption(unraisable: Any) -> None:
    """Python swallows what is raised in a finalizer or in a callback from C, such as LLVM's."""
    if not issubclass(unraisable.exc_type, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
        return
    _interruption_was_swallowed.set()
    again = threading.Timer(_REPEAT_S, signal.raise_signal, [signal.SIGTERM])
    again.daemon = True
    again.start()


def finish(warnings: Iterable[str], *, complete: bool) -> None:
    """End a command that has written its result: show the warnings, and exit 4 if it is partial."""
    sys.stdout.flush()
    for warning in dict.fromkeys(warnings):
        warn(warning)
    if not complete:
        raise typer.Exit(ExitCode.PARTIAL)


def explain(error: BaseException) -> ExitCode:
    """Say what went wrong in a line or two, and choose the exit code."""
    if os.environ.get(TRACEBACK_VARIABLE):
        _show_traceback(error)
    if _interruption_was_swallowed.is_set():  # the error comes of the callback that it broke off
        error = KeyboardInterrupt()
    match error:
        case KeyboardInterrupt():
            say("interrupted")
            return ExitCode.INTERRUPTED
        case typer.TyperException():
            context = getattr(error, "ctx", None)
            say(f"error: {error.format_message()}")
            say(f"See `{context.command_path if context else 'gem-stream'} --help`.")
            return ExitCode.USAGE
        case GemStreamError():
            return _explain_ours(error)
        case OSError():
            _discard_stdout_if_broken()
            where = f"{error.filename2 or error.filename}: " if error.filename else ""
            say(f"error: {where}{error.strerror or error}")
        case _:
            _explain_fault(error)
    return ExitCode.FAULT


def _explain_ours(error: GemStreamError) -> ExitCode:
    if isinstance(error, ReducerError) and error.__cause__:
        _show_traceback(error.__cause__)
    say("error: " + " ".join(str(error).splitlines()))
    if isinstance(error, UsageError):
        return ExitCode.USAGE
    return ExitCode.UNREADABLE if isinstance(error, SourceError) else ExitCode.FAULT


def _explain_fault(error: BaseException) -> None:
    place = traceback.extract_tb(error.__traceback__)[-1]
    headline = str(error).partition("\n")[0]
    say(f"error: {type(error).__name__}: {headline} ({Path(place.filename).name}:{place.lineno})")
    say(f"This is a fault in gem-stream. Set {TRACEBACK_VARIABLE}=1 for the details to report.")


def _show_traceback(error: BaseException) -> None:
    for line in "".join(traceback.format_exception(error)).splitlines():
        say(line)


def _discard_stdout_if_broken() -> None:
    """If standard output is what failed, keep Python from trying it again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        with contextlib.suppress(OSError):
            discard(sys.stdout)
