"""What each player did, and where, as rows of one array. A fight adds up those of its time."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

Actions = NDArray[np.float64]

COMBAT = "DAMAGE", "HEAL", "GOLD", "XP", "BUYBACK"
QUIET_S = 15  # a fight starts this long before its first death, and ends this long after its last
# SECOND is OpenDota's whole raw second.
RAW_S, SECOND, SLOT, FIGURE, AMOUNT, X, Y, WIDTH = range(8)


class Figure(IntEnum):
    DAMAGE = 0  # to real heroes of the other side
    OWN_DAMAGE = 1  # to oneself or an ally
    DAMAGE_TAKEN = 2
    HEALING = 3  # of other real heroes
    OWN_HEALING = 4
    GOLD = 5
    XP = 6
    BUYBACKS = 7


def actions_of(batch: gs.Batch) -> Actions:
    combat, kind = batch.combat, gs.CombatType
    if not len(combat.step):
        return np.zeros((0, WIDTH))
    source, target = gs.slots_of(batch, "source"), gs.slots_of(batch, "target")
    is_on_hero = (combat.is_target_hero != 0) & (combat.is_target_illusion == 0)
    is_hit, is_heal = (is_on_hero & (combat.type == each) for each in (kind.DAMAGE, kind.HEAL))
    is_own = (target >= 0) & (_is_dire(source) == _is_dire(target))
    buyer = np.full(len(source), -1)
    for player in batch.facts.players:
        buyer[combat.value == player.row] = player.slot
    doers = {
        Figure.DAMAGE: (is_hit & ~is_own, source),
        Figure.OWN_DAMAGE: (is_hit & is_own, source),
        Figure.DAMAGE_TAKEN: (is_hit, target),
        Figure.HEALING: (is_heal & (source != target), source),
        Figure.OWN_HEALING: (is_heal & (source == target), source),
        Figure.GOLD: (combat.type == kind.GOLD, target),
        Figure.XP: (combat.type == kind.XP, target),
        Figure.BUYBACKS: (combat.type == kind.BUYBACK, buyer),
    }
    slots = np.column_stack([np.where(fits, slot, -1) for fits, slot in doers.values()])
    entry, column = (slots >= 0).nonzero()
    slot, figure, step = slots[entry, column], np.array(list(doers))[column], combat.step[entry]
    raw_s, stated_s = batch.steps.raw_s[step], combat.timestamp[entry].astype(float)
    second = np.floor(np.where(np.isnan(stated_s), raw_s, stated_s) + 0.5)
    amount = np.where(figure == Figure.BUYBACKS, 1, combat.value[entry])
    steps, place = np.unique(step, return_inverse=True)
    points = batch.game.positions(steps)[place, slot]
    return np.column_stack([raw_s, second, slot, figure, amount, points])


def totals(actions: Actions) -> NDArray[np.int64]:
    """By figure and slot."""
    sums = np.zeros((len(Figure), gs.SLOTS), np.int64)
    figure, slot, amount = actions[:, [FIGURE, SLOT, AMOUNT]].T.astype(np.int64)
    np.add.at(sums, (figure, slot), amount)
    return sums


def _is_dire(slots: NDArray[np.int64]) -> NDArray[np.bool_]:
    return slots >= gs.SLOTS // 2
