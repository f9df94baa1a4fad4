"""The ledger's figures, as rows."""

import re
from typing import Any

import msgspec

import gem_stream as gs


class LedgerRow(msgspec.Struct, frozen=True):
    """One player's running totals. A figure is None where the replay does not give it."""

    slot: int
    hero: str | None
    minute: int | None  # None in the totals
    time_s: float | None  # when it was read
    net_worth: int | None
    earned_gold: int | None
    xp: int | None
    last_hits: int | None
    denies: int | None
    creep_kill_gold: int | None
    hero_kill_gold: int | None
    neutral_kill_gold: int | None
    income_gold: int | None
    building_gold: int | None
    roshan_gold: int | None
    bounty_gold: int | None
    ward_kill_gold: int | None
    courier_gold: int | None
    ability_gold: int | None
    comeback_gold: int | None
    creep_deny_gold: int | None
    other_gold: int | None
    shared_gold: int | None  # overlaps the sources
    gold_lost_to_death: int | None
    gold_spent_on_items: int | None
    gold_spent_on_consumables: int | None
    gold_spent_on_buybacks: int | None
    gold_spent_on_support: int | None  # a part of items and consumables
    experimental_gold: int | None
    experimental2_gold: int | None
    newer: dict[str, int | None]  # the sources and outgoings that a later build adds, by column


FIGURES = LedgerRow.__struct_fields__[4:-1]
# Each source of gold and each way to lose it, so that one from a later build gets a column too.
_GOLD_PATTERNS = "m_i*Gold", "m_iGoldSpentOn*", "m_iGoldLost*"
_IS_GOLD = re.compile(r"m_i(\w+Gold|Gold(SpentOn|Lost)\w+)").fullmatch
_NOT_NEWER = {"total_earned_gold", "reliable_gold", "unreliable_gold", "starting_gold", *FIGURES}

LEDGER_FIGURES = gs.figures(*FIGURES[:5], *_GOLD_PATTERNS)
COLUMNS: dict[str, Any] = {"slot": int, "hero": str, "minute": int, "time_s": gs.GameTime}
COLUMNS |= dict.fromkeys(FIGURES, int)


def figures_of_build(game: gs.Game) -> dict[str, str]:
    """By column, as `game.figures` takes them: FIGURES, and then any newer source of gold."""
    golds = {_column_name(field): field for field in game.figure_fields if _IS_GOLD(field)}
    newer = {name: field for name, field in golds.items() if name not in _NOT_NEWER}
    return {name: name for name in FIGURES} | newer


def record_of(row: dict[str, Any]) -> LedgerRow:
    """A row of `ledger` or of `totals`."""
    newer = {name: value for name, value in row.items() if name not in COLUMNS}
    return LedgerRow(*[*map(row.get, COLUMNS), newer])  # type: ignore[arg-type]


def _column_name(field: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", field.removeprefix("m_i")).lower()
