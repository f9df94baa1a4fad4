"""The ledger's figures, where each build keeps them, and their values as of now."""

import re
from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ._numbers import number
from ._teams import TEAM_SIZE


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
_IRREGULAR = {
    "earned_gold": "m_iTotalEarnedGold",
    "xp": "m_iTotalEarnedXP",
    "last_hits": "m_iLastHitCount",
    "denies": "m_iDenyCount",
}
_FIELDS = tuple(_IRREGULAR.get(name, "m_i" + name.title().replace("_", "")) for name in FIGURES)
_GOLD = "m_i*Gold", "m_iGoldSpentOn*", "m_iGoldLost*"
_BALANCES = {"m_iReliableGold", "m_iUnreliableGold", "m_iStartingGold"}  # no running totals

# Each layout has two classes, and one way to spell a field. 2015 has flat arrays by player id.
_BY_TEAM = ("CDOTA_DataRadiant", "CDOTA_DataDire"), "m_vecDataTeam.*.{}"
_FLAT = ("CDOTA_PlayerResource", "CDOTA_DataSpectator"), "{}.*"
_MOST_ROWS = 30
_LARGEST = 1 << 53

LEDGER_FIELDS = gs.Selection(
    _BY_TEAM[0] + _FLAT[0],
    [form.format(name) for _, form in (_BY_TEAM, _FLAT) for name in (*_FIELDS[:5], *_GOLD)],
    must_match=False,
)


@gs.kernel
def _post(
    entities: gs.Entities,
    writes: gs.Writes,
    columns: NDArray[np.int16],
    is_class: NDArray[np.bool_],
    start: int,
    stop: int,
    book: NDArray[np.float64],
) -> None:
    """Applies one class's events, from `start` up to `stop`."""
    for event in range(start, stop):
        if not is_class[entities.class_id[event]]:
            continue
        if entities.change[event] >= gs.Change.CREATED:
            for row in range(book.shape[0]):
                for column in range(book.shape[1]):
                    book[row, column] = np.nan
        for write in range(entities.first_write[event], entities.first_write[event + 1]):
            row, column = writes.element[write], columns[writes.field[write]]
            if column >= 0 and 0 <= row < len(book):
                book[row, column] = number(writes, write)


class Books(msgspec.Struct):
    classes: list[str]
    fields: list[str]  # by column
    newer: list[str]  # the names of the columns after FIGURES
    lacking: list[str]  # the figures that this build does not have
    values: NDArray[np.float64]  # by class, row and column; NaN if unknown

    @classmethod
    def open(cls, schema: gs.Schema) -> "Books":
        is_by_team = "m_vecDataTeam" in schema.ids_by_name
        classes, form = _BY_TEAM if is_by_team else _FLAT
        declared = schema.field_names(*classes)
        source = re.escape(form).replace(r"\{\}", r"(m_i(?:\w+Gold|Gold(?:SpentOn|Lost)\w+))")
        golds = {found[1] for name in declared if (found := re.fullmatch(source, name))}
        newer = sorted(golds - _BALANCES - set(_FIELDS))
        fields = [form.format(name) for name in (*_FIELDS, *newer)]
        return cls(
            list(classes),
            fields,
            [re.sub("(?<=.)(?=[A-Z])", "_", name.removeprefix("m_i")).lower() for name in newer],
            [name for name, field in zip(FIGURES, fields, strict=False) if field not in declared],
            np.full((len(classes), TEAM_SIZE if is_by_team else _MOST_ROWS, len(fields)), np.nan),
        )

    def forget_lost(self, batch: gs.Batch) -> None:
        """Forget what is no longer known as of the batch's first step."""
        unreadable = {each.class_name for each in batch.facts.set_aside}
        for place, name in enumerate(self.classes):
            if batch.is_keyframe or name in unreadable:
                self.values[place] = np.nan

    def post(self, batch: gs.Batch, start: int, stop: int) -> None:
        """Apply the steps from `start` up to, but not including, `stop`."""
        first, last = batch.entities.step.searchsorted(np.array((start, stop), np.int32)).tolist()
        if first < last:
            columns = batch.schema.columns(self.fields)
            for name, book in zip(self.classes, self.values, strict=True):
                is_class = batch.schema.class_mask(name)
                _post(batch.entities, batch.writes, columns, is_class, first, last, book)

    def rows(
        self,
        values: NDArray[np.float64],
        players: Sequence[gs.Player],
        minute: int | None,
        time_s: float | None,
    ) -> list[LedgerRow]:
        """`values` are the books' own, or an earlier copy."""
        if self.classes == list(_FLAT[0]):
            table = np.fmax(*values)[[player.row for player in players]]
        else:
            table = np.concatenate(values)[[player.slot for player in players]]
        is_known = abs(table) < _LARGEST
        figures = np.where(is_known, table, 0).astype(np.int64).astype(object)
        figures[~is_known] = None
        rows = []
        for player, mine in zip(players, figures.tolist(), strict=True):
            mine[len(FIGURES) :] = [dict(zip(self.newer, mine[len(FIGURES) :], strict=True))]
            rows.append(LedgerRow(player.slot, player.hero, minute, time_s, *mine))
        return rows
