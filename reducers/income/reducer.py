"""Sums the combat log's gold and experience by their reasons."""

from collections import Counter

import numpy as np

import gem_stream as gs

# By the game's number for each.
_GOLD_REASONS = """
    other death buyback consumable_purchase item_purchase leaver_share item_sale ability_cost
    cheat selection_penalty passive building hero_kill creep_kill neutral_kill roshan courier
    bounty_rune shared ability ward_kill courier_kill summon_kill
""".split()  # noqa: SIM905
_XP_REASONS = """
    other hero_kill creep_kill roshan tome_or_wisdom outpost catch_up ability summon_kill
""".split()  # noqa: SIM905
_COLUMNS = {"slot": int, "reason": str, "amount": int, "hero": str, "side": str, "reason_id": int}

Sums = Counter[tuple[int, int, int]]  # by combat type, slot and reason


class IncomeResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import IncomeView

        return [IncomeView(self)] if self.by_name else []


class Income(gs.Reducer[Sums, IncomeResult]):
    """What each player's gold and experience came from."""

    selection = gs.Selection(combat=("GOLD", "XP"), looks_up=gs.HEROES, is_optional=True)

    def start(self) -> Sums:
        return Counter()

    def fold(self, state: Sums, batch: gs.Batch) -> None:
        combat = batch.combat
        if not len(combat.step):
            return
        is_gold = combat.type == gs.CombatType.GOLD.value
        reasons = np.where(is_gold, combat.gold_reason, combat.xp_reason)
        columns = combat.type, gs.slots_of(batch, "target"), reasons, combat.value
        for kind, slot, reason, amount in zip(*(each.tolist() for each in columns), strict=True):
            if slot >= 0:
                state[kind, slot, reason] += amount

    def result(self, state: Sums, match: gs.Match) -> IncomeResult:
        return IncomeResult.of(
            match,
            gs.Selection(combat="GOLD"),
            gold_reasons=_table(state, match, gs.CombatType.GOLD, _GOLD_REASONS),
            xp_reasons=_table(state, match, gs.CombatType.XP, _XP_REASONS),
        )


def _table(sums: Sums, match: gs.Match, wanted: gs.CombatType, reasons: list[str]) -> gs.Table:
    who = {player.slot: (player.hero, player.side) for player in match.players}
    names = dict(enumerate(reasons))
    rows = [
        (slot, names.get(reason, f"reason_{reason}"), amount, *who.get(slot, (None, None)), reason)
        for (kind, slot, reason), amount in sorted(sums.items())
        if kind == wanted
    ]
    return gs.Table(_COLUMNS, rows, ("slot", "reason"))
