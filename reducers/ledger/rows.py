"""The ledger's figures, as rows."""

import re
from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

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
_LARGEST = 1 << 53

LEDGER_FIGURES = gs.figures(*FIGURES[:5], *_GOLD_PATTERNS)


class Columns(msgspec.Struct, frozen=True):
    """The ledger's figures in one build."""

    newer: dict[str, str]  # the columns after FIGURES, with their fields
    lacking: list[str]  # the figures that the build does not have

    @classmethod
    def of(cls, game: gs.Game) -> "Columns":
        golds = {_column_name(field): field for field in game.figure_fields if _IS_GOLD(field)}
        newer = {name: field for name, field in golds.items() if name not in _NOT_NEWER}
        return cls(newer, [name for name in FIGURES if not game.has_figure(name)])

    @property
    def figures(self) -> list[str]:
        return [*FIGURES, *self.newer.values()]

    def rows(
        self,
        values: NDArray[np.float64],
        players: Sequence[gs.Player],
        minute: int | None,
        time_s: float | None,
    ) -> list[LedgerRow]:
        """`values` are by slot and figure."""
        is_known = abs(values) < _LARGEST
        figures = np.where(is_known, values, 0).astype(np.int64).astype(object)
        figures[~is_known] = None
        rows = []
        for player in players:
            own = figures[player.slot].tolist()
            own[len(FIGURES) :] = [dict(zip(self.newer, own[len(FIGURES) :], strict=True))]
            rows.append(LedgerRow(player.slot, player.hero, minute, time_s, *own))
        return rows


def _column_name(field: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", field.removeprefix("m_i")).lower()
