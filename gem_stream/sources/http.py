"""The HTTP client of broadcasts and downloads: redirects, size limits, stalls, proxies and TLS.

A proxy comes from HTTP_PROXY, HTTPS_PROXY or ALL_PROXY, or with none of those from the settings of
Windows or macOS. NO_PROXY lists the hosts, domains and networks to reach directly, and this machine
always is. SSL_CERT_FILE names the issuers to trust, in place of the usual ones.

No message quotes a server, which could repeat a secret.
"""

import io
import math
import os
import ssl
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from http import HTTPStatus
from ipaddress import ip_address, ip_network
from typing import BinaryIO, NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx

from gem_stream.errors import DamageError, UsageError
from gem_stream.limits import MAX_BODY_BYTES, MIB
from gem_stream.sources.compression import GZIP, decompress

_MAX_REDIRECTS = 5
_STALL_BYTES = 1 << 14  # fewer than these in a client's `stall_s` are a stall
_CHECK_S = 0.25  # on Windows, Ctrl-C is heard only between two waits
_LOOPBACK = "127.0.0.0/8", "::1"
_PROXY_SCHEMES = "http", "https", "socks5", "socks5h"


class Unavailable(Exception):
    """Asking again may help."""

    def __init__(self, cause: str, status: int | None = None, retry_after_s: float = 0) -> None:
        super().__init__(cause)
        self.status, self.retry_after_s = status, retry_after_s


class Blocked(Unavailable):
    """A proxy or a certificate is in the way. The message has the remedy, which is the user's."""


class Answer(NamedTuple):
    status: int
    summary: str  # such as "the relay answers 404 Not Found"
    retry_after_s: float
    body: bytes = b""

    @property
    def is_passing(self) -> bool:
        """Whether the server says that it is busy or out of order."""
        return self.status == HTTPStatus.TOO_MANY_REQUESTS or self.status >= 500

    def as_trouble(self) -> Unavailable:
        return Unavailable(self.summary, self.status, self.retry_after_s)


class _Request(NamedTuple):
    method: str
    url: httpx.URL
    encoding: str


class _Route(NamedTuple):
    """How a URL is reached. httpx would choose too, but it crashes on common settings."""

    scheme: str
    proxy: str | None = None
    variable: str | None = None  # that names the proxy


