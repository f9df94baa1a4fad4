"""The chat, line by line. The wheel's lines are only numbers, so they are counted."""

from collections.abc import Iterator, Mapping
from typing import Any

import gem_stream as gs
from gem_stream.views import Grid, Line, Section, View, clock, hero, numbers, paragraph

from .reducer import ChatResult

_MOST_LINES = 60


class ChatView(View[ChatResult]):
    place = 90
    for_tables = ("chat",)

    def text(self) -> Iterator[Section]:
        said = (
            (f"{self._who(r)}: {r['text']}", f"{clock(r['time_s']):>6}  ") for r in self._shown()
        )
        yield Section("Chat", [line for each in said for line in paragraph(*each)], self._rest())

    def report(self) -> Iterator[Section]:
        if rows := [(clock(row["time_s"]), self._who(row), row["text"]) for row in self._shown()]:
            yield Section("Chat", Grid([*numbers("At"), "Who", "Said"], rows), self._rest())

    def scene(self) -> Iterator[Line]:
        """A speaker who has no hero yet goes by name, so no pick is given away."""
        for row in self.rows("chat", kind="chat"):
            if row["time_s"] is not None:
                yield Line("said", f"{self._who(row)}: {row['text']}", row["side"], row["time_s"])

    def news(
        self, changed: Mapping[str, gs.Table], dropped: Mapping[str, gs.Table]
    ) -> Iterator[str]:
        known = {row["line"] for row in dropped.get("chat", ())}
        for row in changed.get("chat", ()):
            if row["kind"] == "chat" and row["line"] not in known:
                yield f"{clock(row['time_s']):>6}  {self._who(row)}: {row['text']}"

    def _shown(self) -> list[dict[str, Any]]:
        return self.rows("chat", kind="chat")[:_MOST_LINES]

    def _rest(self) -> list[str]:
        more = len(self.rows("chat", kind="chat")) - _MOST_LINES
        wheel = len(self.rows("chat", kind="wheel"))
        notes = [f"Later lines, in the table chat: {more:,}."] if more > 0 else []
        return notes + ([f"Lines of the chat wheel: {wheel:,}."] if wheel else [])

    def _who(self, row: dict[str, Any]) -> str:
        """A player who has no hero yet goes by name."""
        names = (player.name for player in self.match.players if player.slot == row["slot"])
        return hero(row["hero"], (next(names, None) or "").strip() or "Someone")
