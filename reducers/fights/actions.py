"""What each player did, and where, as rows of one array. A fight adds up those of its time."""

from collections.abc import Iterator
from enum import IntEnum
from math import nan

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..combat_log import stated_seconds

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
    """The actions in the steps that the mask picks, and all buybacks."""
    combat, game = batch.combat, batch.game
    heroes = (player.hero for player in batch.facts.players if player.hero)
    is_on_player = gs.names_of(batch, "target").fits(*heroes)
    slots = gs.slots_of(batch, "source"), gs.slots_of(batch, "target")
    found = np.empty((4, 2 * len(combat.step)), np.int64)
    count = _find_actions(combat, is_wanted, is_on_player, *slots, found)
    entry, slot, figure, amount = found[:, :count]
    step, actions = combat.step[entry], np.empty((count, WIDTH))
    actions.T[:X] = batch.steps.raw_s[step], stated_seconds(batch, entry), slot, figure, amount
    actions[:, X:] = game.places(step, game.hero_indexes(slot))
    return np.vstack((actions, *_buybacks(batch)))


def _buybacks(batch: gs.Batch) -> Iterator[tuple[float, ...]]:
    """An action for each record of a buyback. Its place does not matter."""
    combat, raw_s, spent = batch.combat, batch.steps.raw_s, batch.game.figure_changes(SPENT)
    for entry in (combat.type == gs.CombatType.BUYBACK.value).nonzero()[0]:
        if buyer := batch.game.player_with_id(combat.value[entry]):
            times = raw_s[combat.step[entry]], *stated_seconds(batch, np.array([entry]))
            yield *times, buyer.slot, Figure.LOGGED_BUYBACKS, 1, nan, nan
    for at in (spent.after > spent.before).nonzero()[0]:
        yield raw_s[spent.step[at]], nan, spent.slot[at], Figure.PAID_BUYBACKS, 1, nan, nan


def totals(actions: Actions) -> Integers:
    """The sums by figure and slot."""
    cells = (actions[:, FIGURE] * gs.SLOTS + actions[:, SLOT]).astype(np.int64)
    sums = np.bincount(cells, actions[:, AMOUNT], len(Figure) * gs.SLOTS)
    return sums.astype(np.int64).reshape(len(Figure), gs.SLOTS)


@gs.kernel
def _find_actions(
    combat: gs.Combat,
    is_wanted: NDArray[np.bool_],
    is_on_player: NDArray[np.bool_],
    sources: Integers,
    targets: Integers,
    found: Integers,
) -> int:
    """Writes the entry, slot, figure and amount of up to two actions an entry. Returns how many."""
    count = 0
    for entry in range(len(sources)):
        kind, slot, target, hurt = combat.type[entry], sources[entry], targets[entry], -1
        is_on_hero = combat.is_target_hero[entry] and not combat.is_target_illusion[entry]
        if not is_wanted[combat.step[entry]]:
            continue
        if kind == gs.CombatType.GOLD:
            slot, figure = target, Figure.GOLD
        elif kind == gs.CombatType.XP:
            slot, figure = target, Figure.XP
        elif kind == gs.CombatType.HEAL and is_on_hero:
            is_other = is_on_player[entry] and slot != target
            figure = Figure.HEALING if is_other else Figure.OTHER_HEALING
        elif kind == gs.CombatType.DAMAGE and is_on_hero:
            is_ally = target >= 0 and (slot < gs.SLOTS // 2) == (target < gs.SLOTS // 2)
            figure = Figure.DAMAGE if is_on_player[entry] and not is_ally else Figure.OTHER_DAMAGE
            hurt = target
        else:
            continue
        for who, what in (slot, figure.value), (hurt, Figure.DAMAGE_TAKEN.value):
            if who >= 0:
                found[0, count], found[1, count] = entry, who
                found[2, count], found[3, count] = what, combat.value[entry]
                count += 1
    return count
