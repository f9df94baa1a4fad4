"""Purchases: those of the combat log, and the items that a hero comes into the game with."""

from typing import Any

import msgspec

import gem_stream as gs

_COLUMNS: dict[str, Any] = {
    "time_s": gs.GameTime,
    "slot": int,
    "item": str,
    "is_starting": bool,
    "hero": str,
    "side": str,
    "charges": int,
    "timestamp": float,
}
_CARRIED = 9  # the inventory and the backpack; the scroll after them is a gift
_ARRIVAL_S = 1.0  # the starting items may come a packet after their hero


class ItemsResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import ItemsView

        return [ItemsView(self)] if self.by_name else []


class ItemsState(msgspec.Struct):
    rows: gs.Rows
    has_start: dict[int, bool]  # by slot: whether the source showed the hero's arrival
    arrivals: dict[int, float]  # by slot: when a hero came whose starting items have not yet


class Items(gs.Reducer[ItemsState, ItemsResult]):
    """What each player bought, and when."""

    selection = gs.Selection(
        gs.HEROES.classes,
        "m_hItems",
        combat="PURCHASE",
        must_match=False,
        looks_up=(gs.ITEMS, gs.Selection(gs.ITEMS.classes, "m_iCurrentCharges", must_match=False)),
        is_optional=True,
    )

    def start(self) -> ItemsState:
        return ItemsState(gs.Rows(_COLUMNS), {}, {})

    def fold(self, state: ItemsState, batch: gs.Batch) -> None:
        if state.arrivals or batch.notices:
            super().fold(state, batch)
        else:  # no starting items are awaited, so the heroes' events need not be built
            for step, purchase in gs.find_entries(batch):
                self.on_combat(state, purchase, batch.game.at(step))

    def on_roster(self, state: ItemsState, roster: gs.RosterChange, game: gs.Game) -> None:
        for player in game.players:
            if player.slot not in state.has_start and player.entity:
                # The source's first step has none before it, nor has the one that ends a gap.
                is_seen = None not in (game.before.raw_s, game.raw_s)
                state.has_start[player.slot] = is_seen and player.before.entity is None
                if state.has_start[player.slot] and game.raw_s is not None:
                    state.arrivals[player.slot] = game.raw_s
        _add_starting_items(state, game)

    def on_entity(self, state: ItemsState, event: Any, game: gs.Game) -> None:
        _add_starting_items(state, game)

    def on_combat(self, state: ItemsState, purchase: gs.CombatEntry, game: gs.Game) -> None:
        state.rows.add(
            time_s=game,
            item=purchase.details["item"],
            is_starting=False,
            timestamp=purchase.details.get("timestamp"),
            **gs.who(game.target_of(purchase)),
        )

    def result(self, state: ItemsState, match: gs.Match) -> ItemsResult:
        warnings = []
        missed = sorted(slot for slot, has_start in state.has_start.items() if not has_start)
        if missed and match.window[0] is None:
            slots = gs.Causes.spans(missed)
            warnings.append(f"slots {slots} lack starting items: their heroes' arrival is not seen")
        needs = gs.Selection(combat="PURCHASE")
        return ItemsResult.of(match, needs, warnings=warnings, purchases=state.rows)


def _add_starting_items(state: ItemsState, game: gs.Game) -> None:
    for slot, arrival_s in list(state.arrivals.items()):
        player = game.player(slot)
        hero = player and player.entity
        if not hero or game.raw_s is None or game.raw_s > arrival_s + _ARRIVAL_S:
            del state.arrivals[slot]
            continue
        for item in filter(None, map(game.by_handle, hero.array("m_hItems")[:_CARRIED])):
            state.arrivals.pop(slot, None)
            row = {"item": item.name, "charges": item.get("m_iCurrentCharges"), **gs.who(player)}
            state.rows.add(time_s=game, is_starting=True, **row)
