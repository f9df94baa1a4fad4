"""Follows a broadcast's protocol: which body to ask for next, when to wait and when to rejoin.

- At first, a relay that cannot be reached or answers 404 is tried for 10 s, or for ever if there is
  no idle timeout. A certificate or a proxy that is in the way ends it at once; later it does not.
- A 5xx, a 429, a half-sent body and one of zeros are tried again, with pauses that double up to
  5 s, or as `Retry-After` asks, up to 30 s. A fragment that is not there yet (404 or 405) is asked
  for at least once a second.
- A fragment that is missing for 10 s is asked for under a new query string, which a cache that
  holds a 404 has not seen. After 20 s the reading rejoins at a later full fragment, with a gap. If
  /sync lists the missing fragment, it waits up to 60 s first.
- A delta that does not follow from the packet before it rejoins at the next full fragment too.
- A new signup rejoins from its `start`.
- Six zeros are a valid Stop. They end the match only if they come twice and nothing follows them.

An idle timeout under 30 s shortens the waits of 10 s to a third of itself, and the others alike.
"""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from itertools import count, islice
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from gem_stream.errors import DamageError
from gem_stream.sources.broadcast import ZERO_STOP, Body, read_body
from gem_stream.sources.http import Blocked, Unavailable
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.sources.relay import Relay

PROTOCOL = 5
FIRST_FRAGMENT = 1
_FIRST_PAUSE_S = 0.05
_LONGEST_POLL_S = 1.0  # for a fragment that is not there yet
_LONGEST_RETRY_AFTER_S = 30
_CHECK_EVERY_S = 10.0  # while a fragment is missing; a third of the idle timeout, if that is less
_CHECKS_BEFORE_SKIP = 2  # fragments reach a relay out of order, and a cache may hold a 404
_CHECKS_IF_LISTED = 6  # for a fragment that the relay's /sync says it has
_TRIES_TO_PROBE = 3
_STARTED_ANEW = "the broadcast started anew"
_NOT_YET = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)


class Sync(msgspec.Struct, frozen=True):
    fragment: int
    signup_fragment: int
    maxtick: float | None = None
    protocol: int = PROTOCOL
    token_redirect: str | None = None

    @property
    def signup(self) -> tuple[int, str | None]:
        return self.signup_fragment, self.token_redirect

    def path(self, number: int, kind: str) -> str:
        folder = quote((self.token_redirect or "").strip("/"))
        return f"{folder}/{number}/{kind}".lstrip("/")


class Rejoin(NamedTuple):
    """Fragments were skipped. A `full` comes next, after a new `start` if there is one."""

    cause: str


class _MustRejoin(Exception):
    def __init__(self, sync: Sync, cause: str) -> None:
        self.sync, self.cause = sync, cause


