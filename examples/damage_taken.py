"""A reducer with its own text, chart and live column.

gem-stream analyze match.dem --reducer examples/damage_taken.py:DamageTaken
"""

from collections import Counter

import gem_stream as gs
from gem_stream.views import Grid, LivePage, Section, View, hero, number, numbers


class DamageTaken(gs.Reducer):
    selection = gs.Selection(combat="DAMAGE")

    def start(self):
        return Counter()

    def on_combat(self, taken, hit):
        if hit.is_target_hero and not hit.is_target_illusion:
            taken[hit.target] += hit.value or 0

    def result(self, taken, match):
        return DamageResult(match=match, taken=dict(taken.most_common()))


class DamageResult(gs.Result, frozen=True, kw_only=True):
    taken: dict[str, int]

    def tables(self):
        return {"damage_taken": gs.Table({"hero": str, "damage": int}, self.taken.items())}

    def views(self):
        return [DamageView(self)]


class DamageView(View):
    def text(self):
        rows = [(hero(name), number(damage)) for name, damage in self.result.taken.items()]
        yield Section("Damage taken", Grid(["Hero", *numbers("Damage")], rows))

    def report(self):
        from gem_stream.drawing import INK, new_chart

        chart, plot = new_chart("Damage taken", 2.0, left=1.3, right=0.2, bottom=0.3)
        plot.barh([hero(name) for name in self.result.taken], self.result.taken.values(), color=INK)
        plot.invert_yaxis()
        yield Section("Who took the blows", "From every source. Illusions do not count.", chart)

    def live(self):
        taken = {player.slot: self.result.taken.get(player.hero) for player in self.match.players}
        return LivePage(figures={"Taken": taken})
