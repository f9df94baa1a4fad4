"""Each line of chat, and of the chat wheel."""

from enum import IntEnum

import gem_stream as gs

from ..constants import OWNERS

_LINES = gs.Selection(messages=("ChatMessage", "SayText2", "ChatWheel"))
_NO_LINE = (1 << 32) - 1  # as the id of a line of the wheel
_ABOUT = """A row for each line of chat or of the chat wheel, also after the Ancient falls.

slot, hero, side: who said it. Null for a spectator or a coach.
kind: chat, or wheel for a line of the chat wheel.
text: what was typed. For the wheel it is the line's number, as a replay lacks the words.
channel: all, allies or spectators. Null for the wheel, and before 2021. Public replays are said to
    have only all.
before_s: the time of the packet before, from which OpenDota takes the line's second.

Bytes that are not UTF-8 become U+FFFD. JSON and Parquet keep the rest as it was typed. A terminal,
a report and a CSV file get control codes spelt out, and a CSV cell that would run as a formula gets
an apostrophe in front.
"""


class Channel(IntEnum):
    ALL, ALLIES, SPECTATORS = 11, 12, 13


class Chat(gs.Reducer):
    """What each player said.

    Each typed line is a normal moment, chat.
    """

    selection = gs.Selection(messages=_LINES.messages, looks_up=(gs.PLAYERS, OWNERS))
    view = ".views:ChatView"
    tables = {
        "chat": gs.Rows(
            {
                "time_s": gs.GameTime,
                "slot": gs.Slot,
                "kind": str,
                "text": str,
                "hero": str,
                "side": str,
                "channel": Channel,
                "before_s": gs.GameTime,
                "line": gs.RowNumber,
            },
            needs=_LINES,
            about=_ABOUT,
        )
    }

    def on_message(self, state: gs.State, message: gs.Message, game: gs.Game) -> None:
        if not message.is_parsed:
            return
        fields = message.fields
        if message.type == "ChatWheel":
            player, line = game.player_with_id(fields["player_id"]), fields["chat_message_id"]
            said = {"kind": "wheel", "text": None if line == _NO_LINE else str(line)}
        elif message.type == "ChatMessage":
            player = game.player_with_id(fields["source_player_id"])
            channel = fields.get("channel_type")
            said = {"kind": "chat", "text": fields.get("message_text", ""), "channel": channel}
        else:  # before 2021
            speaker = game.entity(fields["entityindex"])
            player = speaker.owner if speaker else None
            said = {"kind": "chat", "text": fields.get("param2", "")}
        state.chat.add(time_s=game, before_s=game.before, slot=player, **said)
