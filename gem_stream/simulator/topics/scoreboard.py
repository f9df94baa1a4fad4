"""Each player's figures at the end, summed from what the other topics did."""

from collections import Counter

from gem_stream.simulator.hero import Hero
from gem_stream.simulator.script import MatchScript
from gem_stream.simulator.terms import at
from gem_stream.simulator.topic import Topic, Truth, player
from gem_stream.simulator.topics.damage import FIGURES, figure_of
from gem_stream.simulator.topics.items import CELLS

_ITEM_COLUMNS = {"items": "inventory", "backpack": "backpack", "neutral_items": "neutral"}


def final_figures(script: MatchScript, hero: Hero) -> dict[str, int]:
    dealt: Counter[str | None] = Counter()
    for blow in script.blows:
        if blow.hero is hero:
            dealt[figure_of(blow)] += blow.amount
    return {
        "level": len(script.levels[hero.slot]),
        "kills": sum(death.killer is hero for death in script.deaths),
        "deaths": sum(death.victim is hero for death in script.deaths),
        "assists": sum(hero in death.assists for death in script.deaths),
        "last_hits": script.total(hero, "last_hits"),
        "denies": script.total(hero, "denies"),
        "net_worth": script.net_worth(hero),
        "gold_per_min": script.total(hero, "earned_gold") * at(60) // script.end,
        "xp_per_min": script.total(hero, "xp") * at(60) // script.end,
        **{figure: dealt[figure] for figure in FIGURES},
    }


def final_items(script: MatchScript, hero: Hero) -> dict[int, str]:
    """What the hero holds at the end, by index in its array of items."""
    return {
        holding.cell: holding.item
        for holding in script.holdings
        if holding.hero is hero and script.time_within(holding.last) is None
    }


class Scoreboard(Topic):
    def add_truth(self, truth: Truth) -> None:
        rows = truth["tables"]["scoreboard"] = []
        for hero in self.script.heroes:
            held = final_items(self.script, hero)
            row = {**player(hero), **final_figures(self.script, hero)}
            for column, place in _ITEM_COLUMNS.items():
                row[column] = [held[index] for index in CELLS[place] if index in held]
            rows.append(row)
