"""Worker processes on this machine."""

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
    """A process pool that starts anew when a worker dies, and never outlives its owner."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._context = multiprocessing.get_context("spawn")  # a fork would copy held locks
        self._leash, self._handle = self._context.Pipe(duplex=False)
        ear, self._mouth = self._context.Pipe(duplex=False)
        threading.Thread(target=_hear_of_compilations, args=(ear,), daemon=True).start()
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        pipes = self._leash, self._mouth
        return ProcessPoolExecutor(self._count, self._context, _follow_owner, pipes)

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
        self._handle.close()
        self._pool.shutdown(wait, cancel_futures=True)
        self._leash.close()
        self._mouth.close()


@contextmanager
def _main_hidden() -> Iterator[None]:
    """A spawned process runs its owner's script again, batch and all, if it can find the script.

    Workers need nothing from it, as reducers that it defines are sent whole.
    """
    with _MAIN_LOCK:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _hear_of_compilations(ear: Connection) -> None:
    """Repeat the workers' notices here, where a front end can explain the wait."""
    with ear, suppress(EOFError, OSError):
        while True:
            _COMPILE_LOG.info(ear.recv_bytes().decode())


def _follow_owner(leash: Connection, mouth: Connection) -> None:
    """Leave Ctrl-C and notices to the owner, and exit when it lets go of the leash or dies."""

    def tell(record: logging.LogRecord) -> bool:
        mouth.send_bytes(record.getMessage().encode())
        return False

    def wait_and_exit() -> None:
        with suppress(EOFError, OSError):
            leash.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _COMPILE_LOG.setLevel(logging.INFO)
    _COMPILE_LOG.addFilter(tell)
    threading.Thread(target=wait_and_exit, daemon=True).start()
