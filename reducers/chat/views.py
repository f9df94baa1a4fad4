"""The chat, line by line. The wheel's lines are only numbers, so they are counted."""

from collections.abc import Iterator

from gem_stream.views import Grid, Line, Section, View, clock, hero, numbers

from ..view_helpers import Row, Tables, new_rows, timed, timed_paragraph
from .reducer import ChatResult

_MOST_LINES = 60


class ChatView(View[ChatResult]):
    place = 90
    for_tables = ("chat",)

    def text(self) -> Iterator[Section]:
        said = (timed_paragraph(row["time_s"], self._line(row)) for row in self._shown())
        yield Section("Chat", *said, self._rest())

    def report(self) -> Iterator[Section]:
        if rows := [(clock(row["time_s"]), self._who(row), row["text"]) for row in self._shown()]:
            yield Section("Chat", Grid([*numbers("At"), "Who", "Said"], rows), self._rest())

    def scene(self) -> Iterator[Line]:
        for row in self.rows("chat", kind="chat"):
            if row["time_s"] is not None:
                yield Line("said", self._line(row), row["side"], row["time_s"])

    def news(self, changed: Tables, dropped: Tables) -> Iterator[str]:
        for row in new_rows(changed, dropped, "chat", "line"):
            if row["kind"] == "chat":
                yield timed(row["time_s"], self._line(row))

    def _line(self, row: Row) -> str:
        return f"{self._who(row)}: {row['text']}"

    def _shown(self) -> list[Row]:
        return self.rows("chat", kind="chat")[:_MOST_LINES]

    def _rest(self) -> list[str]:
        more = len(self.rows("chat", kind="chat")) - _MOST_LINES
        wheel = len(self.rows("chat", kind="wheel"))
        notes = [f"Later lines, in the table chat: {more:,}."] if more > 0 else []
        return notes + ([f"Lines of the chat wheel: {wheel:,}."] if wheel else [])

    def _who(self, row: Row) -> str:
        """A player who has no hero yet goes by name, so no pick is given away."""
        names = (player.name for player in self.match.players if player.slot == row["slot"])
        return hero(row["hero"], (next(names, None) or "").strip() or "Someone")
