"""Follows a live source, and reports each change of the results."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import UsageError
from gem_stream.events.match import Match
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.live.feed import Feed, Throttle
from gem_stream.live.storage import INTERRUPTED, StoredRun
from gem_stream.live.update import Update
from gem_stream.stream.opening import Location
from gem_stream.targets import FileKind, Target
from gem_stream.threads import Guarded

_CAUGHT_UP_S = 1.0  # for this long after a wait, the tail is reported as 0 s behind


class Status(NamedTuple):
    match: Match | None
    behind_s: float | None  # in the match's seconds; None while catching up, if that is unknown
    silent_s: float
    trouble: str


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
        force: bool = False,
    ) -> None:
        if not idle_timeout > 0:
            raise UsageError(f"the idle timeout must be above 0 seconds, not {idle_timeout:g}")
        self._log = self._checkpoint = None
        if record:
            self._log = Target(record, FileKind.LOG, force, [source], continues=True).path
        if checkpoint:
            self._checkpoint = Target(checkpoint, FileKind.CHECKPOINT, force, [source]).path
        self._source, self._reducers, self._idle_timeout = source, reducers, idle_timeout
        self._on_status, self._force = on_status, force
        self._last: Update | None = None
        self.was_stopped = False

    def stop(self) -> None:
        """From any thread or a signal handler: end soon, with a final update of what there is."""
        self.was_stopped = True

    def updates(self) -> Generator[Update, None, None]:
        stored = StoredRun(self._reducers, self._log, self._checkpoint, self._force)
        is_left_early = False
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
        saves, statuses, waited_at = Throttle(1, 0.05), Throttle(0.5, 1), -math.inf
        for update in feed.turns(stored.take, lambda: self._next_update(stored.run)):
            if update:
                yield update
            if feed.waiting and stored.run.match:
                waited_at = time.monotonic()
            if stored.is_unsaved and saves.is_due:
                with saves.turn():
                    stored.save()
            if statuses.is_due:
                with statuses.turn():
                    self._on_status(_status(feed, stored.run.match, waited_at))
            if self.was_stopped:
                return

    def _next_update(self, run: Run) -> Update | None:
        """None if it would tell nothing new."""
        if run.is_catching_up:
            return None
        update, last = Update(run.analysis(), self._last), self._last
        if last and not (update.changed or update.dropped) and _summary(update) == _summary(last):
            return None
        self._last = update
        return update


class _Updates(Guarded[Update]):
    """When a loop that is left drops it, the log and the checkpoint are closed before that returns.

    Python tells `Guarded` first if it is the collector that drops it, and nothing waits then.
    """

    def __init__(self, updates: Generator[Update, None, None]) -> None:
        super().__init__(updates)
        self._owner = threading.get_ident()

    def __del__(self) -> None:
        if threading.get_ident() == self._owner:
            self.close()


def _status(feed: Feed, match: Match | None, waited_at: float) -> Status:
    if feed.waiting:
        return Status(match, 0.0, feed.timer.silent_s, feed.waiting.trouble)
    if time.monotonic() < waited_at + _CAUGHT_UP_S:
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
    force: bool = False,
) -> Generator[Update, None, None]:
    """Follow a growing replay or log, a pipe, a broadcast or `gsi:`, from its start to its end.

    Yields an update whenever a result changes, and last one that `is_final`.

    record: an event log to write, or to continue.
    checkpoint: a file that keeps the reducers' state. If it exists, the tail goes on from it.
    idle_timeout: seconds of silence after which the tail ends, with a partial result.
    force: replace a file of another kind that `record` or `checkpoint` names.
    """
    return _Updates(Tail(source, reducers, record, checkpoint, idle_timeout, force=force).updates())
