"""Runs a batch's tasks on local processes, a Dask cluster, or the caller's executor.

On a cluster, a worker that joins later gets matches too, and those of one that dies go to the
others. With no worker left, the batch waits for one. If the scheduler is lost, the unfinished
inputs fail, and the next run reads them.
"""

import asyncio
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from gem_stream.errors import UsageError
from gem_stream.extras import require
from gem_stream.many.local_workers import LocalWorkers
from gem_stream.threads import core_count

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_MOST_PROCESSES = 61 if sys.platform == "win32" else 1 << 16  # a pool's limit on Windows
_CONNECT_S = 5
_FIRST_WORKER_S = 20
_TASKS_PER_WORKER = 2  # one running and one waiting; more would only hold memory


class Pool(NamedTuple):
    executor: Executor
    size: Callable[[], int]  # its workers now, as a cluster may grow

    def window(self) -> int:
        return _TASKS_PER_WORKER * max(1, self.size())


Workers = Callable[[int], AbstractContextManager[Pool]]  # starts a pool for that many tasks


def choose_workers(jobs: int | None, scheduler: str | None, executor: Executor | None) -> Workers:
    if scheduler is not None and (jobs is not None or executor is not None):
        raise UsageError("a Dask scheduler has workers of its own: give it no jobs or executor")
    if scheduler is not None and not scheduler.strip():
        raise UsageError("the scheduler's address is empty")
    if jobs is not None and jobs < 1:
        raise UsageError(f"jobs is a number of workers, from 1, not {jobs}")
    count = jobs or core_count()
    if scheduler is not None:
        distributed = require("distributed", "dask", "a batch on a cluster")
        return lambda tasks: _dask_workers(distributed, scheduler)
    if executor is not None:
        return lambda tasks: nullcontext(Pool(executor, lambda: count))
    return lambda tasks: _local_workers(min(count, tasks, _MOST_PROCESSES))


def dispatch(
    executor: Executor,
    work: Callable[[Task], Answer],
    tasks: Iterable[Task],
    window: Callable[[], int] = lambda: 1,
) -> Generator[tuple[Task, Answer | BaseException], None, None]:
    """Each task with its answer, or with the reason why it has none, in any order.

    At most `window()` tasks are pending at a time. A worker's death breaks a process pool and fails
    all that was pending, so those tasks get a second try, one at a time. Only a task that kills its
    worker then is reported.
    """
    retries = []
    for task, answer in _run_in_window(executor, work, iter(tasks), window):
        if isinstance(answer, BrokenExecutor):
            retries.append(task)
        else:
            yield task, answer
    yield from _run_in_window(executor, work, iter(retries), lambda: 1)


def _run_in_window(
    executor: Executor,
    work: Callable[[Task], Answer],
    tasks: Iterator[Task],
    window: Callable[[], int],
) -> Iterator[tuple[Task, Answer | BaseException]]:
    pending: dict[Future[Answer], Task] = {}
    try:
        while True:
            for task in islice(tasks, max(0, window() - len(pending))):
                pending[submit(executor, work, task)] = task
            if not pending:
                return
            # Windows delivers no Ctrl-C during a wait, so each is short.
            for future in wait(pending, timeout=0.5, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), _answer(future)
    finally:
        for future in pending:
            future.cancel()


def submit(executor: Executor, work: Callable[[Task], Answer], task: Task) -> Future[Answer]:
    try:
        return executor.submit(work, task)
    except Exception as error:  # it is broken or closed; Dask's word for that has no common base
        refused: Future[Answer] = Future()
        refused.set_exception(error)
        return refused


def _answer(future: Future[Answer]) -> Answer | BaseException:
    if future.cancelled():
        return RuntimeError("the task was cancelled, as happens when a scheduler is lost")
    return future.exception() or future.result()


@contextmanager
def _local_workers(count: int) -> Iterator[Pool]:
    with LocalWorkers(count) as executor:
        yield Pool(executor, lambda: count)


class InThisThread(Executor):
    """Runs a task at once. Unlike another thread's, it ends at Ctrl-C."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(work(*args, **kwargs))
        return future


class _ClusterExecutor(Executor):
    """When the scheduler is lost Dask cancels its tasks, but a later one would wait for ever."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(work, *args, **kwargs)
        if self._client.status != "running":
            while self._client.status == "connecting":  # it gives up by itself, and then is quiet
                time.sleep(0.1)
            raise ConnectionError("the scheduler is lost")
        return future

    def thread_count(self) -> int:
        """Of all workers. None counts once the scheduler is lost."""
        with suppress(OSError):
            if self._client.status == "running":
                return int(sum(self._client.nthreads().values()))
        return 0


async def _check_scheduler(distributed: Any, address: str) -> None:
    """Dask's client waits without end for a server that is silent, as its dashboard is."""
    settings = distributed.Security().get_connection_args("client")
    if address.startswith(("tls:", "wss:")) and not settings["ssl_context"]:
        raise UsageError("TLS needs the settings distributed.comm.tls in Dask's configuration")
    async with (
        asyncio.timeout(_CONNECT_S),
        distributed.rpc(address, connection_args=settings) as ask,
    ):
        if (kind := (await ask.identity())["type"]) != "Scheduler":
            raise UsageError(f"it is a {kind}")


@contextmanager
def _dask_workers(distributed: Any, address: str) -> Iterator[Pool]:
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
            thread.submit(asyncio.run, _check_scheduler(distributed, address)).result()
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        why = str(error) or f"it gives no scheduler's answer in {_CONNECT_S} s"
        raise UsageError(
            f"cannot reach a Dask scheduler at {address} ({why}). "
            "Check the address that `dask scheduler` printed, which is not its dashboard's."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
        except TimeoutError:
            raise UsageError(
                f"the Dask scheduler has no workers. Start some with `dask worker {address}`."
            ) from None
        executor = _ClusterExecutor(client)
        yield Pool(executor, executor.thread_count)
