"""The chat, line by line. The wheel's lines are only numbers, so they are counted."""

import zlib
from collections.abc import Iterator
from itertools import islice

from gem_stream.views import Grid, Moment, Section, View, clock, hero, numbers, paragraph

from ..view_helpers import Row, moment_of

_MOST_LINES = 60


class ChatView(View):
    place = 90
    for_tables = ("chat",)

    def text(self) -> Iterator[Section]:
        said = islice(self.moments(), _MOST_LINES)
        lines = (paragraph(each.text, f"{clock(each.time_s):>6}  ") for each in said)
        yield Section("Chat", *lines, self._rest())

    def report(self) -> Iterator[Section]:
        said = self.rows("chat", kind="chat")[:_MOST_LINES]
        if rows := [(clock(row["time_s"]), self._who(row), row["text"]) for row in said]:
            grid = Grid([*numbers("At"), "Who", "Said"], rows)
            yield Section("Chat", grid, self._rest(), is_folded=True)

    def moments(self) -> Iterator[Moment]:
        for row in self.rows("chat", kind="chat"):
            text = f"{self._who(row)}: {row['text']}"
            key = f"{row['slot']}:{zlib.crc32((row['text'] or '').encode()):x}"
            yield moment_of(row, "chat", text, group="said", key=key)

    def _rest(self) -> list[str]:
        more = len(self.rows("chat", kind="chat")) - _MOST_LINES
        wheel = len(self.rows("chat", kind="wheel"))
        notes = [f"Later lines, in the table chat: {more:,}."] if more > 0 else []
        return notes + ([f"Lines of the chat wheel: {wheel:,}."] if wheel else [])

    def _who(self, row: Row) -> str:
        """A player who has no hero yet goes by name, so no pick is given away."""
        names = (player.name for player in self.match.players if player.slot == row["slot"])
        return hero(row["hero"], (next(names, None) or "").strip() or "Someone")
