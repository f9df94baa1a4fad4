"""A tail for asyncio. Each update is made on a thread, and only once it is asked for."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from gem_stream.engine.reducer import Foldable
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.live.follow import Tail, Updates
from gem_stream.live.update import Update
from gem_stream.stream.opening import Location

T = TypeVar("T")


class AsyncUpdates(AsyncIterator[Update]):
    """The iterator that `gs.atail` returns."""

    def __init__(self, follower: Tail) -> None:
        self._follower, self._updates = follower, Updates(follower)

    async def __anext__(self) -> Update:
        coming: Future[Update | None] = _start(partial(next, self._updates, None))
        try:
            update = await asyncio.wrap_future(coming)
        except asyncio.CancelledError:
            await asyncio.wrap_future(_start(partial(self._abandon, coming)))
            raise
        if update is None:
            raise StopAsyncIteration
        return update

    def close(self) -> None:
        """Ends the tail, and a loop that waits for it. The log and the checkpoint are closed."""
        self._updates.close()

    async def aclose(self) -> None:
        """Ends the tail as `close` does, and lets other tasks go on meanwhile."""
        await asyncio.wrap_future(_start(self.close))

    def __del__(self) -> None:
        self._updates.drop()

    def _abandon(self, coming: "Future[Update | None]") -> None:
        self.close()
        update = None if coming.exception() else coming.result()
        if update and (update.added or update.moments):
            self._follower.take_back()


def _start(call: Callable[[], T]) -> "Future[T]":
    """Calls on a new thread. Silent matches would fill the loop's pool, and hold up the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="gem-stream atail", daemon=True).start()
    return future


def atail(
    source: Location,
    *reducers: Foldable[Any] | str,
    record: Location | None = None,
    checkpoint: Location | None = None,
    idle_timeout: float = IDLE_TIMEOUT_S,
    force: bool = False,
) -> AsyncUpdates:
    """Follow a live match with `async for`. The arguments and the updates are those of `gs.tail`.

    Each match is read and folded on threads of its own, so one loop can follow several.

    Cancel the task, or call the iterator's `close()` or `aclose()`, and the tail ends, also while
    its source is silent. That takes a tenth of a second, or a second if a relay's answer hangs.
    The log and the checkpoint are closed by then, and can be continued.
    """
    return AsyncUpdates(Tail(source, reducers, record, checkpoint, idle_timeout, force=force))
