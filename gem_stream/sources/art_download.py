"""Downloads the icons of heroes and items, each whole or not at all."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from gem_stream.atomic import make_folder, replacing
from gem_stream.errors import SourceError
from gem_stream.sources.http import Client, Unavailable, address_in, below
from gem_stream.sources.retries import STALL_S, retrying

URL_VARIABLE = "GEM_STREAM_ART_URL"
_DEFAULT_URL = "https://cdn.cloudflare.steamstatic.com/apps/dota2/images/dota_react"
_HOST = "the icons' server"
_ABSENT = HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE
_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND"


class ArtServer:
    def __init__(self, on_wait: Callable[[str], None]) -> None:
        self._url, self._on_wait = address_in(URL_VARIABLE, _DEFAULT_URL), on_wait
        self._client = Client(_HOST, STALL_S)

    def close(self) -> None:
        self._client.close()

    def save(self, place: str, folder: Path) -> bool:
        """False if the server has no picture there. Trouble that stays raises SourceError."""
        if not (picture := retrying(lambda: self._get(place), self._on_wait)):
            return False
        make_folder((folder / place).parent)
        with replacing(folder / place) as draft:
            draft.write_bytes(picture)
        return True

    def _get(self, place: str) -> bytes | None:
        answer = self._client.read(below(self._url, place))
        if answer.is_passing:
            raise answer.as_trouble()
        if answer.status not in (HTTPStatus.OK, *_ABSENT):
            raise SourceError(f"{answer.summary}: check {URL_VARIABLE}")
        if answer.status in _ABSENT or not answer.body.startswith(_PNG_START):
            return None  # some servers send their page for a missing file with status 200
        if _PNG_END not in answer.body:
            raise Unavailable(f"{_HOST} sent only a part of {place}")
        return answer.body