class Client:
    """Makes one request at a time, and gives the answer whatever its status.

    Without an answer it raises Unavailable, or DamageError if asking again cannot help.

    who: the server, as messages name it.
    secrets: headers that follow no redirect to another scheme, host or port.
    """

    def __init__(self, who: str, stall_s: float, secrets: Mapping[str, str] | None = None) -> None:
        self._who, self._stall_s, self._secrets = who, stall_s, dict(secrets or {})
        self._pools: dict[_Route, httpx.Client] = {}
        self._received = self._declared = 0.0  # bytes of the latest answer

    @property
    def share(self) -> float | None:
        """How much of the latest answer has come, if its length is known."""
        declared = self._declared  # another thread may clear it
        return self._received / declared if declared else None

    def close(self) -> None:
        """Closes the connections. A later request opens new ones."""
        while self._pools:
            self._pools.popitem()[1].close()

    def read(self, url: httpx.URL, method: str = "GET", within_s: float = math.inf) -> Answer:
        """The answer with its body. We gunzip it, as httpx has no bound and accepts a cut body."""
        file = io.BytesIO()
        answer = self._watch(_Request(method, url, "gzip"), file, MAX_BODY_BYTES, within_s)
        if GZIP.magic.match(body := file.getvalue()):
            body = b"".join(self._limited(_gunzip(body), MAX_BODY_BYTES))
        return answer._replace(body=body)

    def save(self, url: httpx.URL, file: BinaryIO, limit: int) -> Answer:
        """Writes the body as it is served, even if it is an error's."""
        return self._watch(_Request("GET", url, "identity"), file, limit, math.inf)

    def _watch(self, request: _Request, file: BinaryIO, limit: int, within_s: float) -> Answer:
        """A thread makes the request, while this one watches the clock.

        httpx times only each read, and a server that sends a byte now and then passes that test.
        """
        answer = Future[Answer]()

        def ask() -> None:
            try:
                answer.set_result(self._follow(request, file, limit))
            except Exception as error:
                answer.set_exception(error)

        self._received = self._declared = counted = 0.0
        threading.Thread(target=ask, name="gem-stream request", daemon=True).start()
        began = moved = time.monotonic()
        while not wait([answer], _CHECK_S).done:
            now = time.monotonic()
            if self._received - counted >= _STALL_BYTES:
                counted, moved = self._received, now
            if now - moved > self._stall_s or now - began > within_s:
                self.close()  # which ends the thread
                raise Unavailable(f"{self._who} stalls")
        return answer.result()

    def _follow(self, first: _Request, file: BinaryIO, limit: int) -> Answer:
        """Follows redirects. httpx would hand the secrets on, and read a body of any size."""
        method, url, encoding = first
        for _ in range(_MAX_REDIRECTS + 1):
            headers, route = {"Accept-Encoding": encoding}, _route_to(url)
            if (url.scheme, url.netloc) == (first.url.scheme, first.url.netloc):
                headers |= self._secrets
            pool = self._pool(route)
            request = pool.build_request(method, url, headers=headers)
            try:
                with closing(pool.send(request, stream=True)) as response:
                    if not (moved := response.next_request):
                        return self._receive(response, file, limit)
            except (DamageError, OSError):  # the size limit, or a file that cannot be written
                raise
            except Exception as error:
                raise self._explain(error, route) from None
            if not web_address(str(moved.url)):
                raise DamageError(f"{self._who} redirects to no http or https address")
            method, url = moved.method, moved.url
        raise DamageError(f"{self._who} redirects more than {_MAX_REDIRECTS} times")

    def _pool(self, route: _Route) -> httpx.Client:
        if not (pool := self._pools.get(route)):
            pool = self._pools[route] = httpx.Client(
                headers={"User-Agent": "gem-stream"},
                transport=httpx.HTTPTransport(_trust(route), proxy=_proxy(route)),
                timeout=httpx.Timeout(self._stall_s, connect=self._stall_s / 2),
            )
        return pool

    def _receive(self, response: httpx.Response, file: BinaryIO, limit: int) -> Answer:
        status, headers = response.status_code, response.headers
        if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            raise httpx.ProxyError(str(status))  # as httpx itself does for an https URL
        self._declared = _number(headers.get("Content-Length", ""))
        self._check_size(self._declared, limit)
        for piece in self._limited(response.iter_raw(), limit):
            self._received += file.write(piece)
        return Answer(status, _answers(self._who, status), _number(headers.get("Retry-After", "")))

    def _limited(self, pieces: Iterable[bytes], limit: int) -> Iterator[bytes]:
        size = 0
        for piece in pieces:
            self._check_size(size := size + len(piece), limit)
            yield piece

    def _check_size(self, size: float, limit: int) -> None:
        if size > limit:
            raise DamageError(f"{self._who}'s answer is past the size limit of {limit // MIB} MiB")

    def _explain(self, error: Exception, route: _Route) -> Exception:
        """One of our errors, which names whoever is at fault."""
        who, tls = self._who, _tls_cause(error)
        proxy = f"the proxy in {route.variable}" if route.proxy else "a proxy"
        match error:
            case _ if isinstance(tls, ssl.SSLCertVerificationError):
                return Blocked(
                    f"{who}'s certificate is not trusted ({tls.verify_message}). If you trust its "
                    "issuer, put the issuer's certificate in a file, and name that in SSL_CERT_FILE"
                )
            case httpx.ConnectError() if tls:
                return Unavailable(f"{who} makes no https connection ({tls.reason})")
            case httpx.ConnectError() | httpx.ConnectTimeout() if route.proxy:
                return Blocked(f"{proxy} cannot be reached. Correct or unset it")
            case httpx.ConnectError() | httpx.ConnectTimeout():
                return Unavailable(f"{who} cannot be reached ({error})")
            case httpx.ProxyError():
                return _proxy_refusal(proxy, str(error))
            case httpx.TimeoutException():
                return Unavailable(f"{who} stalls")
            case httpx.HTTPError():
                return Unavailable(f"{who} broke off its answer")
            case httpx.InvalidURL() | UnicodeError():
                return DamageError(f"{who} redirects to no http or https address")
            case _ if str(route.proxy).startswith("socks"):  # httpx lets socksio's errors through
                return Blocked(f"{proxy} does not speak SOCKS5. Correct or unset it")
        return error


