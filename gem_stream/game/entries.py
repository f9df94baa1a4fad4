"""A batch's combat entries, without an object for each: picks out a few, or tells whose all are."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.combat import NO_NAME, entries_at, type_slots
from gem_stream.events.event_types import CombatEntry
from gem_stream.events.facts import DIRE, RADIANT, Player
from gem_stream.events.schema import matcher
from gem_stream.events.selection import Selection
from gem_stream.game.view import NOBODY

Role = Literal["attacker", "source", "target"]

_NAME_COLUMNS = "attacker", "target", "inflictor", "damage_source"
_MODIFIERS = Selection(combat="MODIFIER*").combat_mask()
_NO_TEAM = DIRE + 1  # stands for all higher numbers too
_SHARED = -2  # as a slot


def find_entries(batch: Batch, **names: str | Sequence[str]) -> list[tuple[int, CombatEntry]]:
    """The step and the struct of each entry whose names fit, as in `target="*_tower*"`."""
    if unknown := names.keys() - _NAME_COLUMNS:
        raise UsageError(f"{min(unknown)} is no name of an entry: use {', '.join(_NAME_COLUMNS)}")
    keep = np.ones(len(batch.combat.step), bool)
    for column, given in names.items():
        patterns = (given,) if isinstance(given, str) else tuple(given)
        numbers, known = getattr(batch.combat, column), batch.combat_names
        fitting = [n for n in set(numbers.tolist()) if n != NO_NAME and _fits(known[n], patterns)]
        if not fitting:
            return []
        fits = np.zeros(len(known) + 1, bool)
        fits[fitting] = True
        keep &= fits[numbers]
    return entries_at(batch, keep)


def slots_of(batch: Batch, role: Role) -> NDArray[np.int64]:
    """By entry: the slot that `game.attacker_of`, `source_of` or `target_of` gives, or -1."""
    combat = batch.combat
    teams = combat.target_team if role == "target" else combat.attacker_team
    by_team = _slots_by_name(batch.combat_names, batch.facts.players)
    rows = np.minimum(teams.view(np.uint32), _NO_TEAM)
    slots: NDArray[np.int64] = by_team[rows, _names_in_role(batch, role)]
    is_shared = slots == _SHARED
    if is_shared.any():  # two play the hero, so the game at each step has to tell
        entries = entries_at(batch, is_shared)
        found = (getattr(batch.game.at(step), f"{role}_of")(entry) for step, entry in entries)
        slots[is_shared] = [player.slot if player else -1 for player in found]
    return slots


def _names_in_role(batch: Batch, role: Role) -> NDArray[np.int32]:
    combat = batch.combat
    if role == "attacker":
        return np.where(combat.is_attacker_illusion, NO_NAME, combat.attacker)
    if role == "target":
        return np.where(combat.is_target_illusion, NO_NAME, combat.target)
    if role != "source":
        raise UsageError(f"a role is attacker, source or target, not {role!r}")
    has_none = _is_nobody(batch.combat_names).take(combat.damage_source)
    has_none |= _MODIFIERS.take(type_slots(combat))
    return np.where(has_none, combat.attacker, combat.damage_source)


@lru_cache(4)
def _slots_by_name(names: tuple[str, ...], players: tuple[Player, ...]) -> NDArray[np.int64]:
    """By an entry's team and name. The last place is that of NO_NAME."""
    slots = np.full((_NO_TEAM + 1, len(names) + 1), -1, np.int64)
    heroes = {player.hero for player in players if player.hero}
    for place in (place for place, name in enumerate(names) if name in heroes):
        for player in (each for each in players if each.hero == names[place]):
            for team in range(_NO_TEAM + 1):
                if team == player.team or team not in (RADIANT, DIRE):
                    slots[team, place] = player.slot if slots[team, place] == -1 else _SHARED
    return slots


@lru_cache(4)
def _is_nobody(names: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.array([name in NOBODY for name in (*names, None)])


@lru_cache(1 << 13)
def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    return bool(matcher(patterns).match(name))
