"""The combat log as columns."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import column, freeze
from gem_stream.events.combat_fields import DETAIL_NUMBERS, DETAILS, NAME
from gem_stream.jit import kernel

NO_NAME = -1
TYPE_SLOTS = 256  # the length of a mask by type; the last slot stands for all other numbers


class CombatType(IntEnum):
    DAMAGE = 0
    HEAL = 1
    MODIFIER_ADD = 2
    MODIFIER_REMOVE = 3
    DEATH = 4
    ABILITY = 5
    ITEM = 6
    LOCATION = 7
    GOLD = 8
    GAME_STATE = 9
    XP = 10
    PURCHASE = 11
    BUYBACK = 12
    ABILITY_TRIGGER = 13
    PLAYERSTATS = 14
    MULTIKILL = 15
    KILLSTREAK = 16
    TEAM_BUILDING_KILL = 17
    FIRST_BLOOD = 18
    MODIFIER_STACK_EVENT = 19
    NEUTRAL_CAMP_STACK = 20
    PICKUP_RUNE = 21
    REVEALED_INVISIBLE = 22
    HERO_SAVED = 23
    MANA_RESTORED = 24
    HERO_LEVELUP = 25
    BOTTLE_HEAL_ALLY = 26
    ENDGAME_STATS = 27
    INTERRUPT_CHANNEL = 28
    ALLIED_GOLD = 29
    AEGIS_TAKEN = 30
    MANA_DAMAGE = 31
    PHYSICAL_DAMAGE_PREVENTED = 32
    UNIT_SUMMONED = 33
    ATTACK_EVADE = 34
    TREE_CUT = 35
    SUCCESSFUL_SCAN = 36
    END_KILLSTREAK = 37
    BLOODSTONE_CHARGE = 38
    CRITICAL_DAMAGE = 39
    SPELL_ABSORB = 40
    UNIT_TELEPORTED = 41
    KILL_EATER_EVENT = 42
    NEUTRAL_ITEM_EARNED = 43
    STAT_TRACKER_PLAYER = 44


class Details(NamedTuple):
    """Each field that each entry has. Entry `c` has rows `first[c]` up to `first[c + 1]`."""

    first: NDArray[np.int32]
    number: NDArray[np.uint8]  # a key of DETAILS
    value: NDArray[np.int32]  # a float's bits


class Combat(NamedTuple):
    """A row for each entry, with its common fields as columns.

    Names index `Batch.combat_names`. An absent name is -1, an absent float NaN, the rest 0.
    """

    step: NDArray[np.int32]
    details: Details
    type: NDArray[np.int32]
    attacker: NDArray[np.int32]
    target: NDArray[np.int32]
    inflictor: NDArray[np.int32]
    damage_source: NDArray[np.int32]
    target_source: NDArray[np.int32]
    value: NDArray[np.int32]
    health: NDArray[np.int32]
    ability_level: NDArray[np.int32]
    damage_type: NDArray[np.int32]
    gold_reason: NDArray[np.int32]
    xp_reason: NDArray[np.int32]
    attacker_team: NDArray[np.int32]
    target_team: NDArray[np.int32]
    is_attacker_hero: NDArray[np.int32]
    is_attacker_illusion: NDArray[np.int32]
    is_target_hero: NDArray[np.int32]
    is_target_illusion: NDArray[np.int32]
    will_reincarnate: NDArray[np.int32]
    timestamp: NDArray[np.float32]
    location_x: NDArray[np.float32]
    location_y: NDArray[np.float32]


_COMMON = [DETAIL_NUMBERS[name] for name in Combat._fields[2:]]
_FLOATS = 3  # the last columns
_COLUMN_OF_NUMBER = np.array([_COMMON.index(n) if n in _COMMON else -1 for n in range(256)])
_IS_NAME = np.array([DETAILS[number].kind == NAME for number in _COMMON])
_ABSENT = np.where(_IS_NAME, NO_NAME, 0).astype(np.int32)
_ABSENT[0] = -1  # the type
_ABSENT[-_FLOATS:] = np.float32("nan").view(np.int32)


@kernel
def _spread(details: Details, name_count: int, table: NDArray[np.int32]) -> None:
    for entry in range(len(details.first) - 1):
        for row in range(details.first[entry], details.first[entry + 1]):
            place, value = _COLUMN_OF_NUMBER[details.number[row]], details.value[row]
            if place >= 0 and (not _IS_NAME[place] or 0 <= value < name_count):
                table[place, entry] = value


def build_combat(step: NDArray[np.int32], details: Details, name_count: int) -> Combat:
    """Freeze the details, and copy the common ones into columns of their own."""
    details = Details(freeze(details.first), freeze(details.number), freeze(details.value))
    table = np.repeat(_ABSENT[:, None], len(step), axis=1)
    if len(step):
        _spread(details, name_count, table)
    rows = freeze(table).reshape(table.shape)
    return Combat._make([freeze(step), details, *rows[:-_FLOATS], *rows[-_FLOATS:].view("f4")])


NO_COMBAT = build_combat(
    column([], np.int32),
    Details(column([0], np.int32), column([], np.uint8), column([], np.int32)),
    0,
)


def take_combat(combat: Combat, keep: NDArray[np.bool_], name_count: int, shift: int = 0) -> Combat:
    """The entries to `keep`, with `shift` added to their steps."""
    if not keep.any():
        return NO_COMBAT
    if keep.all() and not shift:
        return combat
    sizes = np.diff(combat.details.first)
    rows = np.repeat(keep, sizes)
    first = np.concatenate([[0], np.cumsum(sizes[keep])]).astype(np.int32)
    details = Details(first, combat.details.number[rows], combat.details.value[rows])
    return build_combat((combat.step[keep] + shift).astype(np.int32), details, name_count)
