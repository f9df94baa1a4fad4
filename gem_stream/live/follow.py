"""Follows a live source, and reports each change of the results."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.errors import AnotherMatchError, UsageError
from gem_stream.events.batch import Record
from gem_stream.events.header_and_end import End
from gem_stream.events.match import Match
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.live.feed import Feed, Throttle
from gem_stream.live.once import Teller
from gem_stream.live.storage import INTERRUPTED, StoredRun
from gem_stream.live.update import Update
from gem_stream.stream.opening import STANDARD_INPUT, Location
from gem_stream.targets import FileKind, Target
from gem_stream.threads import Guarded

_CAUGHT_UP_S = 1.0  # for this long after a wait, the tail is reported as 0 s behind
_RECENT_S = 10  # of the match: a backlog of up to this length counts as the present
_WITH_FORCE = "--force (in Python, force=True) starts it anew"
_OF_A_PIPE = "A pipe cannot be read again for --force, so delete the file to start anew"


class Status(NamedTuple):
    match: Match | None
    behind_s: float | None  # in the match's seconds; None while catching up, if that is unknown
    silent_s: float
    trouble: str


class Tail:
    """One source that is followed. `on_status` is called twice a second, even if it is silent."""

    _stored: StoredRun
    _teller: Teller
    _end: End | None  # the source's, until the run takes it
    _reported_s: float | None  # the raw time of the last report, by this run or an earlier one
    _has_backlog: bool  # whether a record since then was taken while catching up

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

    def take_back(self) -> None:
        """Leaves the last update's news to a restart, as nobody got it. Call it after the end."""
        self._teller.take_back()
        self._stored.save_checkpoint()

    def updates(self) -> Generator[Update, None, None]:
        anew: set[FileKind] = set()
        while True:
            self._stored = StoredRun(self._reducers, self._log, self._checkpoint, self._force, anew)
            try:
                return (yield from self._attempt(self._stored))
            except AnotherMatchError as error:
                if not self._stored.mismatch or self._stored.mismatch in anew:
                    raise
                if not self._force or _is_pipe(self._source):
                    remedy = _OF_A_PIPE if _is_pipe(self._source) else _WITH_FORCE
                    raise UsageError(f"{str(error).rstrip('.')}. {remedy}") from None
                anew.add(self._stored.mismatch)

    def _attempt(self, stored: StoredRun) -> Generator[Update, None, None]:
        run, final, is_left_early = stored.run, None, False
        self._teller, self._end, self._has_backlog = Teller(run.told), None, False
        reached = run.demand.reached
        self._reported_s = reached.raw_s if reached and run.told.digests else None
        try:
            with closing(Feed(self._source, stored.demand, self._idle_timeout)) as feed:
                yield from self._follow(feed, stored)
            # The past gets an update of its own, and so does the news from before a stop.
            if run.match and (not self._end or self._is_past()) and (update := self._report(feed)):
                yield update
            if run.match:
                stored.take(self._end) if self._end else run.take(INTERRUPTED)
                final = self._update(is_past=False)
        except (GeneratorExit, KeyboardInterrupt):
            is_left_early = True
            raise
        finally:
            stored.close(is_left_early or self.was_stopped)
        if final:
            yield final

    def _follow(self, feed: Feed, stored: StoredRun) -> Iterator[Update]:
        def take(record: Record) -> None:
            if isinstance(record, End):
                self._end = record
            else:
                stored.take(record)
                self._has_backlog |= feed.is_catching_up

        saves, statuses, waited_at = Throttle(1, 0.05), Throttle(0.5, 1), -math.inf
        for update in feed.turns(take, lambda: self._report(feed)):
            if update:
                yield update
            has_arrived = self._last and self._last.is_catching_up and not feed.is_catching_up
            if has_arrived and (update := self._report(feed)):
                yield update  # it says so, even if the source has nothing more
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

    def _report(self, feed: Feed) -> Update | None:
        """The next update, or None if it has nothing new. The checkpoint notes its news first."""
        run, last = self._stored.run, self._last
        if run.is_catching_up:
            return None
        update = self._update(feed.is_catching_up or self._is_past())
        self._reported_s, self._has_backlog = update.match.raw_s, False
        is_new = update.changed or update.dropped or update.added or update.news
        if last and not is_new and _summary(update) == _summary(last):
            return None
        if self._checkpoint and (update.added or update.moments):
            self._stored.save()
        self._last = update
        return update

    def _update(self, is_past: bool) -> Update:
        """A first update may hold the past even so: that of a reducer new to the checkpoint."""
        update = Update(self._stored.run.analysis(), self._last, self._teller, is_past)
        if not self._last and update.moments:
            age_s = (update.match.time_s or 0) - update.moments[0].order  # infinite if unknown
            update.is_catching_up |= age_s > _RECENT_S
        return update

    def _is_past(self) -> bool:
        """Whether the steps since the last report are a backlog, even if it ends in the present."""
        match = self._stored.run.match
        if not (self._has_backlog and match and match.raw_s):
            return False
        return match.raw_s - (self._reported_s or match.first_raw_s or 0) > _RECENT_S


