"""Posts a stored match to a listener, at the pace and with the patience of the game's client."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from itertools import chain, pairwise

import httpx
import msgspec

from gem_stream.errors import UsageError
from gem_stream.events.batch import Record
from gem_stream.gsi.bodies import Json, bodies
from gem_stream.gsi.posts import STATE_PREFIX, GameState
from gem_stream.gsi.settings import HOST, TOKEN_VARIABLE, find_token, port_of
from gem_stream.sources.http import web_address

_TIMEOUT_S, _RETRY_S = 5.0, 0.2


class Rehearsal:
    """`on_waiting` is called when the listener stops answering."""

    def __init__(self, url: str, speed: float, on_waiting: Callable[[], None]) -> None:
        if url.lower().startswith("gsi:"):
            url = f"http://{HOST}:{port_of(url)}/"
        if not (address := web_address(url)):
            raise UsageError(f"--gsi takes the listener's URL, such as http://{HOST}:3000/")
        self._url, self._speed, self._on_waiting = address, speed, on_waiting
        self._auth, self._is_waiting = {"token": find_token()}, False

    def run(self, records: Iterable[Record]) -> bool:
        """Returns whether the match's end was posted.

        The match waits for a listener only at its start and end, or at an infinite speed always.
        """
        began_at, start_s, state = int(time.time()), None, ""
        with httpx.Client(trust_env=False, timeout=_TIMEOUT_S) as client:
            for body, is_last in _marking_the_last(bodies(records, began_at)):
                played_s = (body["provider"]["timestamp"] - began_at) / self._speed
                if start_s is None:
                    self._insist(client, {"provider": body["provider"], "player": {}})  # the menu
                    start_s = time.monotonic() - played_s
                time.sleep(max(start_s + played_s - time.monotonic(), 0))
                is_needed = is_last or math.isinf(self._speed)
                (self._insist if is_needed else self._post)(client, body)
                state = body["map"]["game_state"]
        return state == STATE_PREFIX + GameState.POST_GAME.name

    def _insist(self, client: httpx.Client, body: Json) -> None:
        while not self._post(client, body):
            time.sleep(_RETRY_S)

    def _post(self, client: httpx.Client, body: Json) -> bool:
        content = msgspec.json.encode(body | {"auth": self._auth})
        headers = {"Content-Type": "application/json"}
        try:
            status = client.post(self._url, content=content, headers=headers).status_code
        except httpx.TransportError:
            status = HTTPStatus.SERVICE_UNAVAILABLE
        if status == HTTPStatus.FORBIDDEN:
            raise UsageError(f"the listener has another token: give both the same {TOKEN_VARIABLE}")
        if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise UsageError(f"the listener answers {status}: --gsi takes the port of gsi:PORT")
        was_waiting, self._is_waiting = self._is_waiting, not httpx.codes.is_success(status)
        if self._is_waiting and not was_waiting:
            self._on_waiting()
        return not self._is_waiting


def _marking_the_last(items: Iterable[Json]) -> Iterator[tuple[Json, bool]]:
    return ((item, not following) for item, following in pairwise(chain(items, [{}])))
