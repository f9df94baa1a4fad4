"""A composition: the built-in ledger at 10:00, beside the deaths that a new reducer counts.

gem-stream analyze match.dem --reducer examples/early_game.py:EarlyGame
"""

from collections import Counter

from gem_stream.reducers import Ledger

import gem_stream as gs


class DeathCounts(gs.Reducer):
    def start(self):
        return Counter()

    def on_death(self, deaths, death, game):
        if death.victim:
            deaths[death.victim.slot] += 1

    def result(self, deaths, match):
        return deaths.copy() if match.facts.has_combat_log else None  # unknown is not 0


class EarlyGame(gs.Composition):
    def __init__(self, minute=10):
        self.minute = minute

    def parts(self):
        return Ledger(), gs.Window(DeathCounts(), 0, 60 * self.minute)

    def combine(self, results, match):
        ledger, deaths = results
        rows = [
            (row.slot, row.hero, row.net_worth, None if deaths is None else deaths[row.slot])
            for row in ledger.at_minute(self.minute)
        ]
        return gs.Table({"slot": int, "hero": str, "net_worth": int, "deaths": int}, rows)
