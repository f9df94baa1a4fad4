"""Sums the combat log's gold and experience by their reasons."""

from enum import IntEnum, nonmember

import gem_stream as gs


class GoldReason(IntEnum):
    OTHER, DEATH, BUYBACK, CONSUMABLE_PURCHASE, ITEM_PURCHASE, LEAVER_SHARE = range(6)
    ITEM_SALE, ABILITY_COST, CHEAT, SELECTION_PENALTY, PASSIVE, BUILDING = range(6, 12)
    HERO_KILL, CREEP_KILL, NEUTRAL_KILL, ROSHAN, COURIER, BOUNTY_RUNE = range(12, 18)
    SHARED, ABILITY, WARD_KILL, COURIER_KILL, SUMMON_KILL = range(18, 23)
    unnamed = nonmember("reason_{}")


class XpReason(IntEnum):
    OTHER, HERO_KILL, CREEP_KILL, ROSHAN, TOME_OR_WISDOM, OUTPOST = range(6)
    CATCH_UP, ABILITY, SUMMON_KILL = range(6, 9)
    unnamed = nonmember("reason_{}")


def _by_reason(reasons: type[IntEnum], entries: str) -> gs.Sums:
    columns = {"slot": gs.Slot, "reason": reasons, "amount": int, "hero": str, "side": str}
    return gs.Sums(columns | {"reason_id": int}, of="amount", needs=gs.Selection(combat=entries))


class Income(gs.Reducer):
    """What each player's gold and experience came from."""

    selection = gs.Selection(combat=("GOLD", "XP"), looks_up=gs.PLAYERS)
    ends_with_match = True
    view = ".views:IncomeView"
    tables = {
        "gold_reasons": _by_reason(GoldReason, "GOLD"),
        "xp_reasons": _by_reason(XpReason, "XP"),
    }

    def fold(self, state: gs.State, batch: gs.Batch) -> None:
        combat, slots = batch.combat, gs.slots_of(batch, "target")
        is_gold = combat.type == gs.CombatType.GOLD.value
        for sums, keep, reasons in (
            (state.gold_reasons, is_gold, combat.gold_reason),
            (state.xp_reasons, ~is_gold, combat.xp_reason),
        ):
            sums.extend(keep, slot=slots, reason=reasons, reason_id=reasons, amount=combat.value)
