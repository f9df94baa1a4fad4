"""Works ahead on other cores, which helps because kernels and decompressors release the GIL.

The stages of a stored replay run side by side. Each keeps just one item ahead of the next, which
bounds memory:

1. Reading the file and undoing its compression, given over two threads (`stream/replay_origin.py`).
2. Finding the frames, undoing Snappy and splitting the packets (likewise).
3. Decoding, or all the reading of a stored log (`stream/ahead.py`).
4. The game view and the reducers, on the caller's thread, so that reducers need no locks.

Two stages also spread over the cores: bzip2 (`sources/bzip2_blocks.py`), and entities when every
field is wanted (`decoder/entities/stretches.py`). With `GEM_STREAM_THREADS=1`, all stages run on
the caller's thread, and only a log's writer has one of its own. The number of threads can change
where batches are cut, and nothing else.

A pipe, a growing file and a broadcast are not read ahead in this way, because stopping would have
to wait for a read that may block.
"""

import _thread
import os
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import repeat
from typing import Any, TypeVar

from gem_stream.errors import UsageError

T = TypeVar("T")
U = TypeVar("U")


def core_count() -> int:
    """The cores that this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def thread_count() -> int:
    """One a core, unless `GEM_STREAM_THREADS` gives a number, as a batch's workers do."""
    asked = os.environ.get("GEM_STREAM_THREADS", "").strip()
    return max(int(asked), 1) if asked.isdecimal() else core_count()


def refuse_fork(pid: int) -> None:
    """A forked child has none of its parent's threads, and shares its place in each open file."""
    if os.getpid() != pid:
        raise UsageError(
            "this source was opened before the process forked, and only the parent can go on "
            "reading it. Open the source in the child."
        )


class Guarded(Generator[T, None, None]):
    """Wraps a generator that waits for threads as it closes, so that anyone may drop it.

    A finalizer must not wait: the collector may run it on the very thread that it would wait for.
    So the generator is kept from the collector, and a new thread closes it once this is dropped.
    """

    def __init__(self, items: Generator[T, None, None]) -> None:
        self._items, self._pid = items, os.getpid()
        self._abandon = weakref.finalize(self, _close_without_waiting, items, self._pid)
        self._abandon.atexit = False

    def send(self, value: None) -> T:
        refuse_fork(self._pid)
        return next(self._items)

    def throw(self, *error: Any) -> T:
        return self._items.throw(*error)

    def close(self) -> None:
        # A generator that is dropped closes this one as it handles its GeneratorExit.
        is_finalizing = isinstance(sys.exception(), GeneratorExit)
        if is_finalizing or os.getpid() != self._pid:
            self._abandon()
        elif self._abandon.detach():
            self._items.close()


_OF_THE_PARENT: list[object] = []  # kept from being closed in a forked child


def _close_without_waiting(items: Generator[Any, None, None], pid: int) -> None:
    if os.getpid() != pid:
        _OF_THE_PARENT.append(items)
    elif items.gi_frame:  # type: ignore[attr-defined]
        closer = threading.Thread(target=items.close, name="gem-stream-close", daemon=False)
        with suppress(RuntimeError):  # the interpreter is exiting, and its pools have ended
            _thread.start_new_thread(closer.start, ())  # as even `start` waits for its thread


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """Another thread makes each item one ahead. Closing waits for it, so it must not block."""
    return call_ahead(repeat(partial(next, items, None)))


def call_ahead(calls: Iterator[Callable[[], T | None]]) -> Generator[T, None, None]:
    """The results of the calls, until one is None. Another thread makes them, in order.

    With one thread too, each call is taken from `calls` one result before its own.
    """
    pool = ThreadPoolExecutor(1, "gem-stream-read-ahead")
    if thread_count() > 1:
        calls = (start_call(pool, call) for call in calls)
    try:
        coming = next(calls)
        while (item := coming()) is not None:
            coming = next(calls)
            yield item
    finally:
        pool.shutdown(cancel_futures=True)


def map_ahead(work: Callable[[T], U], items: Iterable[T], threads: int) -> Generator[U, None, None]:
    """`map`, on that many threads. If `items` fails, the results before that still come first."""
    if threads == 1:
        yield from map(work, items)
        return
    pool, rest = ThreadPoolExecutor(threads, "gem-stream-map"), iter(items)
    coming: deque[Callable[[], U]] = deque()
    failure = None
    try:
        while True:
            try:
                coming.append(start_call(pool, partial(work, next(rest))))
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            if len(coming) > threads:
                yield coming.popleft()()
        while coming:
            yield coming.popleft()()
    finally:
        pool.shutdown(cancel_futures=True)
    if failure:
        raise failure


def start_call(pool: ThreadPoolExecutor, call: Callable[[], T]) -> Callable[[], T]:
    """Starts the call, and returns a function that waits for its result.

    Once the main thread has ended, pools take no work. A thread that outlives it does its own.
    """
    try:
        return pool.submit(call).result
    except RuntimeError as error:
        if "interpreter shutdown" not in str(error):
            raise
        return call
