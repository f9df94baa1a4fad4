"""The bytes of standard input or a named pipe."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from queue import Empty, Queue
from typing import IO

from gem_stream.errors import UsageError
from gem_stream.sources.files import LIVE_PIECE_BYTES, unreadable
from gem_stream.sources.idle_timeout import IdleTimer

_READ_BYTES = 1 << 16
_READS_A_PIECE = 2 * LIVE_PIECE_BYTES // _READ_BYTES
_CHECK_S = 0.2  # how often a wait checks the idle timeout
_REFILL_S = 0.002  # a writer that is far ahead refills the pipe sooner than this

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class Pipe:
    """A thread does the reading, because no portable read of a pipe has a timeout."""

    is_rereadable = False
    share: float | None = None

    def __init__(self, name: str, opener: Opener, timer: IdleTimer | None) -> None:
        self.name, self._open, self._timer = name, opener, timer
        self._reads: Queue[bytes | OSError] = Queue(_READS_A_PIECE)  # b"" is the end

    @classmethod
    def named(cls, path: Path, timer: IdleTimer | None) -> "Pipe":
        return cls(str(path), lambda: path.open("rb", buffering=0), timer)

    @classmethod
    def standard_input(cls, timer: IdleTimer | None) -> "Pipe":
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("`-` means standard input, but nothing is piped into it")
        # A thread that still waits in a buffered read would abort the interpreter's exit.
        unbuffered = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        return cls("standard input", lambda: nullcontext(unbuffered), timer)

    def pieces(self) -> Iterator[bytes]:
        threading.Thread(target=self._read_into_queue, name="gem-stream pipe", daemon=True).start()
        while True:
            reads = [self._next_read()]
            while len(reads) < _READS_A_PIECE and not self._reads.empty():
                reads.append(self._reads.get())
            if piece := b"".join(each for each in reads if isinstance(each, bytes)):
                yield piece
            if isinstance(reads[-1], OSError):
                raise unreadable(reads[-1])
            if not reads[-1]:
                return

    def _next_read(self) -> bytes | OSError:
        timeout_s = _REFILL_S
        while True:
            try:
                read = self._reads.get(timeout=timeout_s)
            except Empty:
                timeout_s = _CHECK_S
                if self._timer:
                    self._timer.wait(0)
            else:
                if self._timer:
                    self._timer.reset()
                return read

    def _read_into_queue(self) -> None:
        try:
            with self._open() as file:
                while read := file.read(_READ_BYTES):
                    self._reads.put(read)
            self._reads.put(b"")
        except OSError as error:
            self._reads.put(error)
