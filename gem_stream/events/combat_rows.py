"""Combat entries as columns of a table: one for each field that an entry can have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.combat_fields import BOOL, DETAILS, FLOAT, INT, LIST, NAME, UINT
from gem_stream.jit import kernel
from gem_stream.tables.column import Column, flags, floats, integers, named, objects, scattered

if TYPE_CHECKING:
    from gem_stream.events.combat import Combat, Details

_TYPES = {INT: int, UINT: int, BOOL: bool, FLOAT: float, NAME: str, LIST: list[int]}
# The game may leave these out when they are false. A null would make `NOT flag` lose those rows.
_NEVER_NULL = (
    "is_attacker_hero",
    "is_attacker_illusion",
    "is_target_hero",
    "is_target_illusion",
    "will_reincarnate",
)
_FIRST: dict[str, Any] = {
    **dict.fromkeys(("type", "attacker", "target", "inflictor", "damage_source"), str),
    "value": int,
    "item": str,
    **dict.fromkeys(("attacker_slot", "source_slot", "target_slot"), int),  # the game view's
    **dict.fromkeys(_NEVER_NULL, bool),
}
COLUMNS = _FIRST | {name: _TYPES[kind] for name, kind in DETAILS.values() if name not in _FIRST}


@kernel
def _spread(
    details: Details,
    place_of_number: NDArray[np.int64],
    table: NDArray[np.int32],
    is_absent: NDArray[np.bool_],
) -> None:
    for entry in range(len(details.first) - 1):
        for row in range(details.first[entry], details.first[entry + 1]):
            place = place_of_number[details.number[row]]
            table[place, entry], is_absent[place, entry] = details.value[row], False


def detail_columns(combat: Combat, names: Sequence[str]) -> dict[str, Column]:
    """Those that any of the entries has, but for the type."""
    is_present = np.zeros(256, bool)
    is_present[combat.details.number] = True
    place_of_number = np.cumsum(is_present, dtype=np.int64) - 1
    shape = int(is_present.sum()), len(combat.step)
    table, is_absent = np.zeros(shape, np.int32), np.ones(shape, bool)
    _spread(combat.details, place_of_number, table, is_absent)
    columns = {name: flags(getattr(combat, name)) for name in _NEVER_NULL}
    for number, (name, kind) in DETAILS.items():
        if not is_present[number] or name in (*_NEVER_NULL, "type"):
            continue
        if kind == LIST:
            columns[name] = _lists(combat.details, number)
        else:
            values, null = _typed(table[place_of_number[number]], kind, names)
            columns[name] = Column(values, null | is_absent[place_of_number[number]])
    return columns


def _lists(details: Details, number: int) -> Column:
    rows = np.flatnonzero(details.number == number)
    entries, starts = np.unique(
        np.searchsorted(details.first, rows, "right") - 1, return_index=True
    )
    lists = objects(tuple(each.tolist()) for each in np.split(details.value[rows], starts[1:]))
    return scattered(lists, entries, len(details.first) - 1)


def _typed(values: NDArray[np.int32], kind: int, names: Sequence[str]) -> Column:
    if kind == NAME:
        return named(names, values)
    if kind == FLOAT:
        return floats(values.view(np.float32))
    if kind == BOOL:
        return flags(values)
    return integers(values.view(np.uint32) if kind == UINT else values)
