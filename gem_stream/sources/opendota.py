"""OpenDota's API: a match's document, and the request that gives it the replay's address.

OpenDota allows 60 calls a minute and 3,000 a day, or 300 a minute with a key, whose calls it may
charge for. A parsed match takes one call. A request to parse counts as ten, and each check on it as
one or two. Once the daily limit is used up or the key is refused, no more calls are made.

This follows OpenDota's source code of August 2026, and has been tested only against a stand-in.
"""

import json
import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote

import msgspec

from gem_stream.errors import SourceError
from gem_stream.sources.http import Client, address_in, below, secret_in
from gem_stream.sources.retries import LATER, STALL_S, retrying

T = TypeVar("T")

URL_VARIABLE, KEY_VARIABLE = "GEM_STREAM_OPENDOTA_URL", "GEM_STREAM_OPENDOTA_KEY"
_DEFAULT_URL = "https://api.opendota.com/api"
_CALLS_A_MINUTE, _CALLS_A_MINUTE_WITH_KEY = 60, 300  # OpenDota's limits
_REQUEST_CALLS = 10  # what a request to parse counts as
_PARSE_S = 60  # the wait for a parse, after which the replay's address alone will do
_ADDRESS_S = 300  # the wait for that address
_FIRST_POLL_S, _LONGEST_POLL_S = 2.0, 15.0


class Document(msgspec.Struct):
    """The keys of a match's document that a download needs, and all its bytes."""

    match_id: int
    replay_url: str | None = None
    start_time: float | None = None
    duration: float | None = None
    version: int | None = None  # of OpenDota's parser, once that has read the replay
    text: bytes = b""

    @property
    def age_s(self) -> float | None:
        """The time since the match ended."""
        return time.time() - self.start_time - (self.duration or 0) if self.start_time else None

    def adds_to(self, older: "Document") -> bool:
        """Whether this one has the replay's address or the parse, where the older one has not."""
        has_new_address = self.replay_url and not older.replay_url
        return bool(has_new_address or (self.version and not older.version))


class _Job(msgspec.Struct, rename="camel"):
    job_id: int | str


class _Request(msgspec.Struct):
    job: _Job


def read_document(text: bytes) -> Document | None:
    """None if it is no match's document."""
    document = _decode(text, Document)
    return document and msgspec.structs.replace(document, text=text)


class OpenDota:
    """The API's client. Use one for all the matches of a run, as it keeps the rate limit."""

    def __init__(self, on_wait: Callable[[str], None]) -> None:
        self._url, self._key = address_in(URL_VARIABLE, _DEFAULT_URL), secret_in(KEY_VARIABLE)
        self._on_wait = on_wait
        secrets = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = Client("OpenDota", STALL_S, secrets)
        self._limit = _CALLS_A_MINUTE_WITH_KEY if self._key else _CALLS_A_MINUTE
        self._calls = deque([-math.inf] * self._limit, self._limit)  # when the latest were made
        self._refusal: str | None = None  # a refusal that every later call would get too

    def close(self) -> None:
        self._client.close()

    def document(self, match_id: int) -> Document | None:
        """None if OpenDota does not know the match."""
        if (text := self._call("GET", f"matches/{match_id}")) is None:
            return None
        if (document := read_document(text)) and document.match_id == match_id:
            return document
        raise SourceError(f"OpenDota's answer is not this match's document: {LATER}")

    def parse(self, match_id: int) -> Document | None:
        """Has OpenDota look the match up and parse it. Returns the document after that.

        The parse is worth a short wait, as `verify --against` compares what it adds.
        """
        answer = self._call("POST", f"request/{match_id}", _REQUEST_CALLS)
        if not (request := _decode(answer or b"", _Request)):
            return self.document(match_id)
        began, pause_s = time.monotonic(), _FIRST_POLL_S
        while (waited_s := time.monotonic() - began) < _ADDRESS_S:
            self._on_wait(f"waiting for OpenDota to parse it ({waited_s:.0f} of {_ADDRESS_S} s)")
            time.sleep(min(pause_s, _ADDRESS_S - waited_s))
            pause_s = min(2 * pause_s, _LONGEST_POLL_S)
            job = self._call("GET", f"request/{quote(str(request.job.job_id), safe='')}")
            is_done = _decode(job or b"", dict) is None  # a finished job leaves the queue
            if is_done or time.monotonic() - began >= _PARSE_S:
                document = self.document(match_id)
                if is_done or (document and document.replay_url):
                    return document
        raise SourceError(
            f"OpenDota has not found its replay in {_ADDRESS_S} s, and is still looking: {LATER}"
        )

    def _call(self, method: str, path: str, calls: int = 1) -> bytes | None:
        """The answer's body, or None for a 404."""
        return retrying(lambda: self._call_once(method, path, calls), self._on_wait)

    def _call_once(self, method: str, path: str, calls: int) -> bytes | None:
        if self._refusal:
            raise SourceError(self._refusal)
        self._await_turn(calls)
        answer = self._client.read(below(self._url, path), method)
        status, body = answer.status, answer.body
        if status in (HTTPStatus.OK, HTTPStatus.NOT_FOUND):
            return body if status == HTTPStatus.OK else None
        if status == HTTPStatus.TOO_MANY_REQUESTS and b"daily" in body:
            remedy = f"try again tomorrow, or put an API key in {KEY_VARIABLE}"
            self._refusal = f"OpenDota's daily limit of calls is used up: {remedy}"
        elif self._key and status in (400, 401, 403) and b"key" in body.lower():
            self._refusal = f"OpenDota refuses the API key: correct or unset {KEY_VARIABLE}"
        elif answer.is_passing:
            raise answer.as_trouble()
        raise SourceError(self._refusal or f"{answer.summary}: {LATER}")

    def _await_turn(self, calls: int) -> None:
        """Spaces the calls evenly, and lets no minute hold more than the limit."""
        due = max(self._calls[-1] + 60 / self._limit, self._calls[calls - 1] + 60)
        time.sleep(max(due - time.monotonic(), 0))
        self._calls.extend([time.monotonic()] * calls)


def _decode(text: bytes, kind: type[T]) -> T | None:
    """None if it is of another form. `json` also reads the UTF-16 that PowerShell saves."""
    with suppress(ValueError, RecursionError, msgspec.ValidationError):
        return msgspec.convert(json.loads(text), kind)
    return None