def web_address(text: str) -> httpx.URL | None:
    """None unless it is a valid http or https URL."""
    return _parse(text, ("http", "https"))


def path_of(url: httpx.URL) -> str:
    """The path as it was typed, less a closing slash. httpx's own `path` undoes `%2F` and `%23`."""
    return url.raw_path.decode().partition("?")[0].rstrip("/")


def below(url: httpx.URL, path: str) -> httpx.URL:
    return url.copy_with(path=f"{path_of(url)}/{path}")


def address_in(variable: str, default: str) -> httpx.URL:
    """The URL in an environment variable, or the default if it is not set."""
    if not (url := web_address(os.environ.get(variable, "").strip() or default)):
        raise UsageError(f"{variable} must be an http or https address")
    return url


def secret_in(variable: str) -> str:
    """An environment variable's value, checked for use in a header. Empty if it is not set."""
    secret = os.environ.get(variable, "").strip()
    if not (secret.isascii() and secret.isprintable()):
        raise UsageError(f"{variable} holds characters that HTTP cannot carry")
    return secret


def _parse(text: str, schemes: tuple[str, ...]) -> httpx.URL | None:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text)
        if url.scheme in schemes and url.host.encode("idna") and 0 <= (url.port or 0) < 1 << 16:
            return url
    return None


def _number(header: str) -> float:
    return float(header) if header.isdecimal() else 0


def _answers(who: str, status: int) -> str:
    return f"{who} answers {status} {httpx.codes.get_reason_phrase(status)}".strip()


def _gunzip(body: bytes) -> Iterator[bytes]:
    try:
        yield from decompress([body], GZIP)
    except DamageError as error:
        raise Unavailable(str(error)) from None


def _route_to(url: httpx.URL) -> _Route:
    """Chooses a URL's proxy. This machine gets none, as no proxy could reach it."""
    proxies = getproxies()
    key = url.scheme if url.scheme in proxies else "all"
    networks = *_LOOPBACK, *proxies.get("no", "").split(",")
    is_direct = url.host == "localhost" or any(_is_within(url.host, each) for each in networks)
    if key not in proxies or is_direct or proxy_bypass(url.netloc.decode()):
        return _Route(url.scheme)
    return _Route(url.scheme, proxies[key].strip(), f"{key.upper()}_PROXY")


def _is_within(host: str, network: str) -> bool:
    with suppress(ValueError):  # one of the two is a name
        return ip_address(host) in ip_network(network.strip(" []"), strict=False)
    return False


def _proxy(route: _Route) -> httpx.URL | None:
    if route.proxy is None:
        return None
    if url := _parse(("" if "://" in route.proxy else "http://") + route.proxy, _PROXY_SCHEMES):
        return url
    raise Blocked(f"{route.variable} is no http, https or socks5 address. Correct or unset it")


def _proxy_refusal(proxy: str, text: str) -> Unavailable:
    """`text` starts with an HTTP proxy's status, or is httpx's sentence about a SOCKS one."""
    status = int(_number(text[:3]))
    if not status:
        return Blocked(f"{proxy} refuses ({text.rstrip('.')}). Check its address and password")
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return Unavailable(_answers(proxy, status), status)
    remedy = "Ask whoever runs it, or list the host in NO_PROXY"
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        remedy = "Give it as http://USER:PASSWORD@HOST:PORT"
    return Blocked(f"{_answers(proxy, status)}. {remedy}")


def _trust(route: _Route) -> ssl.SSLContext:
    """The issuers to trust. Plain http needs none, and so does not load them."""
    if route.scheme == "http":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        cause = "it holds none" if isinstance(error, ssl.SSLError) else error.strerror
        raise Blocked(
            f"the certificates in SSL_CERT_FILE cannot be read ({cause}). Correct or unset it"
        ) from None


def _tls_cause(error: BaseException | None) -> ssl.SSLError | None:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__context__
    return error if isinstance(error, ssl.SSLError) else None
