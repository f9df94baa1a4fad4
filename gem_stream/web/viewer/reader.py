"""Folds a source on a thread, and publishes a recording of it whenever there is more.

A live source is waited for without end, and so is a file that has not its end yet. The status is
"waiting" at once if the source names some trouble, and otherwise after 5 s of silence.
"""

import gc
import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.run import Run
from gem_stream.events.batch import Batch, Record
from gem_stream.events.header_and_end import Header
from gem_stream.gsi.inbox import Inbox
from gem_stream.live.feed import Feed, Opener
from gem_stream.log.framing import MAGIC as LOG_MAGIC
from gem_stream.log.framing import Kind, frame_before
from gem_stream.output.shortcomings import shortcomings
from gem_stream.stream.gsi_origin import GsiOrigin
from gem_stream.stream.opening import STANDARD_INPUT, find_origin, is_game_client
from gem_stream.web.viewer.clock import ClockKeeper
from gem_stream.web.viewer.scene import SceneBuilder
from gem_stream.web.viewer.state import Recording
from gem_stream.wire.ids import COMPRESSED, MAGIC, PREAMBLE_BYTES, Command

_POLL_S = 0.5
_SILENT = "the source has gone silent"
_NOT_GROWING = "the file stops before the match's end, and is not growing"
_NO_MATCH_YET = "the file holds no match yet, and is not growing"


class Progress(NamedTuple):
    """How far the source has come."""

    status: str  # "reading" what the source has so far, then "live" or "waiting", then "ended"
    recording: Recording | None = None
    trouble: str | None = None  # what is being waited for, or why the source ended early
    since: float = 0.0  # when the recording's last packet was taken, by the monotonic clock
    number: int = 0  # it rises with each match of a series, and each new reading of a file
    is_catching_up: bool = True  # whether the recording has yet to reach the present


class Reader:
    """`progress` is replaced whole, and `on_change` is then called, on the thread of `run`.

    The game's client is listened to from the start until `close`, and gives match after match.
    """

    def __init__(self, source: str, reducers: Sequence[Foldable[Any] | str], speed: float) -> None:
        self._source, self._reducers, self._speed = source, reducers, speed
        self._begin(0)
        self._is_file = _check_file(source)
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
        self,
        stopped: Event,
        on_header: Callable[[], None],
        on_end: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        """Reads until nothing more can come, or `stopped` is set. `say` gets notes for people."""
        if self._inbox:
            on_header()  # the page says what to check while nothing comes
            return self._follow_client(stopped, say)
        is_stored, outcome = self._is_file and _has_its_end(self._source), None
        self._follow(self._source, is_stored, stopped, on_header, say)
        while not stopped.is_set():
            stamp, (_, recording, trouble, *_) = _stamp(self._source), self.progress
            on_end()
            # A file that ended early may go on, as a log does when its tail is run again.
            before, outcome = outcome, (trouble, recording and recording.clock.edge_s)
            is_stuck = outcome == before and not _has_its_end(self._source)  # it grows past damage
            if not (self._is_file and trouble) or is_stuck:
                return
            while _stamp(self._source) == stamp:
                if stopped.wait(_POLL_S):
                    return
            say("The file has changed, and is read again.")
            self._begin(self._number + 1)
            self._follow(self._source, False, stopped, lambda: None, say)

    def _follow_client(self, stopped: Event, say: Callable[[str], None]) -> None:
        opener = partial(GsiOrigin, self._source, inbox=self._inbox)
        while not stopped.is_set():
            self._follow(opener, False, stopped, lambda: say("A match is on."), say)
            self._begin(self._number + 1)
            gc.collect()  # between two matches, nothing is on air

    def _begin(self, number: int) -> None:
        self._number, self._run = number, Run(self._reducers)
        self._clocks, self._scenes = ClockKeeper(), SceneBuilder()

    def _follow(
        self,
        source: str | Opener,
        is_stored: bool,
        stopped: Event,
        on_header: Callable[[], None],
        say: Callable[[str], None],
    ) -> None:
        """Reads one match. The one before it stays on show until this one has a step."""

        def take(record: Record) -> None:
            self._run.take(record)
            if isinstance(record, Header):
                on_header()
            elif isinstance(record, Batch):
                self._clocks.take(record)

        said, unshown, is_first_reading = None, None, True
        warn = _Warner(say)
        with closing(Feed(source, self._run.demand, None if is_stored else math.inf)) as feed:
            for recording in feed.turns(take, self._record):
                is_first_reading &= feed.is_catching_up
                status, trouble = _status(feed, is_first_reading, self._silence())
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
                if not is_first_reading:
                    warn(recording)
                if stopped.is_set():
                    return
        assert self._run.match and self._run.match.end
        warn(recording := self._record())
        self._publish("ended", self._run.match.end.problem, recording, False)

    def _silence(self) -> str:
        if not self._is_file:
            return _SILENT
        return _NOT_GROWING if self._clocks.clock else _NO_MATCH_YET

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


class _Warner:
    """Says each warning of a match once. It is the same warning if only its numbers have moved."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say, self._said = say, Counter[str]()

    def __call__(self, recording: Recording | None) -> None:
        standing = Counter[str]()
        for warning in recording.warnings if recording else ():
            words = re.sub(r"-?\d[\d,.:]*", "", warning)
            standing[words] += 1
            if standing[words] > self._said[words]:
                self._say(f"warning: {warning}")
        self._said |= standing


def _status(feed: Feed, is_first_reading: bool, silence: str) -> tuple[str, str | None]:
    """A status of `Progress`, and its trouble."""
    if feed.waiting and feed.waiting.trouble:
        return "waiting", feed.waiting.trouble
    if is_first_reading and not (feed.waiting and feed.is_silent):
        return "waiting" if feed.waiting else "reading", None
    if feed.is_silent or feed.is_catching_up:
        return "waiting", silence
    return "live", None


def _check_file(source: str) -> bool:
    """Returns whether the source is a file. One that cannot be opened is refused at once."""
    is_file = os.path.isfile(source)  # noqa: PTH113 (Path's own may raise for a URL)
    is_pipe = not is_file and os.path.exists(source) and not Path(source).is_dir()  # noqa: PTH110
    if source == STANDARD_INPUT or is_pipe:
        return False  # it can be read only once
    if not (is_file and _is_just_begun(source)):
        find_origin(source)
    return is_file


def _is_just_begun(source: str) -> bool:
    """Whether a file is too short yet to say what it is, and may still become a replay or a log."""
    with suppress(OSError), Path(source).open("rb") as file:
        head = file.read(PREAMBLE_BYTES)
        can_match = any(magic.startswith(head[: len(magic)]) for magic in (MAGIC, LOG_MAGIC))
        return can_match and len(head) < PREAMBLE_BYTES
    return False


def _has_its_end(source: str) -> bool:
    """Whether a file's writer has closed it. It is then read as stored, which is twice as fast."""
    if _is_just_begun(source):
        return False
    with suppress(OSError), Path(source).open("rb") as file:
        head = file.read(PREAMBLE_BYTES)
        if head.startswith(MAGIC):
            file.seek(int.from_bytes(head[len(MAGIC) :][:4], "little"))  # to the closing summary
            return int.from_bytes(file.read(1)) & ~COMPRESSED == Command.FILE_INFO
        if head.startswith(LOG_MAGIC):
            last = frame_before(file, file.seek(0, os.SEEK_END))
            return last is not None and last.kind == Kind.END
        return True  # it is compressed, which no recording is while it grows
    return False


def _stamp(source: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = Path(source).stat()
        return status.st_size, status.st_mtime_ns
    return None
