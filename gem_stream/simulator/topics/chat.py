"""What the players say to all, by typing or with the chat wheel."""

from typing import NamedTuple

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import at, enemy_of, time_s
from gem_stream.simulator.topic import Topic, Truth, player

_TO_ALL = 11
_AFTER_A_KILL = ["?", "nice one", "удачи", "so close <3", "=)", '"calculated", he said']
_WHEEL_LINES = [1, 7, 8, 61, 68]


class Line(NamedTuple):
    step: int
    hero: Hero
    said: str | int  # a text, or the id of a line on the wheel


class Chat(Topic):
    def plan(self) -> None:
        rng, script = self.rng, self.script
        loser = rng.choice(script.team(enemy_of(script.winner)))
        lines = [Line(at(-70), rng.choice(script.heroes), "gl hf")]
        for nth, death in enumerate(script.deaths):
            said = rng.choice(_AFTER_A_KILL) if nth % 3 == 1 else rng.choice(_WHEEL_LINES)
            lines.append(Line(death.step + at(2), death.killer or death.victim, said))
        last = Line(script.end - at(1), loser, "gg")
        reply = Line(script.end + at(5), script.team(script.winner)[0], "gg wp")
        self.lines = [*(line for line in lines if line.step < last.step), last, reply]

    def write(self, stage: Stage) -> None:
        send = stage.writer.message
        for step, hero, said in self.lines:
            speaker = stage.player_id(hero)
            if isinstance(said, str):
                typed = {"source_player_id": speaker, "channel_type": _TO_ALL, "message_text": said}
                stage.at(step, send, "ChatMessage", **typed)
            else:
                stage.at(step, send, "ChatWheel", player_id=speaker, chat_message_id=said)

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["chat"] = [
            {"time_s": time_s(step), **player(hero)}
            | {"kind": "chat" if isinstance(said, str) else "wheel", "text": str(said)}
            for step, hero, said in self.lines
        ]
