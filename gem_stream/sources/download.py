"""Downloads a match: OpenDota's document, and the replay that it points to.

No message quotes a server, which could repeat the API key.
"""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import httpx
import msgspec

from gem_stream.atomic import make_folder, replacing
from gem_stream.errors import SourceError, UsageError
from gem_stream.limits import MAX_BODY_BYTES, MAX_DOWNLOAD_BYTES, MIB
from gem_stream.sources.content import Content
from gem_stream.sources.files import StoredFile
from gem_stream.sources.match_ids import replay_name
from gem_stream.wire.ids import MAGIC

T = TypeVar("T")

URL_VARIABLE, KEY_VARIABLE = "GEM_STREAM_OPENDOTA_URL", "GEM_STREAM_OPENDOTA_KEY"
_DEFAULT_URL = "https://api.opendota.com/api"
_CALLS_A_MINUTE, _CALLS_A_MINUTE_WITH_KEY = 60, 300  # OpenDota's limits
_WAITS_S = 1.0, 4.0  # before each further try
_RATE_WAITS_S = 2.0, 10.0, 50.0  # together they outlast the minute that OpenDota counts in
_LONGEST_RETRY_AFTER_S = 120
_STALL_S, _STALL_BYTES = 30.0, 1 << 14  # fewer bytes in that time are a stall
_MAX_REDIRECTS = 5
_LOOPBACK = "127.0.0.1", "[::1]", "localhost"
_API, _HOST = "OpenDota", "the replay's server"
_LATER = "try again later"
_EXPIRED = "Valve keeps a replay for about two weeks, so fetch a newer match"


class _Transient(SourceError):
    """Asking again may help, after each of these waits."""

    def __init__(self, message: str, waits_s: tuple[float, ...] = _WAITS_S) -> None:
        super().__init__(message)
        self.waits_s = waits_s


class _Document(msgspec.Struct):
    match_id: int
    replay_url: str | None = None


class Downloader:
    """One for all the matches of a run, as it keeps the pace of the calls to OpenDota."""

    def __init__(self, on_wait: Callable[[str], None]) -> None:
        self.share: float | None = None  # of the current download, if its length is known
        self._on_wait = on_wait
        self._url = (os.environ.get(URL_VARIABLE, "").strip() or _DEFAULT_URL).rstrip("/")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not _is_web_address(self._url):
            raise UsageError(f"{URL_VARIABLE} must be an http or https address")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds characters that HTTP cannot carry")
        self._next_call_s = -math.inf
        self._refusal: str | None = None  # one that every later call would get too
        self._client = httpx.Client(
            headers={"Accept-Encoding": "identity", "User-Agent": "gem-stream"},
            timeout=_STALL_S,
            mounts={f"all://{host}": None for host in _LOOPBACK},  # a proxy cannot reach these
        )

    def close(self) -> None:
        self._client.close()

    def fetch(self, match_id: int, folder: Path) -> dict[Path, bool]:
        """The match's two files, and whether each is new. Trouble raises SourceError."""
        replay, document = folder / replay_name(match_id), folder / f"{match_id}.opendota.json"
        is_new = {path: not (path.is_file() and path.stat().st_size) for path in (replay, document)}
        if not any(is_new.values()):
            return is_new
        text = self._retry(match_id, lambda: self._ask_opendota(match_id))
        url = _replay_url(text, match_id)
        if is_new[replay]:
            address = _checked(url, match_id)
            make_folder(folder)
            self._retry(match_id, lambda: self._save_replay(address, replay))
        if is_new[document]:
            with replacing(document) as draft:
                draft.write_bytes(text)
        return is_new

    def _retry(self, match_id: int, attempt: Callable[[], T]) -> T:
        tries = 0
        while True:
            try:
                return attempt()
            except _Transient as trouble:
                if tries >= len(trouble.waits_s):
                    raise
                cause, wait_s = str(trouble).partition(":")[0], trouble.waits_s[tries]
                self._on_wait(f"{match_id}: {cause}; trying again in {wait_s:g} s")
                time.sleep(wait_s)
                tries += 1

    def _ask_opendota(self, match_id: int) -> bytes:
        if self._refusal:
            raise SourceError(self._refusal)
        time.sleep(max(self._next_call_s - time.monotonic(), 0))
        pause_s = 60 / (_CALLS_A_MINUTE_WITH_KEY if self._key else _CALLS_A_MINUTE)
        self._next_call_s = time.monotonic() + pause_s
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        with self._get(_API, f"{self._url}/matches/{match_id}", headers) as response:
            body = b"".join(self._pieces(_API, response, MAX_BODY_BYTES))
        status, answer = response.status_code, _answer(_API, response)
        if status == httpx.codes.OK:
            return body
        if status == httpx.codes.NOT_FOUND:
            raise SourceError(f"{_API} knows no such match: check the id, or if it is new, wait")
        if status == httpx.codes.TOO_MANY_REQUESTS and b"daily" in body:
            remedy = f"try again tomorrow, or put an API key in {KEY_VARIABLE}"
            self._refusal = f"{_API}'s daily limit of calls is used up: {remedy}"
        elif self._key and status in (400, 401, 403) and b"key" in body.lower():
            self._refusal = f"{_API} refuses the API key: correct or unset {KEY_VARIABLE}"
        raise SourceError(self._refusal) if self._refusal else _failure(answer, response)

    def _save_replay(self, url: str, path: Path) -> None:
        with replacing(path) as draft:
            with self._get(_HOST, url, {}) as response, draft.open("wb") as file:
                _check_replay_status(response)
                file.writelines(self._pieces(_HOST, response, MAX_DOWNLOAD_BYTES))
            has_known_end = {"content-length", "transfer-encoding"} & response.headers.keys()
            _check_replay(draft, is_whole=bool(has_known_end))

    @contextmanager
    def _get(self, who: str, url: str, headers: dict[str, str]) -> Iterator[httpx.Response]:
        """httpx drops the key from a redirect to another host. Its own loop would read each
        redirect's body, of any size."""
        try:
            request = self._client.build_request("GET", url, headers=headers)
            for _ in range(_MAX_REDIRECTS + 1):
                with closing(self._client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        yield response
                        return
                    request = response.next_request
                if not _is_web_address(str(request.url)):
                    raise httpx.InvalidURL("")
            raise SourceError(f"{who} redirects more than {_MAX_REDIRECTS} times: {_LATER}")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise _Transient(f"{who} cannot be reached: check the connection") from None
        except httpx.TimeoutException:
            raise SourceError(f"{who} stalls: {_LATER}") from None
        except (httpx.InvalidURL, UnicodeError):
            raise SourceError(f"{who} redirects to no http or https address: {_LATER}") from None
        except httpx.HTTPError:
            raise _Transient(f"{who} broke off its answer: {_LATER}") from None

    def _pieces(self, who: str, response: httpx.Response, limit: int) -> Iterator[bytes]:
        """As they are served. httpx times each read, which a byte now and then would pass."""
        declared = int(response.headers.get("Content-Length", 0))
        too_large = SourceError(
            f"{who} sends more than the size limit of {limit // MIB} MiB, which no match needs: "
            f"{_LATER}"
        )
        if declared > limit:
            raise too_large
        size, timed_size, timed_s = 0, 0, time.monotonic()
        for piece in response.iter_raw():
            size += len(piece)
            if size > limit:
                raise too_large
            if size - timed_size >= _STALL_BYTES:
                timed_size, timed_s = size, time.monotonic()
            elif time.monotonic() - timed_s > _STALL_S:
                raise httpx.ReadTimeout("")
            self.share = size / declared if declared else None
            yield piece
        self.share = None


def _is_web_address(text: str) -> bool:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text)
        has_host = bool(url.host.encode("idna")) and 0 <= (url.port or 0) < 1 << 16
        return has_host and url.scheme in ("http", "https")
    return False


