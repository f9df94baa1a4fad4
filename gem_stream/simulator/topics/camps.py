"""The map's 28 neutral camps, of which supports stack and pull those beside the safe lanes.

A hero in a jungle farms the nearest camp that has creeps, without walking to it.
"""

import math
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import NEUTRAL_CREEP, TEAM_DATA_ROW, fields_of_type
from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.schema import Field
from gem_stream.simulator.stage import Stage, by_unit
from gem_stream.simulator.terms import DIRE, NEUTRAL, RADIANT, at, creep_name, time_s
from gem_stream.simulator.terrain import JUNGLES, PLACES, Point, near, track_through
from gem_stream.simulator.topic import Topic, Truth, player, xy
from gem_stream.simulator.topics.creeps import Creep
from gem_stream.simulator.topics.landmarks import CAMPS, SPAWNER

_SIZES = "small", "medium", "large", "ancient"  # in the order of `m_Type`
_NOT_MEDIUM = {
    "small": ["good_1", "good_14", "good_16", "evil_2", "evil_11", "evil_13"],
    "large": ["good_2", "good_5", "good_13", "evil_1", "evil_5", "evil_7"],
    "ancient": ["good_8", "evil_8"],
}
_SIZE_OF = {f"neutralcamp_{end}": size for size, ends in _NOT_MEDIUM.items() for end in ends}
_STACKED = {RADIANT: PLACES["neutralcamp_good_2"], DIRE: PLACES["neutralcamp_evil_1"]}
_PULLED = {RADIANT: PLACES["neutralcamp_good_1"], DIRE: PLACES["neutralcamp_evil_2"]}
_STACKS_S = {RADIANT: (240, 300), DIRE: (300, 360)}
_PULLS_S = (85, 205, 325)
_NEUTRALS = ["kobold", "centaur_khan", "alpha_wolf", "satyr_hellcaller", "mud_golem"]
_JUNGLE_RANGE = 1000
_FARM_CHANCE_A_SECOND = {True: 0.24, False: 0.06}  # by whether the hero is a core


@dataclass
class Camp:
    name: str
    size: str
    place: Point
    living: list[Creep] = field(default_factory=list)
    spawned: list[Creep] = field(default_factory=list)


class Deed(NamedTuple):
    """A stack, at the step of the new spawn, or a pull, at that of the first creep's death."""

    step: int
    hero: Hero
    camp: Camp
    creeps: int  # that were in the camp


class Camps(Topic):
    fields: ClassVar = {
        SPAWNER: [Field("m_Type")],
        NEUTRAL_CREEP: [Field("m_hNeutralSpawner", f"CHandle< {SPAWNER} >")],
        TEAM_DATA_ROW: fields_of_type("int32", "m_iCreepsStacked m_iCampsStacked"),
    }

    def plan(self) -> None:
        self.camps = {
            PLACES[name]: Camp(name, _SIZE_OF.get(name, "medium"), PLACES[name]) for name in CAMPS
        }
        self.stacks: list[Deed] = []
        self.pulls: list[Deed] = []
        supports = [hero for hero in self.script.heroes if hero.role == Role.HARD_SUPPORT]
        for second in range(60, self.script.end // at(1) - 1):
            for hero in supports:
                if second in _STACKS_S[hero.team]:
                    self._stack(at(second), hero, self.camps[_STACKED[hero.team]])
                if second in _PULLS_S:
                    self._pull(at(second) + hero.slot, hero, self.camps[_PULLED[hero.team]])
            if second % 60:
                self._farm(at(second))
                continue
            for camp in self.camps.values():
                if not camp.living:
                    self._spawn(camp, at(second))

    def _spawn(self, camp: Camp, born: int) -> None:
        name = "npc_dota_neutral_" + self.rng.choice(_NEUTRALS)
        for _ in range(self.rng.randint(2, 4)):
            place = near(self.rng, camp.place, 99)
            creep = Creep(NEUTRAL, name, born, track_through((born, *place)))
            camp.living.append(creep)
            camp.spawned.append(creep)

    def _stack(self, step: int, hero: Hero, camp: Camp) -> None:
        if camp.living and hero.visit(near(self.rng, camp.place, 400), step - at(9), step - at(3)):
            self.stacks.append(Deed(step, hero, camp, len(camp.living)))
            self.script.stackers.append(hero)
            self._spawn(camp, step)

    def _pull(self, step: int, hero: Hero, camp: Camp) -> None:
        """The hero goes into the camp, and its side's lane creeps then kill the whole camp."""
        if not camp.living or not hero.visit(near(self.rng, camp.place, 50), step - at(9), step):
            return
        self.pulls.append(Deed(step, hero, camp, len(camp.living)))
        for nth, creep in enumerate(camp.living):
            first = (step - at(8), hero) if nth == 0 else (step, None)
            dies = step + at(2 * nth)
            creep.fight(self.script, self.rng, [first, (dies, None), (dies, None)])
            creep.killed_by = by_unit(creep_name(hero.team), hero.team)
        camp.living.clear()

    def _farm(self, second_step: int) -> None:
        rng, script = self.rng, self.script
        for centre in JUNGLES.values():
            for hero in script.around(centre, second_step, _JUNGLE_RANGE):
                full = [place for place, camp in self.camps.items() if camp.living]
                if full and rng.random() < _FARM_CHANCE_A_SECOND[hero.is_core]:
                    here = hero.position(second_step)
                    camp = self.camps[min(full, key=lambda place: math.dist(place, here))]
                    self._farm_creep(camp, hero, second_step + rng.randrange(at(1)))

    def _farm_creep(self, camp: Camp, hero: Hero, dies: int) -> None:
        creep, rng, late = camp.living.pop(), self.rng, dies // at(60)
        steps = sorted(rng.randrange(max(dies - at(4), creep.born + 1), dies) for _ in range(3))
        creep.fight(self.script, rng, [(step, hero) for step in [*steps, dies]])
        creep.credit(self.script, hero, "neutral", rng.randint(22, 44) + late // 4, camp.name)
        self.script.book(dies, hero, xp=42 + late // 3)

    def write(self, stage: Stage) -> None:
        for camp in self.camps.values():
            spawner = stage.spawners[camp.name]
            stage.set(spawner, {"m_Type": _SIZES.index(camp.size)})
            for creep in camp.spawned:
                stage.at(creep.born - at(1), _wait_to_spawn, stage, creep, spawner)
        for step, hero, _, creeps in self.stacks:
            stage.at(step, stage.count, hero, "m_iCampsStacked")
            stage.at(step, stage.count, hero, "m_iCreepsStacked", more=creeps)

    def add_truth(self, truth: Truth) -> None:
        for name, deeds in (("stacks", self.stacks), ("pulls", self.pulls)):
            truth["tables"][name] = [
                {"time_s": time_s(step), **player(hero), **xy(camp.place), "camp": camp.size}
                for step, hero, camp, _ in deeds
            ]


def _wait_to_spawn(stage: Stage, creep: Creep, spawner: WrittenEntity) -> None:
    entity = creep.appear(stage, NEUTRAL_CREEP)
    stage.set(entity, {"m_hNeutralSpawner": spawner.handle, "m_bIsWaitingToSpawn": True})
    stage.at(creep.born, stage.set, entity, {"m_bIsWaitingToSpawn": False})
