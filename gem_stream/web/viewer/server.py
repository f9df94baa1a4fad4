"""Reads a source and serves it, side by side."""

import gc
import math
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from typing import Any

from gem_stream.engine.reducer import Foldable
from gem_stream.engine.registry import WATCH_REDUCERS
from gem_stream.web.listener import SHUTDOWN_S, Listener
from gem_stream.web.viewer.answers import Answers
from gem_stream.web.viewer.reader import Reader
from gem_stream.web.viewer.routes import build_app


class Viewer:
    """Listens at `url` from the moment that it is made. `run` answers until it is stopped."""

    def __init__(
        self,
        source: str,
        host: str,
        port: int,
        speed: float = math.inf,
        more_reducers: Sequence[Foldable[Any] | str] = (),
    ) -> None:
        self._reader = Reader(source, [*WATCH_REDUCERS, *more_reducers], speed)
        with ExitStack() as on_error:
            on_error.callback(self._reader.close)
            self._listener = listener = Listener(host, port)
            on_error.pop_all()
        self._app = build_app(Answers(self._reader, lambda: listener.is_closing), host)
        self.url = listener.url

    def run(
        self,
        on_header: Callable[[], None] = lambda: None,
        on_end: Callable[[], None] = lambda: None,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Serves until `stop`, or on the main thread until Ctrl-C. Raises the source's errors."""
        errors: list[Exception] = []

        def read() -> None:
            try:
                self._reader.run(self._listener.stopped, on_header, on_end, say)
            except Exception as error:
                errors.append(error)
                self.stop()

        reading = threading.Thread(target=read, name="gem-stream watch", daemon=True)
        with closing(self._listener), closing(self._reader):
            reading.start()
            try:
                self._listener.serve(self._app)
            finally:
                reading.join(SHUTDOWN_S)
                gc.unfreeze()
        if errors:
            raise errors[0]

    def stop(self) -> None:
        """Ends `run`, from any thread."""
        self._listener.stop()
