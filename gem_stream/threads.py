"""Reads ahead on a second core, which helps because kernels and decompressors release the GIL."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_ITEMS_AHEAD = 3


def may_use_threads() -> bool:
    """`GEM_STREAM_THREADS=1` turns them off, for a process that shares its cores with others."""
    return os.environ.get("GEM_STREAM_THREADS") != "1" and (os.cpu_count() or 1) > 1


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """Another thread makes the items a few ahead. Closing waits for it, so it must not block."""
    if not may_use_threads():
        yield from items
        return
    pool = ThreadPoolExecutor(1, "gem-stream-read-ahead")
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(_ITEMS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
