"""Keeps an executor busy with a bounded number of tasks, and survives the death of a worker."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Answer = TypeVar("Answer")


def dispatch(
    executor: Executor, work: Callable[[Task], Answer], tasks: Iterable[Task], window: int
) -> Generator[tuple[Task, Answer | BaseException], None, None]:
    """Each task with its answer, or with the reason why it has none, in any order.

    One death breaks a process pool and fails all that was pending, so those tasks get a second
    try, one at a time. Only a task that kills its worker then is reported.
    """
    suspects = []
    for task, answer in _windowed(executor, work, iter(tasks), window):
        if isinstance(answer, BrokenExecutor):
            suspects.append(task)
        else:
            yield task, answer
    yield from _windowed(executor, work, iter(suspects), window=1)


def _windowed(
    executor: Executor, work: Callable[[Task], Answer], tasks: Iterator[Task], window: int
) -> Iterator[tuple[Task, Answer | BaseException]]:
    pending: dict[Future[Answer], Task] = {}
    try:
        while True:
            for task in islice(tasks, window - len(pending)):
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
