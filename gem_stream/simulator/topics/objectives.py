"""Roshan and the Aegis, couriers, glyphs, scans, and from 21:50 Tormentors."""

from typing import ClassVar, NamedTuple

from gem_stream.simulator.game_schema import TEAM_DATA_ROW, UNIT
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import Holding, Order
from gem_stream.simulator.stage import Stage, by, on_unit
from gem_stream.simulator.terms import NEUTRAL, SPAWN, TEAMS, at, enemy_of, time_s
from gem_stream.simulator.terrain import near, places_of
from gem_stream.simulator.topic import Topic, Truth, player

_ROSHAN_CLASS = "CDOTA_Unit_Roshan"
_NAMES = {
    "roshan": "npc_dota_roshan", "aegis": "item_aegis", "tormentor": "npc_dota_miniboss",
    "courier": "npc_dota_courier",
}  # fmt: skip
# Kind, first second, and seconds between.
_REGULAR = [("scan", 55, 270), ("courier", 170, 600), ("glyph", 505, 300)]
_ORDERS = {"glyph": 24, "scan": 31}
# Each side goes to the pit, and to the Tormentor, beside its off lane.
_PITS = dict(zip(TEAMS, places_of("roshan"), strict=True))
_TORMENTORS = dict(zip(TEAMS, places_of("tormentor"), strict=True))
_AEGIS_LASTS, _PICKUP_STEPS = at(300), at(1)
_ROSHAN_HEALTH, _ROSHAN_GOLD, _COURIER_GOLD = 6000, 150, 45


class Deed(NamedTuple):
    step: int
    kind: str
    hero: Hero


class Objectives(Topic):
    fields: ClassVar = {_ROSHAN_CLASS: UNIT, TEAM_DATA_ROW: [Field("m_iRoshanKills")]}

    def plan(self) -> None:
        rng, script = self.rng, self.script
        self.deeds: list[Deed] = []
        self._roshans()
        for step in range(at(1310), script.end, at(700)):
            team = rng.choice(TEAMS)
            if hero := script.send(script.team(team), _TORMENTORS[team], step, stay_s=8):
                self.deeds.append(Deed(step, "tormentor", hero))
        for kind, first_s, every_s in _REGULAR:
            for step in range(at(first_s), script.end, at(every_s)):
                hero = rng.choice([hero for hero in script.heroes if hero.is_alive(step)])
                self.deeds.append(Deed(step, kind, hero))
                if kind == "courier":
                    script.pay_team(step, hero.team, courier_gold=_COURIER_GOLD)
                else:
                    script.orders.append(Order(step, hero, _ORDERS[kind]))
        self.deeds.sort(key=lambda deed: deed.step)

    def _roshans(self) -> None:
        """The first Aegis goes to the hero that reincarnates. The later ones run out."""
        script = self.script
        for hero in script.heroes:
            for dies, _, reincarnates in hero.downtimes:
                if reincarnates:
                    self._roshan(dies - at(55), [hero], dies)
        for step in range(at(1120), script.end - at(5), at(800)):
            expiry = step + _PICKUP_STEPS + _AEGIS_LASTS
            survivors = [
                hero
                for hero in script.heroes
                if not any(step < downtime.step <= expiry for downtime in hero.downtimes)
            ]
            self._roshan(step, self.rng.sample(survivors, len(survivors)), expiry)

    def _roshan(self, step: int, heroes: list[Hero], aegis_ends: int) -> None:
        script, stay = self.script, (step - at(12), step + at(2))
        hero = next((h for h in heroes if h.visit(near(self.rng, _PITS[h.team], 200), *stay)), None)
        if hero is None:
            return
        script.wear_down(step, hero, _NAMES["roshan"], NEUTRAL, _ROSHAN_HEALTH, blows=10)
        script.pay_team(step, hero.team, roshan_gold=_ROSHAN_GOLD, xp=80)
        taken = step + _PICKUP_STEPS
        script.holdings.append(Holding(hero, _NAMES["aegis"], taken, aegis_ends))
        self.deeds += [Deed(step, "roshan", hero), Deed(taken, "aegis", hero)]

    def write(self, stage: Stage) -> None:
        appears = SPAWN
        for deed in self.deeds:
            _announce(stage, deed)
            step, kind, hero = deed
            if kind in ("roshan", "tormentor", "courier"):
                team = enemy_of(hero.team) if kind == "courier" else NEUTRAL
                stage.log(step, "DEATH", **by(hero), **on_unit(_NAMES[kind], team))
            if kind == "roshan":
                stage.at(appears, _write_roshan, stage, deed)
                appears = step + at(500)

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["objectives"] = [
            {"time_s": time_s(step), "kind": kind, "name": _NAMES.get(kind), **player(hero)}
            for step, kind, hero in self.deeds
        ]
        truth["tables"]["aegis"] = [
            {"time_s": time_s(first), **player(hero), "end_s": self.script.time_within(last)}
            | {"fate": self._fate(first, last)}
            for hero, item, first, last, _ in self.script.holdings
            if item == _NAMES["aegis"] and last is not None
        ]

    def _fate(self, taken: int, ends: int) -> str | None:
        if ends > self.script.end:
            return None
        return "expired" if ends - taken == _AEGIS_LASTS else "used"


def _announce(stage: Stage, deed: Deed) -> None:
    step, kind, hero = deed
    player_id, team = stage.player_id(hero), hero.team
    name, ids, value = {
        "roshan": ("ROSHAN_KILL", [team], _ROSHAN_GOLD),
        "aegis": ("AEGIS", [player_id], 0),
        "tormentor": ("MINIBOSS_KILL", [player_id], team),
        "courier": ("COURIER_LOST", [player_id, enemy_of(team)], _COURIER_GOLD),
        "glyph": ("GLYPH_USED", [team], 0),
        "scan": ("SCAN_USED", [], team),
    }[kind]
    stage.announce(step, name, *ids, value=value)


def _write_roshan(stage: Stage, death: Deed) -> None:
    recorded = stage.existing(_ROSHAN_CLASS)
    roshan = recorded[0] if recorded else stage.create(_ROSHAN_CLASS, _NAMES["roshan"], NEUTRAL)
    stage.set(roshan, {"m_iHealth": _ROSHAN_HEALTH, **position_fields(*_PITS[death.hero.team])})
    stage.at(death.step, stage.kill, death.step, roshan)
    stage.at(death.step, stage.count, death.hero, "m_iRoshanKills")
