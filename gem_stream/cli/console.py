"""Results go to standard output; notes, warnings and errors to standard error."""

import errno
import io
import logging
import os
import select
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from gem_stream.errors import ResultWarning
from gem_stream.output.safe import ascii_json, printable

COMPILING = "Compiling for this machine: up to half a minute, which later runs will not need."


class _Output(io.FileIO):
    """Discards what is written once its reader has left, so a command still gets to its verdict."""

    has_lost_reader = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            is_windows_pipe = error.errno == errno.EINVAL and not self.seekable()
            if not isinstance(error, ConnectionError) and not is_windows_pipe:
                raise
            self.has_lost_reader = True
            return len(data)


def prepare_streams() -> None:
    """Neither a reader that leaves is an error, nor a letter that the console lacks."""
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller, or under pythonw
            setattr(sys, name, Path(os.devnull).open("w", errors="replace"))  # noqa: SIM115
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            buffer = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
            by_line = stream.line_buffering or stream.write_through
            setattr(sys, name, io.TextIOWrapper(buffer, stream.encoding, "replace", None, by_line))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def has_reader_left() -> bool:
    """Whether the reader of standard output, such as `head`, has closed it."""
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return isinstance(raw, _Output) and raw.has_lost_reader


def discard(stream: TextIO) -> None:
    """Send all that is written to it from now on, and all that it still holds, nowhere."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def discard_stalled_streams(wait_s: float) -> None:
    """Give up each stream whose reader takes nothing for `wait_s`. Not for Windows."""
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):  # it has no descriptor
            if not select.select([], [stream], [], wait_s)[1]:
                discard(stream)


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def json_line(value: Any) -> bytes:
    import msgspec

    return ascii_json(msgspec.json.encode(value)) + b"\n"


def write_json(value: Any) -> None:
    """Flushed, so that a reader of a live source's lines gets them as they come."""
    sys.stdout.buffer.write(json_line(value))
    sys.stdout.buffer.flush()


def say(message: str) -> None:
    """One line on standard error. It may quote a replay, so it is made safe for a terminal."""
    print(printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


class _CompileNotice(logging.Handler):
    has_spoken = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            warn(record.getMessage())
        elif not self.has_spoken:
            say(COMPILING)
        self.has_spoken = True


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
