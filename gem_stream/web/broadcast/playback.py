"""Puts a replay's fragments on offer at the pace of the match, and serves them."""

import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.stream.opening import Location, find_origin
from gem_stream.stream.replay_origin import ReplayOrigin
from gem_stream.web.broadcast.fragmenter import Fragmenter
from gem_stream.web.broadcast.routes import TOKEN, build_app
from gem_stream.web.broadcast.store import FragmentStore
from gem_stream.web.listener import SHUTDOWN_S, Listener
from gem_stream.wire.ids import TICKS_PER_SECOND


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
        self._fragmenter, self._speed, self._on_end = _open_replay(replay), speed, on_end
        self._listener = Listener(host, port)
        self.url = self._listener.url + TOKEN

    def run(self) -> None:
        """Serves until `stop`, or on the main thread until Ctrl-C."""
        with ExitStack() as stack:
            stack.enter_context(closing(self._listener))
            file = stack.enter_context(tempfile.TemporaryFile(prefix="gem-stream-"))
            store = FragmentStore(file, self._fragmenter.start, self._fragmenter.header.map)
            player = threading.Thread(target=self._play, args=(store,), daemon=True)
            player.start()
            stack.callback(player.join, SHUTDOWN_S)
            self._listener.serve(build_app(store))

    def stop(self) -> None:
        """Ends `run`, from any thread."""
        self._listener.stop()

    def _play(self, store: FragmentStore) -> None:
        """A fragment goes out when its last tick is due, as it does from the game."""
        began, first_tick = time.monotonic(), None
        try:
            for fragment in self._fragmenter:
                first_tick = fragment.tick if first_tick is None else first_tick
                due = began + (fragment.endtick - first_tick) / TICKS_PER_SECOND / self._speed
                if self._listener.stopped.wait(min(due - time.monotonic(), threading.TIMEOUT_MAX)):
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
