"""Sums the combat log's gold and experience by their reasons."""

from enum import IntEnum, nonmember

import gem_stream as gs

_USUAL_GOLD = (
    "other (with the starting gold), death, item_sale, building, hero_kill, creep_kill, "
    "neutral_kill, roshan, courier (the team's share), courier_kill, bounty_rune, ability, "
    "ward_kill, summon_kill or leaver_share"
)
_USUAL_XP = (
    "other, hero_kill, creep_kill, roshan, tome_or_wisdom, outpost, catch_up, ability or "
    "summon_kill"
)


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


def _by_reason(reasons: type[IntEnum], entries: str, what: str, usual: str) -> gs.Sums:
    columns = {"slot": gs.Slot, "reason": reasons, "amount": int, "hero": str, "side": str}
    about = f"""A row for each player and reason for which the combat log gave {what}.

    reason: usually {usual}. One that has no name yet is called reason_23 and so on.
    amount: the sum, in which a loss is negative.
    reason_id: the game's number for the reason.
    """
    needs = gs.Selection(combat=entries)
    return gs.Sums(columns | {"reason_id": int}, of="amount", needs=needs, about=about)


class Income(gs.Reducer):
    """What each player's gold and experience came from.

    Passive gold, purchases and buybacks are never logged, so the sum is not the gold earned. The
    ledger has that.
    """

    selection = gs.Selection(combat=("GOLD", "XP"), looks_up=gs.PLAYERS)
    ends_with_match = True
    view = ".views:IncomeView"
    tables = {
        "gold_reasons": _by_reason(GoldReason, "GOLD", "gold", _USUAL_GOLD),
        "xp_reasons": _by_reason(XpReason, "XP", "experience", _USUAL_XP),
    }

    def fold(self, state: gs.State, batch: gs.Batch) -> None:
        combat, slots = batch.combat, gs.slots_of(batch, "target")
        is_gold = combat.type == gs.CombatType.GOLD.value
        for sums, keep, reasons in (
            (state.gold_reasons, is_gold, combat.gold_reason),
            (state.xp_reasons, ~is_gold, combat.xp_reason),
        ):
            sums.extend(keep, slot=slots, reason=reasons, reason_id=reasons, amount=combat.value)
