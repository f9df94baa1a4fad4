"""A made-up estimate of who will win, which follows the kills."""

import math
from typing import ClassVar

from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import score_of
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import DIRE, RADIANT, at, time_s
from gem_stream.simulator.topic import Topic, Truth

_SPECTATOR, _CHANCE = "CDOTA_DataSpectator", "m_fRadiantWinProbability"
_EVERY, _KILLS_FOR_73_PERCENT = at(10), 6


class WinChance(Topic):
    fields: ClassVar = {_SPECTATOR: [Field(_CHANCE, "float32")]}

    def plan(self) -> None:
        script = self.script
        self.chances: list[tuple[int, float]] = []
        for step in range(0, script.end, _EVERY):
            deaths = [death for death in script.deaths if death.step < step]
            lead = (score_of(RADIANT, deaths) - score_of(DIRE, deaths)) / _KILLS_FOR_73_PERCENT
            lead += (1 if script.winner == RADIANT else -1) * 2 * (step / script.end) ** 4
            chance = round(1 / (1 + math.exp(-lead)), 2)
            if not self.chances or chance != self.chances[-1][1]:
                self.chances.append((step, chance))

    def write(self, stage: Stage) -> None:
        data = stage.match.only(_SPECTATOR)
        for step, chance in self.chances:
            stage.at(step, stage.set, data, {_CHANCE: chance})

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["win_chance"] = [
            {"time_s": time_s(step), "radiant": chance} for step, chance in self.chances
        ]
