"""One request to a broadcast's relay, and what each status means.

An answer is given up if it brings under 16 KiB in 10 s, or is not whole after 30 s or by the idle
timeout. A private relay's secret is sent as `X-Origin-Auth`, only to the URL's own scheme, host and
port, and is never printed.
"""

import time
from http import HTTPStatus

import httpx

from gem_stream.errors import DamageError, SourceError
from gem_stream.sources.http import Client, below, path_of, secret_in, web_address
from gem_stream.sources.idle_timeout import IdleTimer

SECRET_VARIABLE = "GEM_STREAM_RELAY_SECRET"
_STALL_S = 10.0
_SHORTEST_ANSWER_S, _LONGEST_ANSWER_S = 1.0, 30.0  # the time allowed for a whole answer
_NOT_NOW = HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.REQUEST_TIMEOUT


def parse_url(text: str) -> httpx.URL:
    if not (url := web_address(text)):
        raise SourceError("the broadcast's URL is malformed: it should be http://HOST/TOKEN")
    return url.copy_with(path=path_of(url).removesuffix("/sync") or "/", fragment=None)


def public_name(url: httpx.URL) -> str:
    """The URL without a password or a query, either of which may be a secret."""
    return f"{url.scheme}://{url.netloc.decode()}{path_of(url) or '/'}"


class Relay:
    def __init__(self, url: httpx.URL, timer: IdleTimer) -> None:
        self._url, self._timer = url, timer
        self._secret = secret_in(SECRET_VARIABLE)
        secrets = {"X-Origin-Auth": self._secret} if self._secret else {}
        self._client = Client("the relay", min(_STALL_S, timer.timeout_s / 3), secrets)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, bypass_cache: bool = False, **query: int) -> bytes:
        """Raises Unavailable if asking again may help, and DamageError if it cannot."""
        url = below(self._url, path)
        if bypass_cache:  # a cache has no answer for an address that it has never seen
            query["fresh"] = time.time_ns()
        answer = self._client.read(
            url.copy_merge_params(query) if query else url,
            within_s=min(max(self._timer.left_s, _SHORTEST_ANSWER_S), _LONGEST_ANSWER_S),
        )
        if answer.status == HTTPStatus.OK:
            return answer.body
        if answer.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            remedy = "it refuses the secret in" if self._secret else "if it has a secret, put it in"
            raise DamageError(f"{answer.summary}: {remedy} {SECRET_VARIABLE}")
        if answer.is_passing or answer.status in _NOT_NOW:
            raise answer.as_trouble()
        raise DamageError(f"{answer.summary}, which is no part of the broadcast protocol")
