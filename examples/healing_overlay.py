"""How much each player has healed so far, as an overlay of `gem-stream watch`.

It reads the combat log, so it needs a replay or a broadcast. The source `gsi:` has none.
"""

from itertools import accumulate

import gem_stream as gs
from gem_stream.views import Overlay, Values, View


class HealingView(View):
    def scene(self):
        yield Overlay(name="healing", title="Healing", layout="ranking", key="healed")
        for slot in range(gs.SLOTS):
            heals = self.rows("heals", slot=slot)
            totals = list(accumulate(row["amount"] for row in heals))
            yield Values([row["time_s"] for row in heals], {"healed": totals}, slot)


class Healing(gs.Reducer):
    selection = gs.Selection(combat="HEAL", looks_up=gs.HEROES)
    tables = {"heals": gs.Rows({"time_s": gs.GameTime, "slot": gs.Slot, "amount": int})}
    view = HealingView

    def on_combat(self, state, heal, game):
        if healer := game.source_of(heal):
            state.heals.add(time_s=game, slot=healer, amount=heal.value or 0)
