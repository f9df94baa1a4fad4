"""Follows a live source, and reports each change of the results."""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.header_and_end import End
from gem_stream.events.match import Match
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.live.feed import Feed, Waiting
from gem_stream.live.storage import INTERRUPTED, StoredRun
from gem_stream.live.update import Update
from gem_stream.stream.opening import STANDARD_INPUT, Location
from gem_stream.stream.recording import refuse_own_source

_PAUSE_S = 0.04  # a source that gives nothing for this long may be blocked: report what we have
_CHECK_S = 0.25  # to see whether the tail has been stopped
_CAUGHT_UP_S = 1.0  # for this long after a wait, the tail is reported as 0 s behind


class Status(NamedTuple):
    match: Match | None
    behind_s: float | None  # in the match's seconds; None while catching up, if that is unknown
    silent_s: float
    trouble: str


class _Throttle:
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
        cost_s = time.thread_time() - began
        self._due = time.monotonic() + max(self._rest_s, min(cost_s / self._share, 5.0))


class Tail:
    """`on_status` is called twice a second, whether or not anything has changed."""

    def __init__(
        self,
        source: Location,
        reducers: Sequence[Foldable[Any] | str],
        record: Location | None = None,
        checkpoint: Location | None = None,
        idle_timeout: float = IDLE_TIMEOUT_S,
        on_status: Callable[[Status], None] = lambda _: None,
    ) -> None:
        if not idle_timeout > 0:
            raise UsageError(f"the idle timeout must be above 0 seconds, not {idle_timeout:g}")
        if record:
            name = "standard input" if source == STANDARD_INPUT else os.fspath(source)
            refuse_own_source(name, Path(record))
        self._source, self._reducers, self._idle_timeout = source, reducers, idle_timeout
        self._record, self._checkpoint, self._on_status = record, checkpoint, on_status
        self._reports, self._saves, self._statuses = (
            _Throttle(0.5, 0.1),
            _Throttle(1, 0.05),
            _Throttle(0.5, 1),
        )
        self._waiting: Waiting | None = None
        self._caught_up_until = 0.0
        self._last: Update | None = None
        self.was_stopped = False

    def stop(self) -> None:
        """From any thread or a signal handler: end soon, with a final update of what there is."""
        self.was_stopped = True

    def updates(self) -> Generator[Update, None, None]:
        stored, is_left_early = StoredRun(self._reducers, self._record, self._checkpoint), False
        try:
            with closing(Feed(self._source, stored.demand, self._idle_timeout)) as feed:
                yield from self._follow(feed, stored)
        except (GeneratorExit, KeyboardInterrupt):
            is_left_early = True
            raise
        finally:
            stored.close(is_left_early or self.was_stopped)
        if stored.run.match:
            if self.was_stopped and not stored.run.match.end:
                stored.run.take(INTERRUPTED)
            yield Update(stored.run.analysis(), self._last)

    def _follow(self, feed: Feed, stored: StoredRun) -> Iterator[Update]:
        """Results are worked out when the source waits, and twice a second while catching up."""
        is_unreported = is_unsaved = False
        while not self.was_stopped:
            item = feed.get(_PAUSE_S if is_unreported else _CHECK_S)
            if isinstance(item, Waiting):
                self._waiting = item
            elif item is not None:
                if self._waiting and stored.run.match:
                    self._caught_up_until = time.monotonic() + _CAUGHT_UP_S
                self._waiting = None
                stored.take(item)
                if isinstance(item, End):
                    return
                is_unsaved = True
                is_unreported |= isinstance(item, Batch) and not stored.run.is_catching_up
            is_drained = (item is None or self._waiting is not None) and not feed.has_more
            if is_unreported and (is_drained or self._reports.is_due):
                is_unreported = False
                yield from self._report(stored)
            if is_unsaved and self._saves.is_due:
                with self._saves.turn():
                    is_unsaved = not stored.save()
            if self._statuses.is_due:
                with self._statuses.turn():
                    self._on_status(self._status(feed, stored.run.match))

    def _report(self, stored: StoredRun) -> Iterator[Update]:
        with self._reports.turn():
            update, last = Update(stored.run.analysis(), self._last), self._last
        if last is None or update.changed or update.dropped or _summary(update) != _summary(last):
            self._last = update
            yield update

    def _status(self, feed: Feed, match: Match | None) -> Status:
        if self._waiting:
            return Status(match, 0.0, feed.timer.silent_s, self._waiting.trouble)
        if time.monotonic() < self._caught_up_until:
            return Status(match, 0.0, 0.0, "")
        share, behind_s = feed.origin and feed.origin.progress(), None
        if share and share < 1 and match and match.raw_s and match.first_raw_s is not None:
            behind_s = (match.raw_s - match.first_raw_s) * (1 / share - 1) or None
        return Status(match, behind_s, 0.0, "")


def _summary(update: Update) -> tuple[Any, ...]:
    """What, apart from rows, makes an update new. The clock and a warning's words do not."""
    return update.match.summary() | {"time_s": None}, len(update.warnings), update.match.losses


def tail(
    source: Location,
    *reducers: Foldable[Any] | str,
    record: Location | None = None,
    checkpoint: Location | None = None,
    idle_timeout: float = IDLE_TIMEOUT_S,
) -> Generator[Update, None, None]:
    """Follow a growing replay or log, a pipe or a broadcast, from its earliest moment to its end.

    Yields an update whenever a result changes, and last one that `is_final`.

    record: an event log to write, or to continue.
    checkpoint: a file that keeps the reducers' state. If it exists, the tail goes on from it.
    idle_timeout: seconds of silence after which the tail ends, with a partial result.
    """
    return Tail(source, reducers, record, checkpoint, idle_timeout).updates()
