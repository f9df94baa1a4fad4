"""The ledger's figures, as rows."""

import re
from typing import Any

import msgspec

import gem_stream as gs


class LedgerRow(msgspec.Struct, frozen=True):
    """A row of `ledger` or of `totals`, whose columns `gem-stream tables ledger` explains.

    minute: None in the totals.
    newer: by column, the sources and outgoings of gold that a later build adds.
    """

    slot: int
    hero: str | None
    minute: int | None
    time_s: float | None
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
    shared_gold: int | None
    gold_lost_to_death: int | None
    gold_spent_on_items: int | None
    gold_spent_on_consumables: int | None
    gold_spent_on_buybacks: int | None
    gold_spent_on_support: int | None
    experimental_gold: int | None
    experimental2_gold: int | None
    newer: dict[str, int | None]


ABOUT_FIGURES = """time_s: when it was read, to the millisecond.
net_worth: the gold in hand, and that of the items.
earned_gold: all gold earned, without the starting gold. It is OpenDota's gold_t.
xp, last_hits, denies: OpenDota's xp_t, lh_t and dn_t.
creep_kill_gold, hero_kill_gold, neutral_kill_gold: the gold earned from lane creeps, from kills and
    assists, and from neutrals.
income_gold, building_gold, roshan_gold, bounty_gold, ward_kill_gold, courier_gold: the gold earned
    passively, and from buildings, Roshan, bounty runes, wards and couriers.
ability_gold, comeback_gold, creep_deny_gold, other_gold: the remaining sources of earned gold.
shared_gold: overlaps the sources, so do not add it to them.
gold_lost_to_death, gold_spent_on_items, gold_spent_on_consumables, gold_spent_on_buybacks: where
    the gold went.
gold_spent_on_support: a part of the gold spent on items and consumables.
experimental_gold, experimental2_gold: as the game has them. Null, with no warning, where a build
    lacks them.

All but net_worth are running totals. Each is the game's own counter, such as m_iCreepKillGold for
creep_kill_gold, and is null where the replay does not give it. They are m_vecDataTeam's fields on
CDOTA_DataRadiant and CDOTA_DataDire, or in 2015 on CDOTA_PlayerResource and CDOTA_DataSpectator. A
source or outgoing that a later build adds gets a column after these, named in the same way.
"""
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
