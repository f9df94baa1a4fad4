"""The scroll that each teleport takes. A cancelled one is logged like any other."""

from gem_stream.simulator.script import Purchase, Use
from gem_stream.simulator.terms import time_s
from gem_stream.simulator.topic import Topic, Truth

SCROLL = "item_tpscroll"
_PRICE = 100


class Teleports(Topic):
    def plan(self) -> None:
        script = self.script
        for hero in script.heroes:
            hero.teleports = sorted(each for each in hero.teleports if each.step < script.end)
            for step, _ in hero.teleports:
                script.book(step, hero, gold_spent_on_consumables=_PRICE)
                script.purchases.append(Purchase(step, hero, SCROLL))
                script.uses.append(Use(step, hero, SCROLL))

    def add_truth(self, truth: Truth) -> None:
        truth["teleports"] = [
            {"time_s": time_s(step), "hero": hero.name, "is_cancelled": is_cancelled}
            for hero in self.script.heroes
            for step, is_cancelled in hero.teleports
        ]
