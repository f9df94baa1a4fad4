"""Bounty, water and power runes.

Most are taken. A mid hero denies some, and bottles others, which an ally then uses.
"""

from itertools import cycle
from typing import ClassVar, NamedTuple

from gem_stream.simulator.game_schema import PLACED, TEAM_DATA_ROW
from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import Use
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import DIRE, RADIANT, at, time_s
from gem_stream.simulator.terrain import Point, exact, places_of
from gem_stream.simulator.topic import Topic, Truth, player, xy

_RUNE = "CDOTA_Item_Rune"
_TYPES = {
    "double_damage": 0, "haste": 1, "invisibility": 3, "regeneration": 4, "bounty": 5,
    "arcane": 6, "water": 7, "shield": 9,
}  # fmt: skip
_POWERS = [name for name in _TYPES if name not in ("bounty", "water")]
_RIVER = places_of("rune", "powerup")
_BOUNTIES = dict(zip((RADIANT, DIRE), reversed(places_of("rune", "bounty")), strict=True))
_EVENTS = {"taken": "RUNE_PICKUP", "bottled": "RUNE_BOTTLE", "denied": "RUNE_DENY"}
_FIRST_POWER_S, _BOUNTY_GOLD = 360, 40
_IN_BOTTLE = at(6)
_USED_AFTER = {"taken": 0, "bottled": _IN_BOTTLE}


class Rune(NamedTuple):
    spawn: int
    name: str
    place: Point
    step: int  # at which a hero reaches it
    hero: Hero
    fate: str


class Runes(Topic):
    fields: ClassVar = {
        _RUNE: [*PLACED, Field("m_iRuneType")],
        TEAM_DATA_ROW: [Field("m_iRunePickups")],
    }

    def plan(self) -> None:
        rng, script = self.rng, self.script
        self.runes: list[Rune] = []
        self.users: dict[Rune, Hero] = {}  # of those that are bottled
        last = script.end - at(20)
        for spawn in range(0, last, at(180)):
            for team, place in _BOUNTIES.items():
                supports = [hero for hero in script.team(team) if not hero.is_core]
                if rune := self._fetch(spawn, "bounty", place, supports, "taken"):
                    script.pay_team(rune.step, team, bounty_gold=_BOUNTY_GOLD)
        mids = [hero for hero in script.heroes if hero.role == Role.MID]
        for spawn in range(at(120), min(last, at(_FIRST_POWER_S)), at(120)):
            for place, fate in zip(_RIVER, ["taken", "denied"], strict=True):
                self._fetch(spawn, "water", place, mids, fate)
        fates = cycle(["bottled", "taken", "taken"])
        for spawn, fate in zip(range(at(_FIRST_POWER_S), last, at(120)), fates, strict=False):
            rune = self._fetch(spawn, rng.choice(_POWERS), rng.choice(_RIVER), mids, fate)
            if rune and fate == "bottled":
                # The Bottle is handed to an ally, if one is alive to use it.
                used = rune.step + _IN_BOTTLE
                allies = [h for h in script.team(rune.hero.team) if h.is_alive(used)]
                self.users[rune] = next((h for h in allies if h is not rune.hero), rune.hero)
                script.uses.append(Use(used, self.users[rune], "item_bottle"))
        self.runes.sort(key=lambda rune: rune.step)

    def _fetch(
        self, spawn: int, name: str, place: Point, heroes: list[Hero], fate: str
    ) -> Rune | None:
        """Plan a rune and who fetches it. None appears if none of the heroes is free."""
        step = spawn + at(self.rng.uniform(1, 8))
        while any(abs(step - other.step) < at(1) for other in self.runes):
            step += at(1)
        heroes = [hero for hero in heroes if hero.is_free(step, step + _IN_BOTTLE)]
        if hero := self.script.send(heroes, place, step):
            self.runes.append(Rune(spawn, name, exact(place), step, hero, fate))
            return self.runes[-1]
        return None

    def write(self, stage: Stage) -> None:
        for rune in self.runes:
            _, name, _, step, hero, fate = rune
            stage.at(rune.spawn, _appear, stage, rune)
            stage.announce(step, _EVENTS[fate], stage.player_id(hero), value=_TYPES[name])
            if fate == "bottled":  # it is announced again, as a pickup, when it is used
                step, hero = step + _IN_BOTTLE, self.users[rune]
                stage.announce(step, _EVENTS["taken"], stage.player_id(hero), value=_TYPES[name])
            if fate != "denied":
                stage.at(step, stage.count, hero, "m_iRunePickups")

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["runes"] = [
            {"time_s": time_s(step), "rune": name, "fate": fate, **player(hero), **xy(place)}
            | {"used_s": time_s(step + _USED_AFTER[fate]) if fate in _USED_AFTER else None}
            for _, name, place, step, hero, fate in self.runes
        ]
        truth["tables"]["rune_spawns"] = [
            {"time_s": time_s(spawn), "end_s": time_s(step), "rune": name, **xy(place)}
            for spawn, name, place, step, _, _ in sorted(self.runes, key=lambda rune: rune.spawn)
        ]


def _appear(stage: Stage, rune: Rune) -> None:
    entity = stage.create(_RUNE, "dota_item_rune", 0, rune.place, m_iRuneType=_TYPES[rune.name])
    stage.at(rune.step, stage.remove, entity)