class Updates(Guarded[Update]):
    """A tail's updates. Any thread may close it, also while another waits for an update.

    When a loop that is left drops it, the log and the checkpoint are closed before that returns.
    Python tells `Guarded` first if it is the collector that drops it, and nothing waits then.
    """

    def __init__(self, follower: Tail) -> None:
        super().__init__(follower.updates())
        self._follower, self._owner = follower, threading.get_ident()
        self._turn, self._is_running = threading.RLock(), False

    def send(self, value: None) -> Update:
        with self._turn:
            self._is_running = True
            try:
                update = super().send(value)
            finally:
                self._is_running = False
            if not self._follower.was_stopped:
                return update
            self.close()
            if update.added or update.moments:
                self._follower.take_back()
            raise StopIteration

    def close(self) -> None:
        self._follower.stop()
        with self._turn:
            if not self._is_running:  # else a signal handler has called, and `send` will close
                super().close()

    def drop(self) -> None:
        if threading.get_ident() == self._owner:
            self.close()

    __del__ = drop


def _is_pipe(source: Location) -> bool:
    return source == STANDARD_INPUT or Path(source).is_fifo()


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
    match = update.match.summary() | {"time_s": None}
    return match, len(update.warnings), update.match.losses, update.is_catching_up


def tail(
    source: Location,
    *reducers: Foldable[Any] | str,
    record: Location | None = None,
    checkpoint: Location | None = None,
    idle_timeout: float = IDLE_TIMEOUT_S,
    force: bool = False,
) -> Generator[Update, None, None]:
    """Follow a live match, from the earliest moment that its source offers until it ends.

    It yields a `gs.Update` whenever a result changes, and a last one that `is_final`. While it
    catches up, it gathers the changes into at most two updates a second.

    source: a replay or a log that is being written, and need not exist yet; a named pipe, or `-`
        for standard input; a broadcast's URL; or `gsi:` for the game's own client.
    reducers: reducers, or their names.
    record: an event log to write, or to continue.
    checkpoint: a file that keeps the reducers' state. If it exists, the tail goes on from it.
    idle_timeout: seconds of silence after which the tail ends, with a partial result.
    force: start anew a `record` or a `checkpoint` that is of another kind or another match.

    Trouble before the match's first data raises `gs.SourceError`. Later trouble ends the tail with
    the result so far, and a warning that names the cause.

    Leaving the loop closes the log and saves the checkpoint, once the iterator is closed or
    dropped. Any thread may call its `close()`.

    Both files are saved about once a second. Run again after a crash, the tail reads the source
    from its start and skips what it has, so the result equals an unbroken run's. If the source no
    longer reaches back that far, the hole is a gap. A damaged log is refused and left as it is;
    `gs.record` copies its undamaged part to a log that can be continued.

    The checkpoint notes an update's `moments` and `added` before you get them, so a restart repeats
    none. If the process is killed, it loses those of the one update that was on its way or in your
    hands. Leaving the loop, Ctrl-C and a cancelled task lose none. If the checkpoint cannot be
    saved, the tail warns and goes on, and a restart repeats what came since the last save.
    """
    return Updates(Tail(source, reducers, record, checkpoint, idle_timeout, force=force))
