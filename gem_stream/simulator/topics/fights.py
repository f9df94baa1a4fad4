"""Team fights in the mid lane, every 200 seconds from 10:22, each with one buyback.

Every third buyback has no combat entry, as some real ones have none.
"""

from statistics import fmean
from typing import NamedTuple

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import Entry, Fight, HeroDeath, MatchScript, Order, score_of
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import LANING_S, SIDES, at, enemy_of, time_s
from gem_stream.simulator.terrain import FRONTS, near
from gem_stream.simulator.topic import Row, Topic, Truth, player
from gem_stream.simulator.topics.kills import respawn_steps

_FIRST_S, _EVERY_S = LANING_S + 22, 200
_LASTS_S, _BETWEEN_DEATHS_S = 14, 3
_BUYBACK_AFTER_S = 5
_BUYBACK_ORDER = 23
_SPENT = "gold_spent_on_buybacks"
BUYBACK_COOLDOWN = at(480)


class Buyback(NamedTuple):
    step: int
    hero: Hero
    changes: dict[str, int]  # to the ledger


def buyback_price(net_worth: int) -> int:
    return 200 + net_worth // 13


def pay_for_buybacks(script: MatchScript, hero: Hero) -> None:
    """Fill in the price of each buyback, once all else that moves the net worth is booked."""
    for step, changes in script.entries[hero.slot]:
        if _SPENT in changes:
            price = buyback_price(script.net_worth(hero, before=step))
            changes |= {_SPENT: price, "net_worth": -price}


class Fights(Topic):
    def plan(self) -> None:
        self.buybacks: list[Buyback] = []
        script = self.script
        for number, step in enumerate(range(at(_FIRST_S), script.end - at(35), at(_EVERY_S))):
            # The match's winner takes two fights in three.
            self._fight(step, enemy_of(script.winner) if number % 3 == 1 else script.winner)

    def _fight(self, first: int, winner: int) -> None:
        rng, script = self.rng, self.script
        centre = near(rng, FRONTS["mid"], 1500)
        stay = first - at(4), first + at(_LASTS_S)
        present = [hero for hero in script.heroes if hero.visit(near(rng, centre, 400), *stay)]
        rng.shuffle(present)
        attackers = [hero for hero in present if hero.team == winner]
        victims = [hero for hero in present if hero.team != winner][:3]
        lately = [each.hero for each in self.buybacks if first - each.step < BUYBACK_COOLDOWN]
        victims.sort(key=lambda hero: hero in lately)  # the first buys back, so it must be able to
        victims.insert(1, attackers[0])
        steps = [first + at(_BETWEEN_DEATHS_S * nth) for nth in range(len(victims))]
        self._buy_back(victims[0], first)
        for victim, step in zip(victims[1:], steps[1:], strict=True):
            victim.die(step, step + respawn_steps(step))
        script.fights.append(Fight(attackers, steps))

    def _buy_back(self, hero: Hero, dies: int) -> None:
        step, changes = dies + at(_BUYBACK_AFTER_S), {_SPENT: 0}
        hero.die(dies, step)
        self.buybacks.append(Buyback(step, hero, changes))
        self.script.entries[hero.slot].append(Entry(step, changes))
        self.script.orders.append(Order(step, hero, _BUYBACK_ORDER))

    def write(self, stage: Stage) -> None:
        for number, (step, hero, _) in enumerate(self.buybacks):
            if number % 3 != 1:  # the game leaves some out of the combat log
                stage.log(step, "BUYBACK", value=stage.player_id(hero))
            stage.announce(step, "BUYBACK", stage.player_id(hero))

    def add_truth(self, truth: Truth) -> None:
        script, tables = self.script, truth["tables"]
        tables["buybacks"] = [
            {"time_s": time_s(step), **player(hero), "cost": changes[_SPENT]}
            for step, hero, changes in self.buybacks
        ]
        tables["teamfights"] = [
            {"last_death_s": steps[-1] // at(1), "deaths": len(steps)} for _, steps in script.fights
        ]
        firsts = {step: steps[0] for _, steps in script.fights for step in steps}
        groups: dict[int, list[HeroDeath]] = {}
        for death in script.deaths:
            groups.setdefault(firsts.get(death.step, death.step), []).append(death)
        numbered = list(enumerate(groups.values(), 1))
        tables["fights"] = [_fight_row(number, deaths) for number, deaths in numbered]
        tables["fight_players"] = [
            row for number, deaths in numbered for row in self._parts(number, deaths)
        ]

    def _parts(self, number: int, deaths: list[HeroDeath]) -> list[Row]:
        revivals = {(death.revival, death.victim) for death in deaths}
        buyers = [hero for step, hero, _ in self.buybacks if (step, hero) in revivals]
        return [
            {"fight": number, **player(hero)}
            | {"kills": sum(death.killer is hero for death in deaths)}
            | {"deaths": sum(death.victim is hero for death in deaths)}
            | {"buybacks": buyers.count(hero)}
            for hero in self.script.heroes
        ]


def _fight_row(number: int, deaths: list[HeroDeath]) -> Row:
    xs, ys = zip(*(death.victim.position(death.step) for death in deaths), strict=True)
    row = {"fight": number, "x": fmean(xs), "y": fmean(ys)}
    row |= {"first_death_s": time_s(deaths[0].logged), "last_death_s": time_s(deaths[-1].logged)}
    return row | {f"{side}_kills": score_of(team, deaths) for team, side in SIDES.items()}
