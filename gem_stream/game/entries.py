"""A batch's combat entries, without an object for each: picks out a few, or tells whose all are."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.combat import NO_NAME, CombatType, entries_at
from gem_stream.events.event_types import CombatEntry
from gem_stream.events.facts import DIRE, RADIANT
from gem_stream.events.schema import matcher
from gem_stream.game.view import NOBODY

Role = Literal["attacker", "source", "target"]

_NAME_COLUMNS = "attacker", "target", "inflictor", "damage_source"
_MODIFIERS = [each.value for each in CombatType if each.name.startswith("MODIFIER")]


def find_entries(batch: Batch, **names: str | Sequence[str]) -> list[tuple[int, CombatEntry]]:
    """The step and the struct of each entry whose names fit, as in `target="*_tower*"`."""
    if unknown := names.keys() - _NAME_COLUMNS:
        raise UsageError(f"{min(unknown)} is no name of an entry: use {', '.join(_NAME_COLUMNS)}")
    if not len(batch.combat.step):
        return []
    keep = np.ones(len(batch.combat.step), bool)
    for column, given in names.items():
        patterns = (given,) if isinstance(given, str) else tuple(given)
        found, places = _distinct(batch, getattr(batch.combat, column))
        keep &= np.array([name is not None and _fits(name, patterns) for name in found])[places]
    return entries_at(batch, keep) if keep.any() else []


def slots_of(batch: Batch, role: Role) -> NDArray[np.int64]:
    """By entry: the slot that `game.attacker_of`, `source_of` or `target_of` gives, or -1."""
    combat, players = batch.combat, batch.facts.players
    teams = combat.target_team if role == "target" else combat.attacker_team
    names, places = _distinct(batch, _names_in_role(batch, role))
    place_of = {name: place for place, name in enumerate(names) if name}
    has_no_team = (teams != RADIANT) & (teams != DIRE)
    slots, is_shared = np.full(len(places), -1), np.zeros(len(places), bool)
    for player in players:
        if player.hero in place_of:
            fits = (places == place_of[player.hero]) & (has_no_team | (teams == player.team))
            is_shared |= fits & (slots >= 0)
            slots[fits] = player.slot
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
    sources, places = _distinct(batch, combat.damage_source)
    has_none = np.array([name in NOBODY for name in sources], bool)[places]
    has_none |= np.isin(combat.type, _MODIFIERS)
    return np.where(has_none, combat.attacker, combat.damage_source)


def _distinct(batch: Batch, column: NDArray[np.int32]) -> tuple[list[str | None], NDArray[np.intp]]:
    """The names in a column, and for each entry the place of its name among them."""
    numbers, places = np.unique(column, return_inverse=True)
    names = batch.combat_names
    return [None if number < 0 else names[number] for number in numbers.tolist()], places


@lru_cache(1 << 13)
def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    return bool(matcher(patterns).match(name))
