"""A batch's combat entries, without an object for each: picks out a few, or tells whose all are."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events import combat as combat_log
from gem_stream.events.batch import Batch
from gem_stream.events.combat import NO_NAME, TYPE_SLOTS, Combat, entries_at
from gem_stream.events.combat_fields import BOOL, DETAIL_NUMBERS, DETAILS, FLOAT, INT, UINT
from gem_stream.events.event_types import CombatEntry
from gem_stream.events.facts import DIRE, RADIANT, Player
from gem_stream.events.selection import Selection
from gem_stream.game.cells import Integers
from gem_stream.game.view import NOBODY
from gem_stream.jit import kernel
from gem_stream.tables.names import Names

Role = Literal["attacker", "source", "target"]

ROLES: tuple[Role, ...] = "attacker", "source", "target"
_NAME_COLUMNS = "attacker", "target", "inflictor", "damage_source", "target_source"
_DTYPES = {INT: "i4", UINT: "u4", BOOL: "i4", FLOAT: "f4"}
_IS_MODIFIER = Selection(combat="MODIFIER*").combat_mask()
_SHARED, _NOT_A_NAME = -2, -3  # as slots


def find_entries(
    batch: Batch, keep: NDArray[np.bool_] | None = None, /, **names: str | Sequence[str]
) -> list[tuple[int, CombatEntry]]:
    """A pair of the step and the `gs.CombatEntry` for each entry of a batch that is picked.

    keep: a mask by entry, such as `batch.combat.value > 100`. By default, all are kept.
    names: patterns for `attacker`, `target`, `inflictor`, `damage_source` or `target_source`, as in
        `target="*_tower*"`.
    """
    _check_names(*names)
    patterns = {role: [each] if isinstance(each, str) else each for role, each in names.items()}
    entries = np.arange(len(batch.combat.step))[slice(None) if keep is None else keep]
    return entries_at(batch, combat_log.fitting(batch, entries, patterns))


def names_of(batch: Batch, column: str) -> Names:
    """One name of each combat entry of a batch, as `gs.Names`, which a table takes as a column.

    `column` is "attacker", "target", "inflictor", "damage_source" or "target_source". The log's
    word for nothing is a null.
    """
    _check_names(column)
    return Names(getattr(batch.combat, column), _known_names(batch.combat_names))


def details_of(batch: Batch, fields: Sequence[str]) -> NDArray[np.float64]:
    """Numbers and flags such as `stun_duration`, by combat entry and field. NaN if absent."""
    details, fields = batch.combat.details, [fields] if isinstance(fields, str) else fields
    found = np.full((len(batch.combat.step), len(fields)), np.nan)
    for place, field in enumerate(fields):
        number = DETAIL_NUMBERS.get(field)
        if number is None or (dtype := _DTYPES.get(DETAILS[number].kind)) is None:
            raise UsageError(f"{field} is no number or flag of a combat entry")
        rows = (details.number == number).nonzero()[0]
        found[details.first.searchsorted(rows, "right") - 1, place] = details.value[rows].view(
            dtype
        )
    return found


def slots_of(batch: Batch, role: Role) -> Integers:
    """By combat entry: the slot of its "attacker", "source" or "target", or -1 for nobody.

    It is the player that `game.attacker_of`, `source_of` or `target_of` gives. Look up `gs.PLAYERS`
    for it.
    """
    if role not in ROLES:
        raise UsageError(f"a role is attacker, source or target, not {role!r}")
    slots = np.empty(len(batch.combat.step), np.int64)
    by_name = _slots_by_name(batch.combat_names, batch.facts.players)
    if len(slots) and _find_slots(batch.combat, ROLES.index(role), by_name, slots):
        # Two play one hero, so the game at each step has to tell.
        shared = (slots == _SHARED).nonzero()[0]
        entries = entries_at(batch, shared)
        found = (getattr(batch.game.at(step), f"{role}_of")(entry) for step, entry in entries)
        slots[shared] = [player.slot if player else -1 for player in found]
    return slots


def _check_names(*columns: str) -> None:
    if unknown := set(columns).difference(_NAME_COLUMNS):
        raise UsageError(f"{min(unknown)} is no name of an entry: use {', '.join(_NAME_COLUMNS)}")


@lru_cache(4)
def _known_names(names: tuple[str, ...]) -> list[str | None]:
    return [None if name in NOBODY else name for name in names]


@lru_cache(4)
def _slots_by_name(names: tuple[str, ...], players: tuple[Player, ...]) -> NDArray[np.int8]:
    """The slot by team (any, Radiant, Dire) and name. All readers of a batch share it."""
    slots = np.full((3, len(names)), -1, np.int8)
    wanted = {*NOBODY, *(player.hero for player in players)}
    for place in [place for place, name in enumerate(names) if name in wanted]:
        slots[:, place] = _NOT_A_NAME if names[place] in NOBODY else -1
        for player in (each for each in players if each.hero and each.hero == names[place]):
            for team in 0, player.team - 1:
                slots[team, place] = player.slot if slots[team, place] == -1 else _SHARED
    return slots


@kernel
def _find_slots(combat: Combat, role: int, by_name: NDArray[np.int8], slots: Integers) -> bool:
    """`role` is a place in ROLES. Returns whether any slot is _SHARED."""
    is_shared = False
    for entry in range(len(slots)):
        name, team = combat.attacker[entry], combat.attacker_team[entry]
        if role == 0:
            name = NO_NAME if combat.is_attacker_illusion[entry] else name
        elif role == 2:
            name = NO_NAME if combat.is_target_illusion[entry] else combat.target[entry]
            team = combat.target_team[entry]
        else:
            source, kind = combat.damage_source[entry], combat.type[entry]
            is_modifier = 0 <= kind < TYPE_SLOTS and _IS_MODIFIER[kind]
            if 0 <= source < by_name.shape[1] and by_name[0, source] != _NOT_A_NAME:
                name = name if is_modifier else source
        row = team - 1 if RADIANT <= team <= DIRE else 0
        slot = by_name[row, name] if 0 <= name < by_name.shape[1] else -1
        slots[entry] = -1 if slot == _NOT_A_NAME else slot
        is_shared |= slot == _SHARED
    return is_shared
