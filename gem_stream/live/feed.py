"""Reads a live source on a thread, so that a tail can report and stop while the source blocks."""

import threading
from contextlib import closing, suppress
from queue import Empty, Full, Queue
from typing import NamedTuple

from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.sources.idle_timeout import Cancelled, IdleTimer
from gem_stream.stream.opening import Location, Origin, find_origin

_WAITING_RECORDS = 2
_CHECK_S = 0.2
_CLOSING_S = 1.0


class Waiting(NamedTuple):
    """All that the source has for now has been handed over."""

    trouble: str  # empty if it is only that nothing new has happened


class Feed:
    """With no idle timeout, a file is read as it is, and not waited for."""

    def __init__(self, source: Location, demand: Demand, idle_timeout_s: float | None) -> None:
        self.origin: Origin | None = None  # until the source's first bytes have come
        self.timer = IdleTimer(idle_timeout_s or 0, lambda trouble: self._put(Waiting(trouble)))
        self._items: Queue[Record | Waiting | BaseException] = Queue(_WAITING_RECORDS)
        self._is_closed = False
        self._thread = threading.Thread(
            target=self._read, args=(source, demand), name="gem-stream tail", daemon=True
        )
        self._thread.start()

    @property
    def has_more(self) -> bool:
        return not self._items.empty()

    def get(self, timeout_s: float) -> Record | Waiting | None:
        """None if nothing comes in time. The source's errors are raised here."""
        try:
            item = self._items.get(timeout=timeout_s)
        except Empty:
            return None
        if isinstance(item, BaseException):
            raise item
        return item

    def close(self) -> None:
        self._is_closed = True
        self.timer.cancel()
        self._thread.join(_CLOSING_S)

    def _read(self, source: Location, demand: Demand) -> None:
        with suppress(Cancelled):
            try:
                self.origin = find_origin(source, self.timer if self.timer.timeout_s else None)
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
