"""Listens on loopback for the client's posts, and holds them until they are taken.

A refused post changes nothing, and the match goes on. The refusals are:

- 403 for a wrong or missing token, such as a second client's.
- 400 for a body that is no JSON object, or has a value of the wrong type. Unknown keys are ignored.
- 411 for a body with no stated length, and 413 for one of over 2 MiB.
- 503 for a post that has waited 4 s behind 128 earlier ones that are still unread.
"""

import errno
import hmac
import os
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from queue import Empty, Full, Queue
from socketserver import ThreadingTCPServer
from typing import Any

from gem_stream.errors import UsageError
from gem_stream.gsi.posts import BadPost, Post, parse_body, read_post
from gem_stream.gsi.settings import HOST, TOKEN_VARIABLE, find_token, port_of
from gem_stream.limits import MAX_POST_BYTES, MIB

_QUEUED_POSTS = 128
_CHECK_S = 0.05
_PATIENCE_S = 4  # less than the client's own
_MOST_DISCARDED_BYTES = 64 * MIB
_OTHER_TOKEN = (
    "posts come with another token. If you ran `gem-stream gsi-setup` since Dota or this command "
    f"started, restart both. {TOKEN_VARIABLE}, if it is set, is used in place of the stored token"
)


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, why: str) -> None:
        super().__init__(why)
        self.status = status


class Inbox(ThreadingTCPServer):
    """It listens from the moment that it is made until `close`, through any number of matches."""

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # there it would share a port that is taken
    request_queue_size = 32

    def __init__(self, source: str) -> None:
        port, self._token = port_of(source), find_token()
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            is_taken = error.errno == errno.EADDRINUSE
            why = (
                "another program has it, such as a tail or a watch" if is_taken else error.strerror
            )
            raise UsageError(
                f"cannot listen on port {port}: {why}. Free it, or move to another: run "
                "`gem-stream gsi-setup --port N`, restart Dota, and use gsi:N"
            ) from None
        self.url = f"http://{HOST}:{self.server_address[1]}/"
        self.refusal: str | None = None  # why the latest post was refused, if it was
        self.ended: Post | None = None  # the post that ended the last match
        self.put_back: Post | None = None  # it is taken first
        self._posts: Queue[Post] = Queue(_QUEUED_POSTS)
        self._turn, self._is_closed = threading.Lock(), False
        threading.Thread(
            target=self.serve_forever, args=(_CHECK_S,), name="gem-stream gsi", daemon=True
        ).start()

    def take(self, timeout_s: float = 0) -> Post | None:
        post, self.put_back = self.put_back, None
        with suppress(Empty):
            post = post or self._posts.get(timeout=timeout_s)
        return post

    def close(self) -> None:
        self._is_closed = True
        self.shutdown()
        self.server_close()

    def receive(self, request: "_Handler") -> None:
        try:
            post = self._check(request.body())
            if not self._turn.acquire(timeout=_PATIENCE_S):
                raise _Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the earlier posts are still unread")
        except _Refusal as refusal:
            self.refusal = str(refusal)
            return request.answer(refusal.status, str(refusal))
        # The answer goes first, as the last post ends the program. The lock keeps the order.
        try:
            self.refusal = None
            request.answer(HTTPStatus.OK)
            while not self._is_closed:
                with suppress(Full):
                    return self._posts.put(post, timeout=_CHECK_S)
        finally:
            self._turn.release()

    def _check(self, data: bytes) -> Post:
        try:
            body = parse_body(data)
            auth = body.get("auth")
            token = auth.get("token") if isinstance(auth, dict) else None
            if not (
                isinstance(token, str) and hmac.compare_digest(ascii(token), ascii(self._token))
            ):
                raise _Refusal(HTTPStatus.FORBIDDEN, _OTHER_TOKEN)
            return read_post(body)
        except BadPost as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, f"a post was refused: {error}") from None


class _Handler(BaseHTTPRequestHandler):
    """A connection serves one post, so that none outlives its inbox."""

    server: Inbox
    protocol_version, timeout = "HTTP/1.1", _PATIENCE_S
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # the client has left
            self.handle_one_request()

    def do_POST(self) -> None:
        self.server.receive(self)

    def do_GET(self) -> None:
        self.answer(HTTPStatus.METHOD_NOT_ALLOWED, "gem-stream listens here for Dota 2's posts")

    def body(self) -> bytes:
        length = self.headers.get("Content-Length", "").strip()
        if not (length.isascii() and length.isdecimal() and len(length) < 20):
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "a post was refused: it states no length")
        if (size := int(length)) <= MAX_POST_BYTES:
            return self.rfile.read(size)
        # A client that is cut off while it sends never sees the answer.
        self.connection.settimeout(10 * _CHECK_S)
        with suppress(TimeoutError):
            for left in range(min(size, _MOST_DISCARDED_BYTES), 0, -MIB):
                self.rfile.read(min(left, MIB))
        why = f"a post was refused: it is over {MAX_POST_BYTES // MIB} MiB"
        raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)

    def answer(self, status: HTTPStatus, text: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(data := text.encode())))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged."""
