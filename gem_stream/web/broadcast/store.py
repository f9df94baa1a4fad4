"""The bodies that have been broadcast so far, and the relay's answer to /sync."""

import gzip
import threading
import time
from bisect import bisect_left, bisect_right
from typing import IO, Any, NamedTuple

from gem_stream.sources.fragments import FIRST_FRAGMENT, PROTOCOL
from gem_stream.web.broadcast.fragmenter import FRAGMENT_S, Fragment
from gem_stream.wire.ids import TICKS_PER_SECOND

_SIGNUP = 0
_JOIN_BEHIND = 7  # fragments, as Valve's relay keeps a plain /sync behind the newest


class _Arrival(NamedTuple):
    tick: int
    endtick: int
    when: float


class FragmentStore:
    """Bodies wait in `file`, gzipped, so that a whole match stays on offer in little memory."""

    def __init__(self, file: IO[bytes], start: bytes, map_name: str) -> None:
        self._file, self._map, self._lock = file, map_name, threading.Lock()
        self._places: dict[tuple[int, str], tuple[int, int]] = {}
        self._arrivals: dict[int, _Arrival] = {}
        self._ready: list[int] = []  # the fragments that have a full
        self._put(_SIGNUP, "start", start)

    def add(self, fragment: Fragment) -> None:
        number = FIRST_FRAGMENT + len(self._arrivals)
        if fragment.full:
            self._put(number, "full", fragment.full)
        self._put(number, "delta", fragment.delta)
        with self._lock:
            self._arrivals[number] = _Arrival(fragment.tick, fragment.endtick, time.monotonic())
            if fragment.full:
                self._ready.append(number)

    def gzipped(self, number: int, kind: str) -> bytes | None:
        with self._lock:
            if (number, kind) not in self._places:
                return None
            offset, size = self._places[number, kind]
            self._file.seek(offset)
            return self._file.read(size)

    def sync(self, first: int | None) -> dict[str, Any] | None:
        """Where to join: from fragment `first` on, or near the newest. None if nowhere yet."""
        with self._lock:
            newest = len(self._arrivals)
            if first is None:
                at = bisect_right(self._ready, newest - _JOIN_BEHIND) - 1
            else:
                at = bisect_left(self._ready, first)
            if not 0 <= at < len(self._ready):
                return None
            joined, last = self._arrivals[self._ready[at]], self._arrivals[newest]
            return {
                "tick": joined.tick,
                "endtick": joined.endtick,
                "maxtick": last.endtick,
                "rtdelay": round(time.monotonic() - joined.when, 3),
                "rcvage": round(time.monotonic() - last.when, 3),
                "fragment": self._ready[at],
                "signup_fragment": _SIGNUP,
                "tps": TICKS_PER_SECOND,
                "keyframe_interval": FRAGMENT_S,
                "map": self._map,
                "protocol": PROTOCOL,
            }

    def _put(self, number: int, kind: str, body: bytes) -> None:
        packed = gzip.compress(body, compresslevel=1)
        with self._lock:
            self._places[number, kind] = self._file.seek(0, 2), len(packed)
            self._file.write(packed)
