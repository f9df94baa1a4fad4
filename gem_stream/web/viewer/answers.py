"""Answers for a moment, and streams of them. A slow client misses states, and delays nobody."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

import msgspec

from gem_stream.errors import UsageError
from gem_stream.events.facts import SLOTS
from gem_stream.game_time import parse_time
from gem_stream.web.viewer.reader import Progress, Reader
from gem_stream.web.viewer.state import empty_state, state_at

_TICK_S = 0.1  # between states, where the wall clock moves the moment and not the source
_REPEAT_S = 5.0  # so that a client can tell a quiet match from a lost server
_MOST_KEPT = 64
_PARAMETERS = "There are delay, at, elapsed and slot."


class Query(NamedTuple):
    at: float | None = None  # a game time
    elapsed: float | None = None
    delay: float = 0
    slot: int | None = None

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Query":
        """Refuses what it does not know, as a mistyped delay would go on air as none."""
        given: dict[str, str] = {}
        for name, value in pairs:
            if name not in cls._fields:
                hint = "Did you mean delay?" if is_like_delay(name) else _PARAMETERS
                raise UsageError(f"there is no parameter {name!r}. {hint}")
            if given.setdefault(name, value) != value:
                raise UsageError(f"{name} is given twice")
        at, elapsed, delay, slot = map(given.get, cls._fields)
        if at is not None and elapsed is not None:
            raise UsageError("give at or elapsed, not both")
        if slot not in (None, *map(str, range(SLOTS))):
            raise UsageError(f"a slot is 0 to {SLOTS - 1}, not {slot!r}")
        return cls(
            None if at is None else parse_time(at),
            None if elapsed is None else _seconds("elapsed", elapsed),
            0 if delay is None else _seconds("delay", delay),
            None if slot is None else int(slot),
        )


def is_like_delay(name: str) -> bool:
    return "delay" in name.lower() or bool(get_close_matches(name.lower(), ["delay"], cutoff=0.75))


def _seconds(name: str, text: str) -> float:
    with suppress(UsageError):
        if (seconds := parse_time(text)) >= 0:
            return seconds
    raise UsageError(f"{name} is seconds from 0, such as 120, not {text!r}")


class Answers:
    """Makes the states that clients ask for. All but the constructor runs in the event loop."""

    def __init__(self, reader: Reader, is_closing: Callable[[], bool]) -> None:
        self._reader, self._is_closing = reader, is_closing
        self._changed = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._kept_for: Progress | None = None
        self._kept: dict[tuple[object, ...], bytes] = {}  # clients at one moment share its state
        self._shown_s: dict[tuple[int, float], float] = {}  # by the match's number and the delay
        reader.on_change = self._tell_the_loop

    async def wait_for(self, is_ready: Callable[[Progress], object]) -> Progress:
        while not (is_ready(progress := self._reader.progress) or self._is_closing()):
            await self._next_change(progress)
        return progress

    async def one(self, query: Query) -> bytes:
        """The state, once all that the source has so far is read."""
        progress = await self.wait_for(lambda progress: progress.status != "reading")
        return self._state(progress, query)

    async def news(self, query: Query, is_known: Callable[[bytes], bool]) -> bytes:
        """The state now, unless the client has it. Then it waits for a change, or for a tick."""
        if not is_known(state := self._state(progress := self._reader.progress, query)):
            return state
        await self._next_change(progress)
        return self._state(self._reader.progress, query)

    async def stream(self, query: Query) -> AsyncIterator[bytes]:
        """The states as server-sent events: one at each change, and at least one every 5 s."""
        yield b"retry: 1000\n\n"
        sent, repeat = b"", 0.0
        while not self._is_closing():
            progress, state = self._reader.progress, sent
            with suppress(UsageError):  # the next match of a series has not reached `at` yet
                state = self._state(progress, query)
            if state != sent or (state and time.monotonic() >= repeat):
                sent, repeat = state, time.monotonic() + _REPEAT_S
                yield b"data: " + state + b"\n\n"
            await self._next_change(progress)

    def _edge_s(self, progress: Progress, delay_s: float) -> float | None:
        """The latest moment to show. It never goes back when a source goes on after a silence."""
        key = progress.number, delay_s
        shown_s = self._shown_s.pop(key, None)
        if (edge_s := self._reader.edge_s(progress, delay_s)) is not None:
            if not (progress.recording and edge_s == progress.recording.clock.edge_s):
                edge_s = math.floor(edge_s / _TICK_S) * _TICK_S
            shown_s = max(edge_s, shown_s or 0)
        if shown_s is not None:
            self._shown_s[key] = shown_s
        if len(self._shown_s) > _MOST_KEPT:
            del self._shown_s[next(iter(self._shown_s))]  # the longest unused
        return shown_s

    def _state(self, progress: Progress, query: Query) -> bytes:
        edge_s = self._edge_s(progress, query.delay)
        recording, moment_s = progress.recording, edge_s
        if query.at is not None:
            if recording is None or edge_s is None:
                raise UsageError("nothing of the match is known yet")
            moment_s = recording.moment_of(query.at, edge_s)
        elif query.elapsed is not None and edge_s is not None:
            moment_s = min(query.elapsed, edge_s)
        is_behind = recording is not None and edge_s != recording.clock.edge_s
        is_held_back = is_behind and query.delay > 0
        if progress is not self._kept_for or len(self._kept) > _MOST_KEPT:
            self._kept_for, self._kept = progress, {}
        key = moment_s, query.slot, is_behind, is_held_back
        if key not in self._kept:
            if recording is None or moment_s is None:
                state = empty_state()
            else:
                state = state_at(recording, moment_s, query.slot)
            is_playing = is_behind and not progress.is_catching_up
            state["overlays"] = recording.scene.overlays if recording else []
            state["source"] = {
                "status": "live" if is_playing else progress.status,
                "is_catching_up": progress.is_catching_up,
                "trouble": None if is_playing else progress.trouble,
                "warnings": recording.warnings if recording and not is_held_back else [],
            }
            self._kept[key] = msgspec.json.encode(state)
        return self._kept[key]

    async def _next_change(self, seen: Progress) -> None:
        """Waits for the progress to change, or at most for a tick."""
        self._loop = asyncio.get_running_loop()
        if self._reader.progress is not seen:
            return await asyncio.sleep(0)
        with suppress(TimeoutError):
            async with asyncio.timeout(_TICK_S):
                await self._changed.wait()

    def _tell_the_loop(self) -> None:
        if self._loop:
            with suppress(RuntimeError):  # it has closed
                self._loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
