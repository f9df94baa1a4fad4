"""Plays a replay as a live broadcast."""

import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import uvicorn

from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.server.fragmenter import Fragmenter
from gem_stream.server.routes import TOKEN, build_app
from gem_stream.server.store import FragmentStore
from gem_stream.stream.opening import Location, find_origin
from gem_stream.stream.replay_origin import ReplayOrigin
from gem_stream.wire.ids import TICKS_PER_SECOND

_SHUTDOWN_S = 2


class Playback:
    """Listens at `url` from the moment that it is made. `run` answers until it is stopped.

    `on_end` is called when the last fragment is out, with the replay's problem if it has one.
    """

    def __init__(
        self,
        replay: Location,
        host: str,
        port: int,
        speed: float,
        on_end: Callable[[str | None], None] = lambda _: None,
    ) -> None:
        if not speed > 0:
            raise UsageError(f"the speed must be above 0, not {speed:g}")
        self._fragmenter, self._speed, self._on_end = _open_replay(replay), speed, on_end
        self._socket = _listen(host, port)
        shown = f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/{TOKEN}"
        self._stopped = threading.Event()
        self._server: uvicorn.Server | None = None

    def run(self) -> None:
        """On the main thread it also ends with Ctrl-C."""
        with ExitStack() as stack:
            stack.enter_context(self._socket)
            file = stack.enter_context(tempfile.TemporaryFile(prefix="gem-stream-"))
            store = FragmentStore(file, self._fragmenter.start, self._fragmenter.header.map)
            config = uvicorn.Config(
                build_app(store),
                lifespan="off",
                log_config=None,
                log_level="error",
                timeout_graceful_shutdown=_SHUTDOWN_S,
            )
            self._server = uvicorn.Server(config)
            player = threading.Thread(target=self._play, args=(store,), daemon=True)
            player.start()
            stack.callback(player.join, _SHUTDOWN_S)
            stack.callback(self._stopped.set)
            if not self._stopped.is_set():
                self._server.run([self._socket])

    def stop(self) -> None:
        """From any thread."""
        self._stopped.set()
        if self._server:
            self._server.should_exit = True

    def _play(self, store: FragmentStore) -> None:
        """A fragment goes out when its last tick is due, as it does from the game."""
        began, first_tick = time.monotonic(), None
        try:
            for fragment in self._fragmenter:
                first_tick = fragment.tick if first_tick is None else first_tick
                due = began + (fragment.endtick - first_tick) / TICKS_PER_SECOND / self._speed
                if self._stopped.wait(min(due - time.monotonic(), threading.TIMEOUT_MAX)):
                    return
                store.add(fragment)
        except DamageError as error:
            self._on_end(str(error))
        except OSError as error:
            self._on_end(f"the temporary folder cannot hold the fragments ({error.strerror})")
        else:
            self._on_end(None)


def _open_replay(replay: Location) -> Fragmenter:
    origin = find_origin(replay)
    if not isinstance(origin, ReplayOrigin):
        raise UsageError(f"{origin.name} is a {origin.kind}, and only a replay can be served")
    try:
        return Fragmenter(origin.content.pieces())
    except DamageError as error:
        raise SourceError(f"{origin.name}: {error}") from None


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
