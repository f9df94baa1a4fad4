"""Each line of chat, and of the chat wheel."""

from enum import IntEnum

import gem_stream as gs

from ..constants import OWNERS

_LINES = gs.Selection(messages=("ChatMessage", "SayText2", "ChatWheel"))
_NO_LINE = (1 << 32) - 1  # as the id of a line of the wheel


class Channel(IntEnum):
    ALL, ALLIES, SPECTATORS = 11, 12, 13


class Chat(gs.Reducer):
    """What each player said."""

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
