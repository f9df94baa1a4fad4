"""A port that is taken at once, so that its URL can be told before anything is served."""

import os
import socket
import threading

import uvicorn
from starlette.types import ASGIApp

from gem_stream.errors import UsageError

SHUTDOWN_S = 2


class Listener:
    def __init__(self, host: str, port: int) -> None:
        self._socket = _listen(host, port)
        shown = f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"
        self.stopped = threading.Event()
        self._server: uvicorn.Server | None = None

    @property
    def is_closing(self) -> bool:
        return self._server is not None and self._server.should_exit

    def serve(self, app: ASGIApp) -> None:
        """Answers until `stop`. On the main thread it also ends with Ctrl-C."""
        config = uvicorn.Config(
            app,
            lifespan="off",
            log_config=None,
            log_level="error",
            timeout_graceful_shutdown=SHUTDOWN_S,
        )
        self._server = uvicorn.Server(config)
        try:
            if not self.stopped.is_set():
                self._server.run([self._socket])
        finally:
            self.stopped.set()

    def stop(self) -> None:
        """Ends `serve`, from any thread."""
        self.stopped.set()
        if self._server:
            self._server.should_exit = True

    def close(self) -> None:
        self._socket.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UsageError(
            f"cannot listen on {host} port {port}: {reason}. With --port 0, a free port is taken."
        ) from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
