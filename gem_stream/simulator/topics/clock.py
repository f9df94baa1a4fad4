"""The horn, one pause, and the match's end.

The replay runs on for a seventh of the match's length. Meanwhile wards and modifiers run out, the
dead respawn and a player chats, but nobody moves.
"""

from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import at, time_s
from gem_stream.simulator.topic import Topic, Truth

_NEW_YEAR_2026 = 1_767_225_600
_HOUR_S = 3600


def start_time(script: MatchScript) -> int:
    """The match's start in Unix time: an hour later for each seed, within one year."""
    return _NEW_YEAR_2026 + script.seed % (365 * 24) * _HOUR_S


class Clock(Topic):
    def plan(self) -> None:
        script = self.script
        self.paused = at(self.rng.uniform(30, 50))
        self.pause_s = self.rng.randint(8, 20)
        self.end_time = start_time(script) + (script.end - script.start) // at(1) + self.pause_s

    def write(self, stage: Stage) -> None:
        stage.early(0, stage.match.horn)
        stage.late(self.paused, stage.match.pause, self.pause_s)
        stage.late(self.script.end, stage.match.end, self.script.winner)
        stage.match.summary.end_time = self.end_time

    def add_truth(self, truth: Truth) -> None:
        script, paused_s = self.script, time_s(self.paused)
        truth["tables"]["pauses"] = [{"time_s": paused_s, "length_s": self.pause_s}]
        truth["match"] |= {
            "match_id": script.match_id,
            "seed": script.seed,
            "minutes": script.minutes,
            "duration_s": time_s(script.end),
            "last_s": time_s(script.stop),
            "winner": script.winner,
            "pause": {"time_s": paused_s, "seconds": self.pause_s},
            "end_time": self.end_time,
        }
