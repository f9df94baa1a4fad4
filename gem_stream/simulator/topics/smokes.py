"""Smokes: one at the fountain that runs out, and one before each team fight that breaks there."""

from typing import NamedTuple

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import Fight, score_of
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SPAWN, TEAMS, at, enemy_of, time_s
from gem_stream.simulator.topic import Row, Topic, Truth, player, xy

_ITEM, _MODIFIER = "item_smoke_of_deceit", "modifier_smoke_of_deceit"
_PRICE, _LASTS = 50, at(45)
_JOINS_AFTER, _FOLLOWS = at(8), at(60)


class Smoke(NamedTuple):
    step: int
    user: Hero
    members: dict[Hero, int]  # the step at which each goes under it
    end: int
    fight: Fight | None


class Smokes(Topic):
    def plan(self) -> None:
        script = self.script
        self.smokes: list[Smoke] = []
        first = SPAWN + at(4)
        self._smoke(first, first + _LASTS, script.team(self.rng.choice(TEAMS)), None)
        for fight in script.fights:
            death = fight.death_steps[0]
            self._smoke(death - at(18), death - at(4), fight.attackers[:4], fight)

    def _smoke(self, step: int, end: int, heroes: list[Hero], fight: Fight | None) -> None:
        members = [hero for hero in self.script.heroes if hero in heroes and hero.is_alive(step)]
        user = max(members, key=lambda hero: hero.role)
        self.script.buy_and_use(step, user, _ITEM, _PRICE)
        joins = dict.fromkeys(members, step)
        if not fight:  # a smoke spreads to an ally who comes near its user later
            joins[min(members, key=lambda hero: hero.role)] += _JOINS_AFTER
        self.script.unseen += [(hero, since, end) for hero, since in joins.items()]
        self.smokes.append(Smoke(step, user, joins, end, fight))

    def write(self, stage: Stage) -> None:
        for step, user, members, end, _ in self.smokes:
            for hero, since in members.items():
                stage.modify(since, _MODIFIER, user, hero, step + _LASTS - since, end - since)

    def add_truth(self, truth: Truth) -> None:
        numbers = {row["first_death_s"]: row["fight"] for row in truth["tables"]["fights"]}
        truth["tables"]["smokes"] = [
            {"time_s": time_s(step), **player(user), "members": [hero.slot for hero in members]}
            | {**xy(user.position(step)), "end_s": time_s(end), "is_broken": fight is not None}
            | {"fight": numbers[time_s(fight.death_steps[0])] if fight else None}
            | self._outcome(step, user.team)
            for step, user, members, end, fight in self.smokes
        ]
        truth["tables"]["smoke_members"] = [
            {"smoke": number, **player(hero), "time_s": time_s(since), "end_s": time_s(end)}
            | {"is_broken": fight is not None}
            for number, (_, _, members, end, fight) in enumerate(self.smokes, 1)
            for hero, since in sorted(members.items(), key=lambda pair: pair[1])
        ]

    def _outcome(self, step: int, team: int) -> Row:
        deaths = [each for each in self.script.deaths if 0 <= each.logged - step <= _FOLLOWS]
        return {"kills": score_of(team, deaths), "deaths": score_of(enemy_of(team), deaths)}
