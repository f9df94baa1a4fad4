"""How much each player has healed so far, as an overlay of `gem-stream watch`."""

from itertools import accumulate

import gem_stream as gs
from gem_stream.views import Overlay, Values, View


class Healing(gs.Reducer):
    selection = gs.Selection(combat="HEAL", looks_up=gs.HEROES)
    columns = {"time_s": gs.GameTime, "slot": int, "amount": int}

    def on_combat(self, rows, heal, game):
        if healer := game.source_of(heal):
            rows.add(time_s=game, slot=healer.slot, amount=heal.value or 0)

    def result(self, rows, match):
        return HealingResult.of(match, heals=rows)


class HealingResult(gs.TableResult, frozen=True):
    def views(self):
        return [HealingView(self)]


class HealingView(View):
    def scene(self):
        yield Overlay("healing", "Healing", "ranking", "healed")
        for slot in range(gs.SLOTS):
            heals = self.rows("heals", slot=slot)
            totals = list(accumulate(row["amount"] for row in heals))
            yield Values([row["time_s"] for row in heals], {"healed": totals}, slot)
