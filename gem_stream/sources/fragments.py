"""Follows a broadcast's protocol: which body to ask for next, when to wait and when to rejoin."""

import time
from collections.abc import Iterator
from http import HTTPStatus
from itertools import count
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from gem_stream.errors import DamageError
from gem_stream.sources.broadcast import Body, read_body
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.sources.relay import Relay, Unavailable

PROTOCOL = 5
FIRST_FRAGMENT = 1
_FIRST_PAUSE_S = 0.05
_LONGEST_POLL_S = 1.0  # for a fragment that is not there yet
_GRACE_S = 10.0  # fragments reach a relay out of order, and a cache may hold a 404 for a while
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
    """Something is lost. A whole world comes next, after a new sign-on if there is one."""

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
        self._grace_s = min(_GRACE_S, timer.timeout_s / 3)
        self._lost: str | None = None
        self.newest_tick: float | None = None  # that the relay held, when it was last asked

    def reject_body(self, cause: str) -> None:
        """The last body did not follow from the one before, so go on from a later full one."""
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
        """A wrong address is reported soon. A relay that knows the broadcast is waited for."""
        pauses = self._doubling_pauses()
        while True:
            began = time.monotonic()
            try:
                return self._sync(FIRST_FRAGMENT)
            except Unavailable as trouble:
                is_unknown = trouble.status in (None, HTTPStatus.NOT_FOUND)
                if is_unknown and self._timer.silent_s >= self._grace_s:
                    raise DamageError(
                        f"no broadcast is here: {trouble}. Check the URL, and that the broadcast "
                        "has begun; a replay's URL must be downloaded first"
                    ) from None
                self._pause(next(pauses), trouble, began, f"/sync: {trouble}")

    def _fetch(self, sync: Sync, number: int, kind: str) -> Body:
        checks, rejoin, pauses = 0, None, self._doubling_pauses()
        while True:
            began = time.monotonic()
            try:
                body = self._get_body(sync.path(number, kind))
            except Unavailable as trouble:
                if rejoin:
                    raise rejoin from None
                reason = f"{number}/{kind}: {trouble}"
                if self._timer.silent_s >= (checks + 1) * self._grace_s:
                    checks += 1
                    # Trouble other than a 404 gets twice the grace before a fragment is given up.
                    may_skip = kind != "start" and (trouble.status in _NOT_YET or checks > 1)
                    rejoin = self._find_rejoin(sync, number, f"fragment {reason}", may_skip)
                if not rejoin:  # else one last try, as it may have come in the meantime
                    is_usual = kind == "delta" and trouble.status == HTTPStatus.NOT_FOUND
                    self._pause(next(pauses), trouble, began, "" if is_usual else reason)
            else:
                self._timer.reset()
                return body

    def _await_rejoin(self, sync: Sync, number: int, cause: str) -> _MustRejoin:
        while not (rejoin := self._find_rejoin(sync, number, cause, may_skip=True)):
            self._timer.wait(min(_LONGEST_POLL_S, self._grace_s), f"{cause}; no full one follows")
        return rejoin

    def _find_rejoin(
        self, sync: Sync, number: int, cause: str, may_skip: bool
    ) -> _MustRejoin | None:
        try:
            earliest = self._sync(FIRST_FRAGMENT)
            if earliest.signup != sync.signup:
                return _MustRejoin(earliest, "the broadcast started anew")
            later = self._sync(number + 1) if may_skip else None
        except Unavailable:
            return None
        return _MustRejoin(later, cause) if later and later.fragment > number else None

    def _sync(self, fragment: int) -> Sync:
        sync = read_sync(self._relay.get("sync", fragment=fragment))
        self.newest_tick = sync.maxtick
        return sync

    def _get_body(self, path: str) -> Body:
        data = self._relay.get(path)
        try:
            return read_body(data)
        except DamageError as error:
            raise Unavailable(str(error)) from None

    def _doubling_pauses(self) -> Iterator[float]:
        pause_s = _FIRST_PAUSE_S
        while True:
            yield pause_s
            pause_s = min(2 * pause_s, self._grace_s / 2)

    def _pause(self, pause_s: float, trouble: Unavailable, began: float, reason: str) -> None:
        if trouble.status in _NOT_YET:
            pause_s = min(pause_s, _LONGEST_POLL_S)
        self._timer.wait(max(pause_s, trouble.retry_after_s), reason, since=began)
