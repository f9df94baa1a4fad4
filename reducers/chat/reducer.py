"""Each line of chat, and of the chat wheel."""

import gem_stream as gs

_CHANNELS = {11: "all", 12: "allies", 13: "spectators"}
_COLUMNS = {
    "time_s": gs.GameTime,
    "slot": int,
    "kind": str,
    "text": str,
    "hero": str,
    "side": str,
    "channel": str,
    "before_s": gs.GameTime,
    "line": int,
}


class ChatResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import ChatView

        return [ChatView(self)]


class Chat(gs.Reducer[gs.Rows, ChatResult]):
    selection = gs.Selection(
        messages=("ChatMessage", "SayText2", "ChatWheel"), looks_up=gs.OWNERS, is_optional=True
    )

    def start(self) -> gs.Rows:
        return gs.Rows(_COLUMNS, "line")

    def on_message(self, rows: gs.Rows, message: gs.Message, game: gs.Game) -> None:
        if not message.is_parsed:
            return
        fields, kind, channel = message.fields, "chat", None
        if message.type == "ChatWheel":
            kind, text = "wheel", str(fields.get("chat_message_id", 0))
            player = game.player_with_id(fields["player_id"])
        elif message.type == "ChatMessage":
            text, number = fields.get("message_text", ""), fields.get("channel_type")
            channel = None if number is None else _CHANNELS.get(number, str(number))
            player = game.player_with_id(fields["source_player_id"])
        else:  # before 2021
            text, speaker = fields.get("param2", ""), game.entity(fields["entityindex"])
            player = speaker.owner if speaker else None
        said = {"kind": kind, "text": text, "channel": channel}
        rows.add(line=len(rows) + 1, time_s=game, before_s=game.before, **gs.who(player), **said)

    def result(self, rows: gs.Rows, match: gs.Match) -> ChatResult:
        return ChatResult.of(match, gs.Selection(messages=self.selection.messages), chat=rows)
