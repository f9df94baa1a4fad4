"""Worker processes on this machine.

loky would spare a few lines, but version 3.7 does not stop its workers reliably: it hangs where
neither psutil nor pgrep is installed, and its manager thread fails if a task was just cancelled.
"""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

_COMPILE_LOG = logging.getLogger("gem_stream.compile")
_MAIN_LOCK = threading.Lock()


class LocalWorkers(Executor):
    """A process pool that starts anew when a worker dies, and never outlives this process."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._context = multiprocessing.get_context("spawn")  # a fork would copy held locks
        # Nothing is sent on this pipe. Workers exit when it closes, as it does at a kill too.
        self._exit_reader, self._exit_writer = self._context.Pipe(duplex=False)
        notice_reader, self._notice_writer = self._context.Pipe(duplex=False)
        threading.Thread(target=_log_notices, args=(notice_reader,), daemon=True).start()
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        pipes = self._exit_reader, self._notice_writer
        return ProcessPoolExecutor(self._count, self._context, _start_worker, pipes)

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        with _main_hidden():  # the pool starts its processes as tasks come
            try:
                return self._pool.submit(function, *args, **kwargs)
            except BrokenExecutor:
                self._pool.shutdown()
                self._pool = self._new_pool()
                return self._pool.submit(function, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop the workers at once. They write no file, so they have nothing to finish."""
        self._exit_writer.close()
        self._pool.shutdown(wait, cancel_futures=True)
        self._exit_reader.close()
        self._notice_writer.close()


@contextmanager
def _main_hidden() -> Iterator[None]:
    """A spawned process runs its parent's script again if it can find it, so hide the script.

    Workers need nothing from it, as reducers that it defines are sent whole.
    """
    with _MAIN_LOCK:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _log_notices(reader: Connection) -> None:
    """Repeat the workers' notices of compilation here, so that a front end can show them."""
    with reader, suppress(EOFError, OSError):
        while True:
            _COMPILE_LOG.info(reader.recv_bytes().decode())


def _start_worker(exit_reader: Connection, notice_writer: Connection) -> None:
    """Leave Ctrl-C and notices to the parent, and exit when the parent's end of the pipe closes."""

    def send_notice(record: logging.LogRecord) -> bool:
        notice_writer.send_bytes(record.getMessage().encode())
        return False

    def wait_and_exit() -> None:
        with suppress(EOFError, OSError):
            exit_reader.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _COMPILE_LOG.setLevel(logging.INFO)
    _COMPILE_LOG.addFilter(send_notice)
    threading.Thread(target=wait_and_exit, daemon=True).start()
