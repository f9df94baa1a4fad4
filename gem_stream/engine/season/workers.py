"""The two executors that we start ourselves: local processes, and a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any, TypeVar

from gem_stream.errors import UsageError
from gem_stream.extras import require

T = TypeVar("T")

# Given the number of tasks, it starts an executor, and says how many of them run at once.
Workers = Callable[[int], AbstractContextManager[tuple[Executor, int]]]

_MOST_PROCESSES = 61 if sys.platform == "win32" else 1 << 16  # a pool's limit on Windows
_MAIN_LOCK = threading.Lock()
_CONNECT_S = 5
_FIRST_WORKER_S = 20


def choose_workers(jobs: int | None, scheduler: str | None, executor: Executor | None) -> Workers:
    if scheduler is not None and (jobs is not None or executor is not None):
        raise UsageError("a Dask scheduler has workers of its own: give it no jobs or executor")
    if scheduler is not None and not scheduler.strip():
        raise UsageError("the scheduler's address is empty")
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs is a number of workers, from 1, not {jobs}")
    count = jobs or _usable_cores()
    if scheduler is not None:
        distributed = require("distributed", "dask", "a batch on a cluster")
        return lambda tasks: _dask_workers(distributed, scheduler)
    if executor is not None:
        return lambda tasks: nullcontext((executor, count))
    return lambda tasks: _local_workers(min(count, tasks, _MOST_PROCESSES))


@contextmanager
def _local_workers(count: int) -> Iterator[tuple[Executor, int]]:
    with LocalWorkers(count) as executor:
        yield executor, count


def _usable_cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)  # a container may have few of the machine's
    return len(allowed(0)) if allowed else os.cpu_count() or 1


class LocalWorkers(Executor):
    """A process pool that starts anew when a worker dies, and never outlives its owner."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._context = multiprocessing.get_context("spawn")  # a fork would copy held locks
        self._leash, self._handle = self._context.Pipe(duplex=False)
        self._pool = self._new_pool()

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._count, self._context, _follow_owner, (self._leash,))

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


def _follow_owner(leash: Connection) -> None:
    """Leave Ctrl-C to the owner, and exit when it lets go of the pipe or dies."""

    def wait_and_exit() -> None:
        with suppress(EOFError, OSError):
            leash.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_and_exit, daemon=True).start()


@contextmanager
def _dask_workers(distributed: Any, address: str) -> Iterator[tuple[Executor, int]]:
    try:
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot reach a Dask scheduler at {address} ({error}). "
            "Check the address that `dask scheduler` printed."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
        except TimeoutError:
            raise UsageError(
                f"the Dask scheduler has no workers. Start some with `dask worker {address}`."
            ) from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())
