"""Purchases: those of the combat log, and the items that a hero comes into the game with."""

import msgspec
import numpy as np

import gem_stream as gs

from ..constants import SAME_EVENT_S
from ..nearby import entities_near
from .refunds import Purchase, Refunds

_ITEMS = gs.Selection(
    ("CDOTA_Item*", "CODTA_Item*"), "m_iCurrentCharges", must_match=False, positions=False
)
_HOLDERS = gs.Selection(gs.PLAYERS.classes, "m_hItems", must_match=False, positions=False)
_CARRIED = 9  # the inventory and the backpack; the scroll after them is a gift
_ARRIVAL_S = 1.0  # the starting items may come a packet after their hero
_SALE = 6  # a reason for gold
_ABOUT = """A row for each purchase in the combat log, and for each starting item.

item: the game's name. A finished item has a row, and so has each of its parts and its recipe. An
    item_ward_dispenser comes whenever two kinds of ward merge.
is_starting: whether it was bought before the hero appeared, which the combat log leaves out. These
    are the first items in the hero's inventory and backpack, within a second of its arrival, and
    their time_s is that moment. What a bot buys as it arrives is logged, and is no starting item.
charges: those of a starting item, so two bought Tangos are one row with 6. Null for any other.
timestamp: the raw time that the combat entry states. Null for a starting item.
is_refunded: whether it was sold back for its whole price, alone or as a part of a finished item.

A sale's entry names no item. A purchase counts as refunded if, within 10 s, its buyer has a sale
and such an item's entity goes with it, for at least 80% of the catalog's price. Any other sale
gives half. is_refunded is null, with a warning, if the gold is between the two, the catalog has no
price, a gap may hide the sale, or the source has no item entities.

A source that starts after the heroes have appeared has no starting items, and a warning says so. An
item's own m_flPurchaseTime is not used, as the game moves it on later.

OpenDota's purchase_log drops the recipes, and gem-dota's the dispenser too. Both read the inventory
once a second, so they time a starting item up to a second later.
"""


