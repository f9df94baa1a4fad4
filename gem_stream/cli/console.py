"""Results go to standard output; notes, warnings and errors to standard error."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gem_stream.errors import ResultWarning
from gem_stream.output.safe import ascii_json, printable

COMPILING = "Compiling for this machine: up to half a minute, which later runs will not need."


def prepare_streams() -> None:
    """A letter that the console lacks becomes `?`, and not an error."""
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller, or under pythonw
            setattr(sys, name, Path(os.devnull).open("w", errors="replace"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def write_bytes(data: bytes) -> None:
    """Flushed, so that a reader of a live source's events gets them as they come."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def write_json(value: Any) -> None:
    import msgspec

    write_bytes(ascii_json(msgspec.json.encode(value)) + b"\n")


def say(message: str) -> None:
    """One line on standard error. It may quote a replay, so it is made safe for a terminal."""
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


class _CompileNotice(logging.Handler):
    has_spoken = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            say(COMPILING)


@contextmanager
def messages_on_stderr() -> Iterator[None]:
    """Explain the first compilation, and show each Python warning as one plain line."""

    def show(message: Warning | str, *where: Any, **more: Any) -> None:
        warn(str(message))

    log, notice = logging.getLogger("gem_stream.compile"), _CompileNotice()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(notice)
    try:
        with warnings.catch_warnings(action="always", category=ResultWarning):
            warnings.showwarning = show
            yield
    finally:
        log.removeHandler(notice)
        log.setLevel(level)