def _answer(who: str, response: httpx.Response) -> str:
    status = response.status_code
    return f"{who} answers {status} {httpx.codes.get_reason_phrase(status)}".strip()


def _failure(answer: str, response: httpx.Response, remedy: str = _LATER) -> SourceError:
    is_busy = response.status_code == httpx.codes.TOO_MANY_REQUESTS
    if not is_busy and not response.is_server_error:
        return SourceError(f"{answer}: {remedy}")
    waits_s: tuple[float, ...] = _RATE_WAITS_S if is_busy else _WAITS_S
    if (asked := response.headers.get("Retry-After", "")).isdecimal():
        waits_s = (float(asked),) * len(waits_s) if float(asked) <= _LONGEST_RETRY_AFTER_S else ()
    return _Transient(f"{answer}: {remedy}", waits_s)


def _replay_url(text: bytes, match_id: int) -> str | None:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        document = msgspec.json.decode(text, type=_Document)
        if document.match_id == match_id:
            return document.replay_url
    raise SourceError(f"{_API}'s answer is not this match's document: {_LATER}")


def _checked(url: str | None, match_id: int) -> str:
    if not url:
        raise SourceError(
            f"{_API} has no replay URL for it yet: ask for a parse at "
            f"https://www.opendota.com/request#{match_id}, then fetch it again"
        )
    if not _is_web_address(url):
        raise SourceError("its replay_url is not http or https: download it in the game instead")
    return url


def _check_replay_status(response: httpx.Response) -> None:
    answer = _answer(_HOST, response)
    if response.status_code in (403, 404, 410):
        raise SourceError(f"the replay has expired ({answer}): {_EXPIRED}")
    if response.status_code != httpx.codes.OK:
        raise _failure(answer, response, f"{_LATER}, unless it has expired. {_EXPIRED}")


def _check_replay(path: Path, is_whole: bool) -> None:
    """Where the server did not say how long it is, only its compression shows a cut."""
    try:
        content = Content(StoredFile(path), is_live=False)
        is_replay = content.head.startswith(MAGIC)
        if is_replay and not is_whole:
            deque(content.pieces(), maxlen=0)
    except SourceError:
        raise _Transient(f"the download is damaged or broke off: {_LATER}") from None
    if not is_replay:
        raise SourceError(f"{_HOST} sent an error page or another file, not a replay: {_LATER}")
