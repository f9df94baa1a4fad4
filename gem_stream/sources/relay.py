"""One request to a broadcast's relay, and what each kind of answer means."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from http import HTTPStatus

import httpx

from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.limits import MAX_BODY_BYTES
from gem_stream.sources.compression import GZIP, decompress
from gem_stream.sources.idle_timeout import IdleTimer

SECRET_VARIABLE = "GEM_STREAM_RELAY_SECRET"
_SECRET_HEADER = "X-Origin-Auth"
_MAX_REDIRECTS = 5
_LONGEST_RETRY_AFTER_S = 30
_STALL_S = 10.0  # with no byte at all
_SHORTEST_ANSWER_S, _LONGEST_ANSWER_S = 1.0, 30.0  # the time allowed for a whole answer
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_TRANSIENT = (404, 405, 408, 429)


class Unavailable(Exception):
    """It may work later. The message never quotes the relay, which could repeat the secret."""

    def __init__(self, reason: str, status: int | None = None, retry_after_s: float = 0) -> None:
        super().__init__(reason)
        self.status, self.retry_after_s = status, retry_after_s


def parse_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        url.host.encode("idna")
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if not url.host or not 0 <= (url.port or 0) < 1 << 16:
        raise SourceError("the broadcast's URL is malformed: it should be http://HOST/TOKEN")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/sync") or "/", fragment=None)


def public_name(url: httpx.URL) -> str:
    """Without a password or a query, either of which may be a secret."""
    return f"{url.scheme}://{url.netloc.decode()}{url.path}"


class Relay:
    def __init__(self, url: httpx.URL, timer: IdleTimer) -> None:
        self._url, self._timer = url, timer
        self._secret = os.environ.get(SECRET_VARIABLE, "").strip()
        if not (self._secret.isascii() and self._secret.isprintable()):
            raise UsageError(f"{SECRET_VARIABLE} holds characters that HTTP cannot carry")
        self._client = self._new_client()

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, bypass_cache: bool = False, **query: int) -> bytes:
        """Raises Unavailable if asking again may help, and DamageError if it cannot.

        A thread makes the request, because httpx times only each read, and a relay that sends a
        byte now and then would pass that test for ever.
        """
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{path}")
        if bypass_cache:  # a cache has no answer for an address that it has never seen
            query["fresh"] = time.time_ns()
        answer, client = Future[bytes](), self._client

        def ask() -> None:
            try:
                answer.set_result(self._get(client, url.copy_merge_params(query) if query else url))
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=ask, name="gem-stream request", daemon=True).start()
        allowed_s = min(max(self._timer.left_s, _SHORTEST_ANSWER_S), _LONGEST_ANSWER_S)
        if wait([answer], allowed_s).done:
            return answer.result()
        self._client = self._new_client()
        client.close()  # which ends the thread
        raise Unavailable("the relay stalls")

    def _new_client(self) -> httpx.Client:
        return httpx.Client(
            headers={"Accept-Encoding": "gzip", "User-Agent": "gem-stream"},
            timeout=min(_STALL_S, self._timer.timeout_s / 3),
            trust_env=self._url.host not in _LOOPBACK,  # a proxy cannot reach our own machine
        )

    def _get(self, client: httpx.Client, url: httpx.URL) -> bytes:
        try:
            with closing(self._send(client, url)) as response:
                self._check(response)
                return self._read(response, url.path)
        except httpx.TimeoutException:
            raise Unavailable("the relay stalls") from None
        except httpx.ConnectError as error:
            raise Unavailable(f"the relay cannot be reached ({error})") from None
        except (httpx.UnsupportedProtocol, httpx.InvalidURL, UnicodeError):
            raise DamageError("the relay redirects to an address that is not valid") from None
        except httpx.HTTPError:
            raise Unavailable("the relay broke off its answer") from None

    def _send(self, client: httpx.Client, url: httpx.URL) -> httpx.Response:
        """Redirects are followed here, because httpx would hand the secret to any host."""
        for _ in range(_MAX_REDIRECTS + 1):
            is_own_host = (url.scheme, url.netloc) == (self._url.scheme, self._url.netloc)
            headers = {_SECRET_HEADER: self._secret} if self._secret and is_own_host else {}
            request = client.build_request("GET", url, headers=headers)
            response = client.send(request, stream=True)
            if response.next_request is None:
                return response
            response.close()
            url = response.next_request.url
        raise DamageError(f"the relay redirects more than {_MAX_REDIRECTS} times")

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        if status == HTTPStatus.OK:
            return
        answer = f"the relay answers {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            remedy = "it refuses the secret in" if self._secret else "if it has a secret, put it in"
            raise DamageError(f"{answer}: {remedy} {SECRET_VARIABLE}")
        if status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _TRANSIENT:
            raise DamageError(f"{answer}, which is no part of the broadcast protocol")
        asked = response.headers.get("Retry-After", "")
        wait_s = min(float(asked), _LONGEST_RETRY_AFTER_S) if asked.isdecimal() else 0
        raise Unavailable(answer, status, wait_s)

    def _read(self, response: httpx.Response, path: str) -> bytes:
        """httpx's own gunzip has no bound, and takes half a stream for a whole one."""
        declared = response.headers.get("Content-Length", "")
        _check_size(float(declared) if declared.isdecimal() else 0, path)
        body = _gather(response.iter_raw(), path)
        if not GZIP.magic.match(body):
            return body
        try:
            return _gather(decompress([body], GZIP), path)
        except _Oversized:
            raise
        except DamageError as error:
            raise Unavailable(str(error)) from None


class _Oversized(DamageError):
    pass


def _gather(pieces: Iterator[bytes], path: str) -> bytes:
    body = bytearray()
    for piece in pieces:
        body += piece
        _check_size(len(body), path)
    return bytes(body)


def _check_size(size: float, path: str) -> None:
    if size > MAX_BODY_BYTES:
        limit = f"{MAX_BODY_BYTES >> 20} MiB"
        raise _Oversized(f"the relay's {path.rpartition('/')[2]} is past the size limit of {limit}")
