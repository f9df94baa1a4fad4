"""Keeps the page of a live match on the terminal."""

from collections import deque
from typing import TYPE_CHECKING

from rich.console import Console
from rich.live import Live
from rich.text import Text

from gem_stream.output.live import page_lines, screen_news, status_line

if TYPE_CHECKING:
    from gem_stream.live.follow import Status
    from gem_stream.live.update import Update

_NEWS_LINES = 6


class Screen:
    """The screen is drawn when a status comes, and only if it would look different."""

    def __init__(self) -> None:
        self._live = Live(console=Console(), auto_refresh=False, transient=True)
        self._update: Update | None = None
        self._news: deque[str] = deque(maxlen=_NEWS_LINES)
        self._page: list[str] = []
        self._shown: list[str] = []

    def take(self, update: "Update") -> None:
        self._update = update
        self._news += screen_news(update)

    def draw(self, status: "Status") -> None:
        if self._update:
            self._page, self._update = page_lines(self._update, self._news), None
        lines = [status_line(status), *self._page]
        if lines != self._shown:
            self._shown = lines
            text = Text("\n".join(lines), no_wrap=True, overflow="ellipsis")
            text.stylize("bold", 0, len(lines[0]))
            self._live.start()
            self._live.update(text, refresh=True)

    def close(self) -> None:
        self._live.stop()
