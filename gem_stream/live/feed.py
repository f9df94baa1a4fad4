"""The loop that the tail and the viewer share: it reads a live source and says when to report."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from queue import Empty, Full, Queue
from typing import NamedTuple, TypeVar

from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End
from gem_stream.sources.idle_timeout import Cancelled, IdleTimer
from gem_stream.stream.opening import Location, Origin, find_origin
from gem_stream.wire.ids import TICKS_PER_SECOND

T = TypeVar("T")
Opener = Callable[[IdleTimer | None], Origin]

_QUEUED_RECORDS = 2
_CHECK_S = 0.1  # the longest that a thread waits for the other before it looks up
_CLOSING_S = 1.0
_LONGEST_REST_S = 5.0
_SILENT_S = 5.0  # a broadcast's fragment is 3 s long, and is asked for once a second
_NEAR_TICKS = 10 * TICKS_PER_SECOND  # a relay may name a tick of a fragment that is not out yet


class Throttle:
    """Spaces a task's turns by `rest_s`, or by more to keep it under `share` of a core."""

    def __init__(self, rest_s: float, share: float) -> None:
        self._rest_s, self._share, self._due = rest_s, share, 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    @contextmanager
    def turn(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        earned_s = min((time.thread_time() - began) / self._share, _LONGEST_REST_S)
        self._due = time.monotonic() + max(self._rest_s, earned_s)


class Waiting(NamedTuple):
    """The source has given all that it has for now."""

    trouble: str  # empty if it is only that nothing new has happened


class Feed:
    """A thread reads the source, so that the caller can report and stop while the source blocks.

    With no idle timeout, a file is read as it is, and not waited for.
    """

    def __init__(
        self, source: Location | Opener, demand: Demand, idle_timeout_s: float | None
    ) -> None:
        self.origin: Origin | None = None  # until the source's first bytes have come
        self.timer = IdleTimer(idle_timeout_s or 0, lambda trouble: self._put(Waiting(trouble)))
        self.waiting: Waiting | None = None  # set while all that the source has is reported
        self.is_catching_up = True  # until the source has no more, and anew after each silence
        self._ticks: tuple[int, int] | None = None  # of the first step and the latest
        self._taken_at = time.monotonic()
        self._items: Queue[Record | Waiting | BaseException] = Queue(_QUEUED_RECORDS)
        self._is_closed = False
        self._thread = threading.Thread(
            target=self._read, args=(source, demand), name="gem-stream tail", daemon=True
        )
        self._thread.start()

    @property
    def is_silent(self) -> bool:
        """Whether nothing has come for longer than a live source usually rests."""
        return time.monotonic() > self._taken_at + _SILENT_S

    def turns(self, take: Callable[[Record], None], report: Callable[[], T]) -> Iterator[T | None]:
        """Hands each record to `take`, up to the end. The source's errors are raised here.

        After new batches it yields `report()`: at once if the source waits, and at most twice a
        second while it has more. Any other turn yields None, so that the caller can leave the loop.
        The last report is the caller's to make.
        """
        reports, is_unreported = Throttle(0.5, 0.1), False
        while True:
            item = self._get()
            if isinstance(item, Waiting):
                self.waiting = item if self._items.empty() else None
                self.is_catching_up &= not self._has_the_present()
            elif item is not None:
                self.waiting = None
                self.is_catching_up |= self.is_silent
                take(item)
                self._taken_at = time.monotonic()
                if isinstance(item, End):
                    self.is_catching_up = False
                    return
                if isinstance(item, Batch):
                    is_unreported, ticks = True, item.steps.net_tick
                    self._ticks = int((self._ticks or ticks)[0]), int(ticks[-1])
            result = None
            if is_unreported and (self.waiting or reports.is_due):
                with reports.turn():
                    result, is_unreported = report(), False
                self._taken_at = time.monotonic()
            yield result

    def close(self) -> None:
        self._is_closed = True
        self.timer.cancel()
        self._thread.join(_CLOSING_S)

    def _has_the_present(self) -> bool:
        """Whether the source waits for what is still to happen, and not for a lost fragment."""
        if not (self.waiting and self._ticks and self.origin) or self.waiting.trouble:
            return False
        (first, latest), share = self._ticks, self.origin.progress() or 1
        return (latest - first) * (1 / share - 1) <= _NEAR_TICKS

    def _get(self) -> Record | Waiting | None:
        try:
            item = self._items.get(timeout=_CHECK_S)
        except Empty:
            return None
        if isinstance(item, BaseException):
            raise item
        return item

    def _read(self, source: Location | Opener, demand: Demand) -> None:
        with suppress(Cancelled):
            try:
                timer = self.timer if self.timer.timeout_s else None
                self.origin = source(timer) if callable(source) else find_origin(source, timer)
                with closing(self.origin.read(demand)) as records:
                    for record in records:
                        self._put(record)
            except BaseException as error:
                self._put(error)

    def _put(self, item: Record | Waiting | BaseException) -> None:
        while not self._is_closed:
            with suppress(Full):
                return self._items.put(item, timeout=_CHECK_S)
        raise Cancelled