def read_sync(answer: bytes) -> Sync:
    try:
        sync = msgspec.json.decode(answer, type=Sync, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise DamageError("this is no broadcast: its /sync does not name a fragment") from None
    if sync.protocol != PROTOCOL:
        raise DamageError(
            f"the broadcast's protocol is version {sync.protocol}, and only {PROTOCOL} is known"
        )
    return sync


class Fragments:
    """Iterate for bodies, from the earliest on offer. It never ends: stop at the Stop frame."""

    def __init__(self, relay: Relay, timer: IdleTimer) -> None:
        self._relay, self._timer = relay, timer
        self._check_s = min(_CHECK_EVERY_S, timer.timeout_s / 3)
        self._lost: str | None = None
        self.newest_tick: float | None = None  # that the relay held, when it was last asked

    def reject_body(self, cause: str) -> None:
        """Say that the last body did not follow from the one before. A later `full` is sought."""
        self._lost = cause

    def __iter__(self) -> Iterator[Body | Rejoin]:
        sync, signup = self._first_sync(), None
        while True:
            try:
                if sync.signup != signup:
                    yield self._fetch(sync, sync.signup_fragment, "start")
                    signup = sync.signup
                yield self._fetch(sync, sync.fragment, "full")
                for number in count(sync.fragment):
                    self._lost = None
                    yield self._fetch(sync, number, "delta")
                    if self._lost:
                        raise self._await_rejoin(sync, number, self._lost)
            except _MustRejoin as rejoin:
                sync = rejoin.sync
                yield Rejoin(rejoin.cause)

    def _first_sync(self) -> Sync:
        """A wrong address ends it soon, unless the reader waits for ever: it is then only told."""
        pauses = self._doubling_pauses()
        while True:
            began = time.monotonic()
            try:
                return self._rewind(self._sync(FIRST_FRAGMENT), FIRST_FRAGMENT)
            except Blocked as trouble:
                raise DamageError(str(trouble)) from None
            except Unavailable as trouble:
                is_unknown = trouble.status in (None, HTTPStatus.NOT_FOUND)
                reason = f"/sync: {trouble}"
                if is_unknown and self._timer.silent_s >= self._check_s:
                    reason = (
                        f"no broadcast is here: {trouble}. Check the URL, and that the broadcast "
                        "has begun; a replay's URL must be downloaded first"
                    )
                    if math.isfinite(self._timer.timeout_s):
                        raise DamageError(reason) from None
                self._pause(next(pauses), trouble, began, reason)

    def _fetch(self, sync: Sync, number: int, kind: str) -> Body:
        """Ask until it comes. Raises _MustRejoin if it is lost and a later one can be joined."""
        checks, pauses = 0, self._doubling_pauses()
        while True:
            began = time.monotonic()
            try:
                body = self._get_body(sync, number, kind)
                break
            except Unavailable as error:
                trouble, reason = error, f"{number}/{kind}: {error}"
            if self._timer.silent_s >= (checks + 1) * self._check_s:
                checks += 1
                may_skip = kind != "start" and self._may_skip(number, checks)
                rejoin = self._find_rejoin(sync, number, f"fragment {reason}", may_skip)
                with suppress(Unavailable, DamageError):
                    body = self._get_body(sync, number, kind, bypass_cache=True)
                    break
                if rejoin:
                    raise rejoin
            is_usual = kind == "delta" and trouble.status == HTTPStatus.NOT_FOUND
            self._pause(next(pauses), trouble, began, "" if is_usual else reason)
        self._timer.reset()
        return body

    def _may_skip(self, number: int, checks: int) -> bool:
        if checks < _CHECKS_BEFORE_SKIP:
            return False
        if checks >= _CHECKS_IF_LISTED or self._timer.left_s <= self._check_s:
            return True
        try:
            return self._sync(number).fragment != number
        except Unavailable:
            return False

    def _await_rejoin(self, sync: Sync, number: int, cause: str) -> _MustRejoin:
        while not (rejoin := self._find_rejoin(sync, number, cause, may_skip=True)):
            self._timer.wait(min(_LONGEST_POLL_S, self._check_s), f"{cause}; no full one follows")
        return rejoin

    def _find_rejoin(
        self, sync: Sync, number: int, cause: str, may_skip: bool
    ) -> _MustRejoin | None:
        """Where to go on if the broadcast has started anew, or else after fragment `number`."""
        with suppress(Unavailable):
            earliest = self._sync(FIRST_FRAGMENT)
            if earliest.signup != sync.signup:
                return _MustRejoin(self._rewind(earliest, FIRST_FRAGMENT), _STARTED_ANEW)
            if may_skip and (later := self._sync(number + 1)).fragment > number:
                return _MustRejoin(self._rewind(later, number + 1), cause)
        return None

    def _sync(self, fragment: int) -> Sync:
        sync = read_sync(self._relay.get("sync", fragment=fragment))
        self.newest_tick = sync.maxtick
        return sync

    def _rewind(self, sync: Sync, wanted: int) -> Sync:
        """A relay or its cache may ignore which fragment was asked for, and yet have that one."""
        wanted = max(wanted, sync.signup_fragment)
        if sync.fragment > wanted and self._has(sync, wanted, "full"):
            return msgspec.structs.replace(sync, fragment=wanted)
        return sync

    def _has(self, sync: Sync, number: int, kind: str) -> bool:
        for pause_s in islice(self._doubling_pauses(), _TRIES_TO_PROBE):
            try:
                read_body(self._relay.get(sync.path(number, kind)))
                return True
            except DamageError:
                break
            except Unavailable as trouble:
                if trouble.status in _NOT_YET:
                    break
            time.sleep(pause_s)
        return False

    def _get_body(self, sync: Sync, number: int, kind: str, bypass_cache: bool = False) -> Body:
        data = self._relay.get(path := sync.path(number, kind), bypass_cache)
        # Zeros are also what a faulty cache or disk gives, and a Stop cannot be taken back.
        if data == ZERO_STOP and (
            kind != "delta" or self._relay.get(path) != data or self._has(sync, number + 1, kind)
        ):
            raise Unavailable("the body is zeros")
        try:
            return read_body(data)
        except DamageError as error:
            raise Unavailable(str(error)) from None

    def _doubling_pauses(self) -> Iterator[float]:
        pause_s = _FIRST_PAUSE_S
        while True:
            yield pause_s
            pause_s = min(2 * pause_s, self._check_s / 2)

    def _pause(self, pause_s: float, trouble: Unavailable, began: float, reason: str) -> None:
        if trouble.status in _NOT_YET:
            pause_s = min(pause_s, _LONGEST_POLL_S)
        asked_s = min(trouble.retry_after_s, _LONGEST_RETRY_AFTER_S)
        self._timer.wait(max(pause_s, asked_s), reason, since=began)
