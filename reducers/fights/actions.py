"""What each player did, and where, as rows of one array. A fight adds up those of its time."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..stated_time import stated_seconds

Actions = NDArray[np.float64]
Integers = NDArray[np.int64]

COMBAT = "DAMAGE", "HEAL", "GOLD", "XP", "BUYBACK"
SPENT = "gold_spent_on_buybacks"
QUIET_S = 15  # a fight starts this long before its first death, and ends this long after its last
# The columns of an action. SECOND is OpenDota's whole raw second.
RAW_S, SECOND, SLOT, FIGURE, AMOUNT, X, Y, WIDTH = range(8)


class Figure(IntEnum):
    DAMAGE = 0  # to the real heroes of the other side's players
    OTHER_DAMAGE = 1  # to any other real hero: one's own, an ally's, or Lone Druid's bear
    DAMAGE_TAKEN = 2
    HEALING = 3  # of other players' real heroes
    OTHER_HEALING = 4
    GOLD = 5
    XP = 6
    LOGGED_BUYBACKS = 7
    PAID_BUYBACKS = 8  # by the counter of gold, as the combat log misses some


def actions_of(batch: gs.Batch, is_wanted: NDArray[np.bool_]) -> Actions:
    """The actions in the steps that the mask picks."""
    combat, game = batch.combat, batch.game
    found = np.empty((2 * len(combat.step), 4), np.int64)
    heroes = (player.hero for player in batch.facts.players if player.hero)
    is_on_player = gs.names_of(batch, "target").fits(*heroes)
    slots = gs.slots_of(batch, "source"), gs.slots_of(batch, "target")
    ids = np.full(gs.SLOTS, -1)
    for player in batch.facts.players:
        ids[player.slot] = player.row
    entry, slot, figure, amount = found[
        : _sort(combat, is_wanted, is_on_player, *slots, ids, found)
    ].T
    step = combat.step[entry]
    actions = np.empty((len(entry), WIDTH))
    actions.T[:X] = batch.steps.raw_s[step], stated_seconds(batch, entry), slot, figure, amount
    actions[:, X:] = game.places(step, game.hero_indexes(slot))
    changes = game.figure_changes(SPENT)
    paid = [
        (
            batch.steps.raw_s[changes.step[at]],
            np.nan,
            changes.slot[at],
            Figure.PAID_BUYBACKS,
            1,
            0,
            0,
        )
        for at in (changes.after > changes.before).nonzero()[0]
    ]
    return np.vstack((actions, *paid)) if paid else actions


def totals(actions: Actions) -> Integers:
    """The sums by figure and slot."""
    cells = (actions[:, FIGURE] * gs.SLOTS + actions[:, SLOT]).astype(np.int64)
    sums = np.bincount(cells, actions[:, AMOUNT], len(Figure) * gs.SLOTS)
    return sums.astype(np.int64).reshape(len(Figure), gs.SLOTS)


@gs.kernel
def _sort(
    combat: gs.Combat,
    is_wanted: NDArray[np.bool_],
    is_on_player: NDArray[np.bool_],
    sources: Integers,
    targets: Integers,
    ids: Integers,
    found: Integers,
) -> int:
    """Writes up to two rows of entry, slot, figure and amount for each entry. Returns how many."""
    count = 0
    for entry in range(len(sources)):
        if not is_wanted[combat.step[entry]]:
            continue
        kind, amount = combat.type[entry], np.int64(combat.value[entry])
        slot, target, hurt = sources[entry], targets[entry], -1
        if kind == gs.CombatType.GOLD or kind == gs.CombatType.XP:
            slot, figure = target, Figure.GOLD if kind == gs.CombatType.GOLD else Figure.XP
        elif kind == gs.CombatType.BUYBACK:
            slot, figure, amount = -1, Figure.LOGGED_BUYBACKS, np.int64(1)
            for each in range(len(ids)):
                slot = each if ids[each] == combat.value[entry] >= 0 else slot
        elif not combat.is_target_hero[entry] or combat.is_target_illusion[entry]:
            continue
        elif kind == gs.CombatType.HEAL:
            is_other = is_on_player[entry] and slot != target
            figure = Figure.HEALING if is_other else Figure.OTHER_HEALING
        else:
            is_ally = target >= 0 and (slot < gs.SLOTS // 2) == (target < gs.SLOTS // 2)
            figure = Figure.DAMAGE if is_on_player[entry] and not is_ally else Figure.OTHER_DAMAGE
            hurt = target
        for who, what in (slot, figure.value), (hurt, Figure.DAMAGE_TAKEN.value):
            if who >= 0:
                found[count, 0], found[count, 1] = entry, who
                found[count, 2], found[count, 3] = what, amount
                count += 1
    return count
