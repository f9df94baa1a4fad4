"""Supports place wards as they go. An enemy destroys every third, and the rest run out."""

from typing import ClassVar, NamedTuple

from gem_stream.simulator.clubs import club_of
from gem_stream.simulator.game_schema import TEAM_DATA_ROW, UNIT, fields_of_type
from gem_stream.simulator.hero import Hero, Role
from gem_stream.simulator.stage import Stage, by, on_unit
from gem_stream.simulator.terms import at, enemy_of, time_s
from gem_stream.simulator.terrain import Point, exact, near
from gem_stream.simulator.topic import Topic, Truth, player, xy


class Kind(NamedTuple):
    name: str
    class_name: str
    counter: str
    lasts_s: int
    price: int
    bounty: int


_OBSERVER = Kind("observer", "CDOTA_NPC_Observer_Ward", "m_iObserverWardsPlaced", 360, 0, 110)
_SENTRY = Kind("sentry", "CDOTA_NPC_Observer_Ward_TrueSight", "m_iSentryWardsPlaced", 420, 50, 0)
_FIRST_S = {Role.HARD_SUPPORT: -30, Role.SOFT_SUPPORT: 45}
_EVERY_S = 100
_HEALTH = 200


class Ward(NamedTuple):
    step: int
    kind: Kind
    hero: Hero
    place: Point
    end: int
    killer: Hero | None


class Wards(Topic):
    fields: ClassVar = {
        _OBSERVER.class_name: UNIT,
        _SENTRY.class_name: UNIT,
        TEAM_DATA_ROW: fields_of_type(
            "int32", f"{_OBSERVER.counter} {_SENTRY.counter} m_iWardsDestroyed"
        ),
    }

    def plan(self) -> None:
        self.wards: list[Ward] = []
        for hero in self.script.heroes:
            if hero.role in _FIRST_S:
                steps = range(at(_FIRST_S[hero.role]) + hero.slot, self.script.end, at(_EVERY_S))
                for nth, step in enumerate(filter(hero.is_alive, steps)):
                    self._place(step, _SENTRY if nth % 2 else _OBSERVER, hero, nth % 3 == 1)
        self.wards.sort(key=lambda ward: ward.step)

    def _place(self, step: int, kind: Kind, hero: Hero, is_found: bool) -> None:
        rng, script = self.rng, self.script
        x, y = near(rng, hero.position(step), 500)
        east, north = club_of(script, hero.team).ward_offset if script.is_in_season else (0, 0)
        place = exact((x + east, y + north))
        script.buy_and_use(step, hero, f"item_ward_{kind.name}", kind.price)
        found, killer = step + at(rng.uniform(30, 120)), None
        if is_found and found < script.end:
            killer = script.send(script.team(enemy_of(hero.team)), near(rng, place, 200), found)
        if killer and kind.bounty:
            script.book(found, killer, ward_kill_gold=kind.bounty)
        end = found if killer else step + at(kind.lasts_s)
        self.wards.append(Ward(step, kind, hero, place, end, killer))

    def write(self, stage: Stage) -> None:
        for ward in self.wards:
            stage.at(ward.step, _appear, stage, ward)

    def add_truth(self, truth: Truth) -> None:
        rows = truth["tables"]["wards"] = []
        for step, kind, hero, place, end, killer in self.wards:
            end_s = self.script.time_within(end)
            fate = "killed" if killer else None if end_s is None else "expired"
            rows.append(
                {"time_s": time_s(step), "end_s": end_s, "kind": kind.name, **player(hero)}
                | {**xy(place), "fate": fate, "killer_slot": killer.slot if killer else None}
            )


def _appear(stage: Stage, ward: Ward) -> None:
    _, kind, hero, place, end, killer = ward
    name, owner = f"npc_dota_{kind.name}_wards", stage.entity(hero).handle
    entity = stage.create(kind.class_name, name, hero.team, place, m_hOwnerEntity=owner)
    stage.set(entity, {"m_iHealth": _HEALTH, "m_iMaxHealth": _HEALTH})
    stage.count(hero, kind.counter)
    # A ward that runs out is logged as its own attacker, with its owner as the source.
    who = by(killer) if killer else by(hero) | {"attacker": name}
    stage.log(end, "DEATH", **who, **on_unit(name, hero.team) | {"target_source": hero.name})
    stage.at(end, stage.kill, end, entity)
    if killer:
        stage.at(end, stage.count, killer, "m_iWardsDestroyed")
