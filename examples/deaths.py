"""Each death of a player's hero: where it was, and the net worth just before it."""

import gem_stream as gs


class Deaths(gs.Reducer):
    selection = gs.Selection(looks_up=(gs.DEATHS, gs.figures("net_worth")))
    columns = {"time_s": gs.GameTime, "hero": str, "x": float, "y": float, "net_worth": int}

    def on_death(self, rows, death, game):
        if victim := death.victim:
            net_worth = victim.before["net_worth"]
            rows.add(time_s=game, hero=victim.hero, x=victim.x, y=victim.y, net_worth=net_worth)
