"""How long a live source is waited for."""

import threading
import time
from collections.abc import Callable

from gem_stream.errors import DamageError

_AFTER_STOP_S = 2.0


class IdleTimeout(DamageError):
    """Nothing came for too long."""


class Cancelled(Exception):
    """The reader no longer wants the rest of the source."""


class IdleTimer:
    """A source calls `reset` when something comes, and `wait` when nothing has.

    `on_waiting` is called when the source starts to wait, and when the reason for it changes.
    """

    def __init__(
        self, timeout_s: float, on_waiting: Callable[[str], None] = lambda _: None
    ) -> None:
        self.timeout_s = timeout_s
        self._on_waiting = on_waiting
        self._silent_since: float | None = None
        self._trouble: str | None = None
        self._cancelled = threading.Event()

    @property
    def silent_s(self) -> float:
        since = self._silent_since  # another thread may clear it
        return 0.0 if since is None else time.monotonic() - since

    @property
    def left_s(self) -> float:
        return self.timeout_s - self.silent_s

    def reset(self) -> None:
        self._silent_since = self._trouble = None

    def shorten(self) -> None:
        """Call it when the match is over. Only a summary can follow, which is worth little wait."""
        self.timeout_s = min(self.timeout_s, _AFTER_STOP_S)

    def wait(self, seconds: float, trouble: str = "", since: float | None = None) -> None:
        """Sleep, or raise IdleTimeout. `since` is when the attempt began that has now failed."""
        if self._silent_since is None:
            self._silent_since = time.monotonic() if since is None else since
        if (left_s := self.left_s) <= 0:
            cause = f": {trouble}" if trouble else ""
            raise IdleTimeout(f"the source was silent for {self.timeout_s:g} s{cause}")
        if trouble != self._trouble:
            self._trouble, told = trouble, time.monotonic()
            self._on_waiting(trouble)
            self._silent_since += time.monotonic() - told  # time spent in the callback is not idle
        if self._cancelled.wait(min(seconds, left_s)):
            raise Cancelled

    def cancel(self) -> None:
        """From any thread: make the source's next wait raise Cancelled."""
        self._cancelled.set()