class Items(gs.Reducer):
    """What each player bought, and when.

    The item timings of the text and the report are the first purchase of each finished item of
    1,400 gold or more that was not refunded. An item that is newer than the catalog has no price,
    so it is listed too, with a note. Each such purchase is a normal moment, item.
    """

    selection = gs.Selection(
        _ITEMS.classes,
        fields=(),
        combat=("PURCHASE", "GOLD"),
        must_match=False,
        positions=False,
        looks_up=(_ITEMS, _HOLDERS),
    )
    ends_with_match = True
    view = ".views:ItemsView"
    tables = {
        "purchases": gs.Rows(
            {
                "time_s": gs.GameTime,
                "slot": gs.Slot,
                "item": str,
                "is_starting": bool,
                "hero": str,
                "side": str,
                "charges": int,
                "timestamp": float,
                "is_refunded": bool,
            },
            needs=gs.Selection(combat="PURCHASE"),
            without={_ITEMS: "purchases lacks the starting items, and is_refunded is null"},
            about=_ABOUT,
        )
    }

    class State(gs.State):
        has_start: dict[int, bool] = {}  # by slot: whether the source showed the hero's arrival
        arrivals: dict[int, float] = {}  # by slot: when a hero came whose starting items have not
        refunds: Refunds = msgspec.field(default_factory=Refunds)

    def fold(self, state: State, batch: gs.Batch) -> None:
        """Gold entries and items are frequent, so columns pick the few that Python sees."""
        super().fold(state, batch)
        combat, raw_s = batch.combat, batch.steps.raw_s
        is_sale = (combat.type == gs.CombatType.GOLD.value) & (combat.gold_reason == _SALE)
        entries: dict[int, list[gs.CombatEntry]] = {}
        for step, entry in gs.find_entries(
            batch, is_sale | (combat.type == gs.CombatType.PURCHASE)
        ):
            entries.setdefault(step, []).append(entry)
        changed = entities_near(batch, combat.step[is_sale])
        last_s = max(state.arrivals.values(), default=-np.inf) + _ARRIVAL_S
        for step in sorted({*entries, *changed, *(raw_s <= last_s).nonzero()[0].tolist()}):
            game = batch.game.at(step)
            now_s, refunds = game.raw_s or 0, state.refunds
            state.arrivals = {
                slot: s for slot, s in state.arrivals.items() if now_s <= s + _ARRIVAL_S
            }
            refunds.forget_the_old(now_s)
            _add_starting_items(state, game)
            for item in filter(None, map(game.before.entity, changed.get(step, ()))):
                if not game.by_handle(item.handle):
                    refunds.gone.append((now_s, item.name))
            for entry in entries.get(step, ()):
                _take_entry(state, entry, game)
            refunds.mark(state.purchases, game)

    def on_gap(self, state: State, gap: gs.Gap, game: gs.Game) -> None:
        state.refunds.cross_gap(state.purchases, gap, game)

    def on_roster(self, state: State, roster: gs.RosterChange, game: gs.Game) -> None:
        for player in game.players:
            if player.slot not in state.has_start and player.entity:
                # The source's first step has none before it, nor has the one that ends a gap.
                is_seen = None not in (game.before.raw_s, game.raw_s)
                state.has_start[player.slot] = is_seen and player.before.entity is None
                if state.has_start[player.slot]:
                    state.arrivals[player.slot] = game.raw_s or 0

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        purchases, warnings = state.purchases, []
        missed = sorted(slot for slot, has_start in state.has_start.items() if not has_start)
        if missed and match.window[0] is None:
            slots = gs.Causes.spans(missed)
            warnings.append(f"slots {slots} lack starting items: their heroes' arrival is not seen")
        if any(lack.is_total for lack in match.lacks(_ITEMS)):
            purchases = purchases.empty()
            for row in state.purchases.as_dicts():
                purchases.add(**row | {"is_refunded": None})
        return self.tabulate(match, {"purchases": purchases}, warnings)


def _add_starting_items(state: Items.State, game: gs.Game) -> None:
    """The first items that a hero holds, less those that the log has told of already."""
    for slot in list(state.arrivals):
        player = game.player(slot)
        handles = hero.array("m_hItems") if (hero := player and player.entity) else []
        logged = [each.item for each in state.refunds.recent if each.slot == slot]
        for item in filter(None, map(game.by_handle, handles[:_CARRIED])):
            state.arrivals.pop(slot, None)
            if item.name in logged:
                logged.remove(item.name)
                continue
            row = {"item": item.name, "charges": item.get("m_iCurrentCharges")}
            row |= {"is_starting": True, "is_refunded": False}
            number = state.purchases.add(time_s=game, slot=player, **row)
            state.refunds.recent.append(Purchase(game.raw_s or 0, slot, item.name, number, True))


def _take_entry(state: Items.State, entry: gs.CombatEntry, game: gs.Game) -> None:
    player, raw_s = game.target_of(entry), game.raw_s or 0
    slot = player.slot if player else -1
    if entry.type == "GOLD":
        state.refunds.sales.append((raw_s, slot, entry.value or 0))
        return
    item, timestamp = entry.details["item"], entry.details.get("timestamp")
    row = {"time_s": game, "timestamp": timestamp, "is_starting": False, "charges": None}
    # A bot buys as it arrives, so what looked like a starting item may turn out to be this one.
    for seen in (each for each in state.refunds.recent if each.is_starting):
        if (seen.slot, seen.item) == (slot, item) and raw_s - seen.raw_s <= SAME_EVENT_S:
            seen.is_starting = False
            state.purchases.update(seen.number, **row)
            return
    number = state.purchases.add(slot=player, item=item, is_refunded=False, **row)
    state.refunds.recent.append(Purchase(raw_s, slot, item, number))
