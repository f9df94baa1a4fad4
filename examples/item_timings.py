"""When each player first had each item."""

import gem_stream as gs


class ItemTimings(gs.Reducer):
    selection = gs.Selection("CDOTA_Item*", "m_flPurchaseTime", looks_up=gs.OWNERS)
    columns = {"slot": int, "hero": str, "item": str, "time_s": gs.GameTime}
    key = "slot", "item"

    def on_create(self, rows, item, game):
        owner, bought_s = item.owner, item.get("m_flPurchaseTime")  # a rune has neither
        if owner and bought_s and (owner.slot, item.name) not in rows:
            time_s = bought_s if item.is_spawn else None  # the game moves that time later on
            rows.add(slot=owner.slot, hero=owner.hero, item=item.name, time_s=time_s)
