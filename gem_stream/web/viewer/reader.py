"""Folds a source on a thread, and publishes a recording of it whenever there is more."""

import gc
import math
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.header_and_end import Header
from gem_stream.limits import IDLE_TIMEOUT_S
from gem_stream.live.feed import Feed
from gem_stream.stream.opening import STANDARD_INPUT, find_origin
from gem_stream.web.viewer.clock import ClockKeeper
from gem_stream.web.viewer.scene import SceneBuilder
from gem_stream.web.viewer.state import Recording


class Progress(NamedTuple):
    """How far the source has come."""

    status: str  # "reading" what a file has so far, then "live", then "ended"
    recording: Recording | None = None
    trouble: str | None = None  # what is being waited for, or why the source ended early
    since: float = 0.0  # when the recording's last packet was taken, by the monotonic clock


class Reader:
    """`progress` is replaced whole, and `on_change` is then called, on the thread of `run`."""

    def __init__(self, source: str, reducers: Sequence[Foldable[Any] | str], speed: float) -> None:
        if not speed > 0:
            raise UsageError(f"the speed must be above 0, not {speed:g}")
        self._source, self._speed, self._run = source, speed, Run(reducers)
        age_s = _age_of_file(source)
        self._is_stored = age_s is not None and age_s > IDLE_TIMEOUT_S
        self.progress = Progress("live" if age_s is None else "reading")
        self.on_change: Callable[[], None] = lambda: None
        self._clocks, self._scenes = ClockKeeper(), SceneBuilder()
        self._began = math.inf  # when the playing at `speed` did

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

    def run(self, stopped: Event, on_header: Callable[[], None]) -> None:
        """Until the source ends or `stopped` is set."""

        def take(record: Record) -> None:
            self._run.take(record)
            if isinstance(record, Header):
                on_header()
            elif isinstance(record, Batch):
                self._clocks.take(record)

        timeout_s = None if self._is_stored else IDLE_TIMEOUT_S
        with closing(Feed(self._source, self._run.demand, timeout_s)) as feed:
            for recording in feed.turns(take, self._record):
                status, trouble = self.progress.status, None
                if feed.waiting:
                    status, trouble = "live", feed.waiting.trouble or None
                if recording or (status, trouble) != (self.progress.status, self.progress.trouble):
                    self._publish(status, trouble, recording)
                if stopped.is_set():
                    return
        assert self._run.match and self._run.match.end
        self._publish("ended", self._run.match.end.problem, self._record())

    def _record(self) -> Recording | None:
        """The match so far. None until it has a step."""
        if not (clock := self._clocks.clock):
            return None
        analysis = self._run.analysis()
        scene = self._scenes.build(self._run, analysis, clock)
        return Recording(analysis.match, clock, scene, analysis.warnings)

    def _publish(self, status: str, trouble: str | None, new: Recording | None) -> None:
        _, recording, _, since = self.progress
        if new and not recording:
            gc.freeze()  # else each full collection stalls 50 ms over Numba's own objects
        if new and not (recording and recording.clock is new.clock):
            since = time.monotonic()
        recording = new or recording
        if recording and status != "reading":
            self._began = min(self._began, time.monotonic())
        self.progress = Progress(status, recording, trouble, since)
        self.on_change()


def _age_of_file(source: str) -> float | None:
    """Seconds since a file changed, or None for another source. An unreadable one is refused."""
    if source == STANDARD_INPUT or source.lower().startswith(("http://", "https://")):
        return None
    with suppress(OSError):
        if not stat.S_ISREG(mode := Path(source).stat().st_mode) and not stat.S_ISDIR(mode):
            return None  # a pipe can be read only once
    find_origin(source)
    return time.time() - Path(source).stat().st_mtime
