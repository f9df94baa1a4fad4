"""Tells which purchases were sold back for their whole price.

A sale's entry in the combat log names no item, so it is of the item or the stack whose entity goes
with it. An item that was used, or is over 10 s old, sells for half its price.
"""

import msgspec

import gem_stream as gs

from ..constants import SAME_EVENT_S

_REFUND_S = 10 + SAME_EVENT_S
# The shares of the catalog's price that count as whole and as half. The match may be of another
# patch, so a sale between the two tells nothing.
_LEAST_WHOLE, _MOST_HALF = 0.8, 0.65
_NO_PRICE = "is_refunded is null for some purchases: the catalog does not have that patch's price"
_HIDDEN = gs.Miss(
    "is_refunded is null for some purchases: a gap may hide their sale",
    gs.Causes.IN_PART,
    ("refunds",),
)


class Purchase(msgspec.Struct):
    raw_s: float
    slot: int
    item: str | None
    number: int  # of its row
    is_starting: bool = False


class Refunds(msgspec.Struct):
    recent: list[Purchase] = []  # that can still be refunded
    sales: list[tuple[float, int, int]] = []  # the time, slot and gold, until the item goes
    gone: list[tuple[float, str | None]] = []  # the time and item, until its sale is told

    def forget_the_old(self, raw_s: float) -> None:
        self.recent = [each for each in self.recent if raw_s - each.raw_s <= _REFUND_S]
        self.sales = [each for each in self.sales if raw_s - each[0] <= SAME_EVENT_S]
        self.gone = [each for each in self.gone if raw_s - each[0] <= SAME_EVENT_S]

    def cross_gap(self, rows: gs.Rows, gap: gs.Gap, game: gs.Game) -> None:
        self.forget_the_old(gap.from_raw_s or 0)
        for each in self.recent.copy():
            game.warn(_HIDDEN)
            self._settle(rows, each, None)

    def mark(self, rows: gs.Rows, game: gs.Game) -> None:
        """Holds each sale against its player's recent purchases whose items have gone."""
        gone = {item for _, item in self.gone}
        for sale in self.sales.copy():
            _, slot, gold = sale
            left = gold
            for each in [p for p in reversed(self.recent) if p.slot == slot and p.item in gone]:
                price = known.price if (known := gs.catalog().get(each.item or "")) else None
                if each not in self.recent or left <= _MOST_HALF * (price or 0):
                    continue
                is_refunded = True if price and left >= _LEAST_WHOLE * price else None
                if not is_refunded:
                    game.warn(_NO_PRICE)
                self._settle(rows, each, is_refunded)
                left -= price or left
            if left < gold:
                self.sales.remove(sale)

    def _settle(self, rows: gs.Rows, bought: Purchase, is_refunded: bool | None) -> None:
        """A finished item takes its parts and its recipe with it, as they are purchases too."""
        if bought not in self.recent:
            return
        self.recent.remove(bought)
        rows.update(bought.number, is_refunded=is_refunded)
        item = bought.item or ""
        parts = known.parts if (known := gs.catalog().get(item)) else ()
        for part in *parts, item.replace("item_", "item_recipe_", 1):
            alike = [each for each in self.recent if (each.slot, each.item) == (bought.slot, part)]
            for each in [p for p in alike if p.raw_s <= bought.raw_s + SAME_EVENT_S][-1:]:
                self._settle(rows, each, is_refunded)
