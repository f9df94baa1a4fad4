"""When the enemy sees each hero: while one of its own is near, unless a smoke hides that hero."""

from itertools import zip_longest
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from gem_stream.simulator.game_schema import TEAM_DATA
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.schema import Field
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SPAWN, at, enemy_of, time_s
from gem_stream.simulator.topic import Topic, Truth, player

_BY_ENTITY, _BY_TEAM = "m_bNPCVisibleState", "m_iTaggedAsVisibleByTeam"
_WORD_BITS = 64
_SPECTATORS_BIT = 2
_RANGE = 1400


class Vision(Topic):
    fields: ClassVar = {name: [Field(_BY_ENTITY, "uint64[256]")] for name in TEAM_DATA.values()}

    def plan(self) -> None:
        steps = np.arange(SPAWN, self.script.end, at(1))
        alive = {
            hero: _outside(steps, [(dies, revival) for dies, revival, _ in hero.downtimes])
            for hero in self.script.heroes
        }
        for hero in self.script.heroes:
            seen = np.zeros(len(steps), bool)
            for enemy in self.script.team(enemy_of(hero.team)):
                apart = hero.track[steps - SPAWN] - enemy.track[steps - SPAWN]
                seen |= alive[enemy] & (np.hypot(*apart.T) < _RANGE)
            smoked = [(first, last) for who, first, last in self.script.unseen if who is hero]
            seen &= alive[hero] & _outside(steps, smoked)
            changes = steps[np.diff(seen, prepend=False)].tolist()
            self.script.sightings += [
                (hero, *span) for span in zip_longest(changes[::2], changes[1::2])
            ]

    def write(self, stage: Stage) -> None:
        for hero in self.script.heroes:
            stage.at(SPAWN, _show, stage, hero, hero.team, True)
        for hero, first, last in self.script.sightings:
            stage.at(first, _show, stage, hero, enemy_of(hero.team), True)
            if last is not None:
                stage.at(last, _show, stage, hero, enemy_of(hero.team), False)

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["vision"] = [
            {**player(hero), "start_s": time_s(first), "end_s": self.script.time_within(last)}
            for hero, first, last in self.script.sightings
        ]


def _outside(steps: NDArray[np.int64], spans: list[tuple[int, int]]) -> NDArray[np.bool_]:
    outside = np.ones(len(steps), bool)
    for first, last in spans:
        outside &= (steps < first) | (steps >= last)
    return outside


def _show(stage: Stage, hero: Hero, team: int, is_seen: bool) -> None:
    """Set whether a team sees a hero: by the hero's bit in the team's data, as newer builds do,
    or by the team's bit in the hero."""
    unit, holder = stage.entity(hero), stage.match.team_data[team]
    word, bit = divmod(unit.index, _WORD_BITS)
    name, always = f"{_BY_ENTITY}.{word:04}", 0
    if not holder.layout.find(name):
        holder, name, bit, always = unit, _BY_TEAM, team, _SPECTATORS_BIT
    others = holder.fields.get(name, 0) & ~(1 << bit)
    stage.set(holder, {name: always | others | is_seen << bit})
