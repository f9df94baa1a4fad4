"""Folds a source on a thread, and publishes a recording of it whenever there is more."""

import gc
import math
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.header_and_end import Header
from gem_stream.gsi.inbox import Inbox
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.live.feed import Feed, Opener
from gem_stream.output.shortcomings import shortcomings
from gem_stream.stream.gsi_origin import GsiOrigin
from gem_stream.stream.opening import STANDARD_INPUT, find_origin, is_game_client
from gem_stream.web.viewer.clock import ClockKeeper
from gem_stream.web.viewer.scene import SceneBuilder
from gem_stream.web.viewer.state import Recording


class Progress(NamedTuple):
    """How far the source has come."""

    status: str  # "reading" what the source has so far, then "live" or "waiting", then "ended"
    recording: Recording | None = None
    trouble: str | None = None  # what is being waited for, or why the source ended early
    since: float = 0.0  # when the recording's last packet was taken, by the monotonic clock
    number: int = 0  # of the recording's match, in a series
    is_catching_up: bool = True  # whether the recording has yet to reach the present


class Reader:
    """`progress` is replaced whole, and `on_change` is then called, on the thread of `run`.

    The game's client is listened to from the start until `close`, and gives match after match.
    """

    def __init__(self, source: str, reducers: Sequence[Foldable[Any] | str], speed: float) -> None:
        if not speed > 0:
            raise UsageError(f"the speed must be above 0, not {speed:g}")
        self._source, self._reducers, self._speed = source, reducers, speed
        self._begin(0)
        age_s = _age_of_file(source)
        self._is_stored = age_s is not None and age_s > IDLE_TIMEOUT_S
        self.progress = Progress("reading")
        self.on_change: Callable[[], None] = lambda: None
        self._began = math.inf  # when the playing at `speed` did
        self._inbox = Inbox(source) if is_game_client(source) else None

    def close(self) -> None:
        if self._inbox:
            self._inbox.close()

    def edge_s(self, progress: Progress, delay_s: float = 0) -> float | None:
        """The latest moment that may be shown now. None if it is before the first.

        While the source is silent, what a delay has held back goes on coming out.
        """
        if progress.recording is None:
            return None
        now, read_s = time.monotonic(), progress.recording.clock.edge_s
        due_s = read_s + now - progress.since
        if math.isfinite(self._speed):
            played_s = max(now - self._began, 0) * self._speed
            due_s = played_s if progress.status == "ended" else min(due_s, played_s)
        return None if due_s < delay_s else min(due_s - delay_s, read_s)

    def run(
        self, stopped: Event, on_header: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        """Until the source ends or `stopped` is set. `say` gets notes for the terminal."""
        if not self._inbox:
            timeout_s = None if self._is_stored else math.inf
            return self._follow(self._source, timeout_s, stopped, lambda _: on_header(), say)
        on_header()  # the page says what to check while nothing comes
        opener = partial(GsiOrigin, self._source, inbox=self._inbox)

        def greet(header: Header) -> None:
            say("A match is on.")
            for warning in header.warnings:
                say(f"warning: {warning}")

        while not stopped.is_set():
            self._follow(opener, math.inf, stopped, greet, say)
            self._begin(self._number + 1)
            gc.collect()  # between two matches, nothing is on air

    def _begin(self, number: int) -> None:
        self._number, self._run = number, Run(self._reducers)
        self._clocks, self._scenes = ClockKeeper(), SceneBuilder()

    def _follow(
        self,
        source: str | Opener,
        timeout_s: float | None,
        stopped: Event,
        on_header: Callable[[Header], None],
        say: Callable[[str], None],
    ) -> None:
        """One match. The one before it stays on show until this has a step."""

        def take(record: Record) -> None:
            self._run.take(record)
            if isinstance(record, Header):
                on_header(record)
            elif isinstance(record, Batch):
                self._clocks.take(record)

        said, unshown, is_first_reading = None, None, True
        with closing(Feed(source, self._run.demand, timeout_s)) as feed:
            for recording in feed.turns(take, self._record):
                is_first_reading &= feed.is_catching_up
                status, trouble = _status(feed, is_first_reading)
                if trouble not in (None, said):
                    say(f"waiting: {trouble}")
                said = trouble if trouble or status == "live" else said
                # What piled up during a silence would replay on air, so only its end is shown.
                recording, unshown = recording or unshown, None
                if feed.is_catching_up and not is_first_reading:
                    recording, unshown = None, recording
                is_news = (status, trouble) != (self.progress.status, self.progress.trouble)
                if recording or (is_news and self.progress.number == self._number):
                    self._publish(status, trouble, recording, is_first_reading)
                if stopped.is_set():
                    return
        assert self._run.match and self._run.match.end
        self._publish("ended", self._run.match.end.problem, self._record(), False)

    def _record(self) -> Recording | None:
        """The match so far. None until it has a step."""
        if not (clock := self._clocks.clock):
            return None
        analysis = self._run.analysis()
        scene = self._scenes.build(self._run, analysis, clock)
        return Recording(analysis.match, clock, scene, shortcomings(analysis))

    def _publish(
        self, status: str, trouble: str | None, new: Recording | None, is_catching_up: bool
    ) -> None:
        recording, since = self.progress.recording, self.progress.since
        if new and not recording:
            gc.freeze()  # else each full collection stalls 50 ms over Numba's own objects
        if new and not (recording and recording.clock is new.clock):
            since = time.monotonic()
        recording = new or recording
        if not is_catching_up:
            self._began = min(self._began, time.monotonic())
        self.progress = Progress(status, recording, trouble, since, self._number, is_catching_up)
        self.on_change()


def _status(feed: Feed, is_first_reading: bool) -> tuple[str, str | None]:
    """A status of `Progress`, and its trouble."""
    if feed.waiting and feed.waiting.trouble:
        return "waiting", feed.waiting.trouble
    if is_first_reading:
        return "waiting" if feed.waiting else "reading", None
    if feed.is_silent or feed.is_catching_up:
        return "waiting", "the source has gone silent"
    return "live", None


def _age_of_file(source: str) -> float | None:
    """Seconds since a file changed, or None for another source. An unreadable one is refused."""
    is_url = source.lower().startswith(("http://", "https://"))
    if source == STANDARD_INPUT or is_url or is_game_client(source):
        return None
    with suppress(OSError):
        if not stat.S_ISREG(mode := Path(source).stat().st_mode) and not stat.S_ISDIR(mode):
            return None  # a pipe can be read only once
    find_origin(source)
    return time.time() - Path(source).stat().st_mtime
