"""Each hero's health, mana and buyback over time, and its whole state at each second."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, ClassVar

from gem_stream.simulator.game_schema import TEAM_DATA_ROW
from gem_stream.simulator.hero import Hero
from gem_stream.simulator.schema import Field
from gem_stream.simulator.script import STARTING_GOLD
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import SPAWN, at, time_s
from gem_stream.simulator.topic import Row, Topic, Truth, player, xy
from gem_stream.simulator.topics.economy import gold_change
from gem_stream.simulator.topics.fights import BUYBACK_COOLDOWN, buyback_price
from gem_stream.simulator.topics.heroes import HERO_HEALTH
from gem_stream.simulator.topics.items import CELLS
from gem_stream.simulator.topics.kills import respawn_steps

_COOLED = "m_flBuybackCooldownTime"
_MANA, _SPELL_COST, _REGAINED = 600, 75, at(5)  # a spell's mana comes back at once, a little later

Changes = list[tuple[int, Any]]  # steps that rise, each with the value from then on


class States(Topic):
    fields: ClassVar = {TEAM_DATA_ROW: [Field(_COOLED, "GameTime_t", bits=32)]}

    def _mana(self, hero: Hero) -> Changes:
        casts = [use.step for use in self.script.uses if use.hero is hero and not use.is_item]
        changes = [(step, -_SPELL_COST) for step in casts]
        changes += [(step + _REGAINED, _SPELL_COST) for step in casts]
        return _totals(_MANA, changes)

    def _respawns(self, hero: Hero) -> Changes:
        """For each death, when the game expects the hero back. It cannot foresee a buyback."""
        return [
            (step, revival if reincarnates else step + respawn_steps(step))
            for step, revival, reincarnates in sorted(hero.downtimes)
        ]

    def _buybacks(self, hero: Hero) -> list[int]:
        entries = self.script.entries[hero.slot]
        return [step for step, changes in entries if "gold_spent_on_buybacks" in changes]

    def write(self, stage: Stage) -> None:
        for hero in self.script.heroes:
            stage.at(SPAWN, _set, stage, hero, "m_flMaxMana", _MANA)
            for step, mana in self._mana(hero):
                stage.at(step, _set, stage, hero, "m_flMana", mana)
            for step, back in self._respawns(hero):
                stage.at(step, _await_respawn, stage, hero, time_s(back - step))
            for step in self._buybacks(hero):
                stage.at(step, _cool_buyback, stage, hero)

    def add_truth(self, truth: Truth) -> None:
        rows = zip(*map(self._rows, self.script.heroes), strict=True)
        truth["tables"]["player_states"] = [row for of_second in rows for row in of_second]

    def _rows(self, hero: Hero) -> Iterator[Row]:
        script, entries = self.script, self.script.entries[hero.slot]
        series = {
            "health": self._health(hero),
            "mana": self._mana(hero),
            "level": [(step, level) for level, step in enumerate(script.levels[hero.slot], 1)],
            "xp": _totals(0, ((step, each.get("xp", 0)) for step, each in entries)),
            "gold": _totals(STARTING_GOLD, ((each.step, gold_change(each)) for each in entries)),
            "net_worth": _totals(STARTING_GOLD, ((s, e.get("net_worth", 0)) for s, e in entries)),
            "items": self._inventories(hero),
        }
        respawns, buybacks = self._respawns(hero), self._buybacks(hero)
        seen: Changes = [(SPAWN, False)]
        for who, first, last in script.sightings:
            if who is hero:
                seen += [(first, True)] if last is None else [(first, True), (last, False)]
        for second in script.seconds():
            step = script.sample_step(second)
            row = {name: _at(changes, step) for name, changes in series.items()}
            is_alive, price = hero.is_alive(step), buyback_price(row["net_worth"])
            is_cooled = not any(0 <= step - each < BUYBACK_COOLDOWN for each in buybacks)
            yield row | {
                "time_s": second,
                **player(hero),
                **xy(hero.position(step)),
                "is_alive": is_alive,
                "respawn_s": 0.0 if is_alive else time_s(_at(respawns, step) - step),
                "max_health": HERO_HEALTH,
                "max_mana": _MANA,
                "buyback_cost": price,
                "can_buy_back": is_cooled and row["gold"] >= price,
                "is_seen": _at(seen, step),
            }

    def _health(self, hero: Hero) -> Changes:
        """A wound shows until the next. Within a step, a fall or a revival comes after it."""
        wounds = (blow for blow in self.script.blows if blow.victim is hero and not blow.heals)
        left = {b.step: HERO_HEALTH - b.amount if b.health is None else b.health for b in wounds}
        for step, revival, _ in hero.downtimes:
            left |= {step: 0, revival: HERO_HEALTH}
        return sorted(({SPAWN: HERO_HEALTH} | left).items())

    def _inventories(self, hero: Hero) -> Changes:
        held = [h for h in self.script.holdings if h.hero is hero and h.cell in CELLS["inventory"]]
        held.sort(key=lambda holding: holding.cell)
        steps = sorted({step for h in held for step in (h.first, h.last) if step is not None})
        return [
            (step, [h.item for h in held if h.first <= step and (h.last is None or step < h.last)])
            for step in steps
        ]


def _totals(start: int, changes: Iterable[tuple[int, int]]) -> Changes:
    steps, amounts = zip((SPAWN, start), *sorted(changes), strict=True)
    return [*zip(steps, accumulate(amounts), strict=True)]


def _at(changes: Changes, step: int) -> Any:
    return changes[bisect_right(changes, step, key=lambda change: change[0]) - 1][1]


def _set(stage: Stage, hero: Hero, field: str, value: float) -> None:
    stage.set(stage.entity(hero), {field: value})


def _await_respawn(stage: Stage, hero: Hero, wait_s: float) -> None:
    _set(stage, hero, "m_flRespawnTime", stage.writer.raw_s + wait_s)


def _cool_buyback(stage: Stage, hero: Hero) -> None:
    stage.match.set_ledger(hero.slot, **{_COOLED: stage.writer.raw_s + time_s(BUYBACK_COOLDOWN)})
