"""Outer towers fall from 8:35 on. At the end the winner breaks through mid to the Ancient.

In a match of under 11 minutes the loser gives up, and there is no last push.
"""

from typing import ClassVar, NamedTuple

from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import TEAM_DATA_ROW, UNIT
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.schema import Field
from gem_stream.simulator.stage import Stage, by, by_unit, on_unit
from gem_stream.simulator.terms import (
    GUYS,
    LANES,
    RADIANT,
    SIDES,
    TEAMS,
    at,
    creep_name,
    enemy_of,
    time_s,
)
from gem_stream.simulator.terrain import PLACES, Point, near
from gem_stream.simulator.topic import Topic, Truth, player
from gem_stream.simulator.writer import ENTITY_NAMES

_CLASSES = {
    "tower": "CDOTA_BaseNPC_Tower", "barracks": "CDOTA_BaseNPC_Barracks",
    "ancient": "CDOTA_BaseNPC_Fort",
}  # fmt: skip
# Towers and barracks are in the order of their bits in a status mask.
TOWERS = [f"tower{tier}_{lane}" for lane in LANES for tier in (1, 2, 3)]
TOWERS += ["tower4_top", "tower4_bot"]
BARRACKS = [f"{reach}_rax_{lane}" for lane in LANES for reach in ("melee", "range")]
# The outer towers that fall, in order, each with whether it is the winner's.
_OUTER = [
    (False, "tower1_top"), (True, "tower1_bot"), (False, "tower1_bot"), (False, "tower1_mid"),
    (True, "tower1_top"), (False, "tower2_bot"), (False, "tower2_top"), (True, "tower2_bot"),
    (False, "tower2_mid"),
]  # fmt: skip
_OUTER_S = [515, 570, *range(730, 2100, 200)]
_LAST_PUSH = [
    "tower1_mid", "tower2_mid", "tower3_mid", "melee_rax_mid", "range_rax_mid", "tower4_top",
    "tower4_bot",
]  # fmt: skip
_PUSH_FROM_MINUTES = 11
_HEALTH, _BLOWS, _TEAM_GOLD = 1800, 6, 110


class Building(NamedTuple):
    team: int
    part: str

    @property
    def kind(self) -> str:
        return (
            "tower" if self.part in TOWERS else "barracks" if self.part in BARRACKS else "ancient"
        )

    @property
    def place(self) -> Point:
        return PLACES[self.entity_name]

    @property
    def name(self) -> str:
        """Its name in the combat log, which a side's two last towers share."""
        part = "tower4" if self.part.startswith("tower4") else self.part
        return f"npc_dota_{GUYS[self.team]}_{part}"

    @property
    def entity_name(self) -> str:
        if self.kind != "barracks":
            return f"dota_{GUYS[self.team]}_{self.part}"
        reach, _, lane = self.part.split("_")
        return f"{'good' if self.team == RADIANT else 'bad'}_rax_{reach}_{lane}"


class Fall(NamedTuple):
    step: int
    building: Building
    hero: Hero | None  # None: creeps, or for the Ancient nobody


class Buildings(Topic):
    fields: ClassVar = {
        **dict.fromkeys(_CLASSES.values(), UNIT),
        TEAM_DATA_ROW: [Field("m_iTowerKills")],
    }

    def plan(self) -> None:
        script = self.script
        self.falls: list[Fall] = []
        loser = enemy_of(script.winner)
        for second, (is_winners, part) in zip(_OUTER_S, _OUTER, strict=True):
            building = Building(script.winner if is_winners else loser, part)
            if at(second) < script.end - at(30):
                self._fall(at(second), building)
        if script.minutes >= _PUSH_FROM_MINUTES:
            standing = [part for part in _LAST_PUSH if (loser, part) not in script.fallen]
            for left, part in enumerate(reversed(standing), 1):
                self._fall(script.end - at(2 * left), Building(loser, part))
        self.falls.append(Fall(script.end, Building(loser, "fort"), None))
        self.falls.sort(key=lambda fall: fall.step)

    def _fall(self, step: int, building: Building) -> None:
        """Plan a building's fall: to a core that is free to come, or else to creeps."""
        script, team = self.script, enemy_of(building.team)
        cores = [hero for hero in script.team(team) if hero.is_core]
        hero = script.send(cores, near(self.rng, building.place, 300), step, stay_s=_BLOWS)
        if hero:
            script.wear_down(step, hero, building.name, building.team, _HEALTH, _BLOWS)
        script.pay_team(step, team, building_gold=_TEAM_GOLD)
        script.fallen.add(building)
        self.falls.append(Fall(step, building, hero))

    def write(self, stage: Stage) -> None:
        parts = *TOWERS, *BARRACKS, "fort"
        buildings = [Building(team, part) for team in TEAMS for part in parts]
        entities = {building: _entity(stage, building) for building in buildings}
        for step, building, hero in self.falls:
            team = enemy_of(building.team)
            who = by(hero) if hero else by_unit(creep_name(team), team)
            if building.kind == "tower":
                stage.announce(step, "TOWER_KILL", stage.player_id(hero), value=team)
                stage.at(step, stage.score_team, team, "m_iTowerKills")
                if hero:
                    stage.at(step, stage.count, hero, "m_iTowerKills")
            elif building.kind == "barracks":
                stage.announce(step, "BARRACKS_KILL", value=_barracks_bit(building))
                stage.at(step, stage.score_team, team, "m_iBarracksKills")
            else:
                who = {}
            stage.log(step, "DEATH", **who, **on_unit(building.name, building.team))
            stage.at(step, stage.kill, step, entities[building])

    def add_truth(self, truth: Truth) -> None:
        rows = truth["tables"]["objectives"]
        for step, building, hero in self.falls:
            nobody = {"slot": None, "hero": None, "side": SIDES[enemy_of(building.team)]}
            row = {"time_s": time_s(step), "kind": building.kind, "name": building.name}
            rows.append(row | (player(hero) if hero else nobody))
        rows.sort(key=lambda row: row["time_s"])


def _entity(stage: Stage, building: Building) -> WrittenEntity:
    """The building's entity: the template's, moved to our map's place, or else a new one."""
    class_name, name = _CLASSES[building.kind], building.entity_name
    row = stage.writer.table(ENTITY_NAMES).index(name)
    for entity in stage.existing(class_name):
        if any(value == row for field, value in entity.fields.items() if "m_nameString" in field):
            stage.set(entity, position_fields(*building.place))
            return entity
    health = {"m_iHealth": _HEALTH, "m_iMaxHealth": _HEALTH}
    return stage.create(class_name, name, building.team, building.place, **health)


def _barracks_bit(building: Building) -> int:
    """A barracks' bit in its chat line. Dire's come first, each side's from bottom to top."""
    reach, _, lane = building.part.split("_")
    place = 2 * ["bot", "mid", "top"].index(lane) + (reach == "range")
    return 1 << place + len(BARRACKS) * (building.team == RADIANT)
