"""What the heroes hold: follows each handle of their inventories to an item's name."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.facts import SLOTS, Player
from gem_stream.events.selection import NAME_FIELDS
from gem_stream.game.cells import (
    CLASS_MASK,
    CLASS_SHIFT,
    IDENTITY,
    NONE,
    OUT_OF_VIEW,
    SERIAL_SHIFT,
    Integers,
)
from gem_stream.game.lookups import ITEMS_FIELD
from gem_stream.game.scope import Scope
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS, NULL_HANDLE

POSITIONS = 18
_BACKPACK, _BACKPACK_SIZE, _POSITIONS_OF_2015 = 6, 3, 14


def names(
    scope: Scope, players: Sequence[Player], entity_names: Sequence[str], moments: Integers
) -> NDArray[np.object_]:
    """The name of each held item, by moment, slot and position."""
    handles = _handles(scope, players, moments)
    found = np.where(handles == NULL_HANDLE, "", np.array(None))
    at, slot, position = ((handles != NULL_HANDLE) & (handles != NONE)).nonzero()
    rows = _name_rows(scope, handles[at, slot, position], at, moments).tolist()
    found[at, slot, position] = [
        entity_names[row] if 0 <= row < len(entity_names) else None for row in rows
    ]
    return found


def _handles(scope: Scope, players: Sequence[Player], moments: Integers) -> Integers:
    """The items' handles by moment, slot and position. NONE where the inventory is unknown."""
    keys = np.full((SLOTS, 1 + POSITIONS, 3), NONE, np.int64)
    for player in players:
        keys[player.slot, :, 0] = NONE if player.entity is None else player.entity
    keys[:, 0, 1:] = IDENTITY, 0
    keys[:, 1:, 1], keys[:, 1:, 2] = scope.history.name_of(f"{ITEMS_FIELD}.*"), range(POSITIONS)
    found = scope.history.trace(keys.reshape(-1, 3), moments)
    shape = len(moments), SLOTS, 1 + POSITIONS
    values, is_set = found.value.T.reshape(shape), (found.field != NONE).T.reshape(shape)
    is_known = is_set[..., 1:].any(axis=-1) & (values[..., 0] & OUT_OF_VIEW == 0)
    handles = np.where(is_set, values, NULL_HANDLE)[..., 1:]
    # Before there was a backpack, the array was shorter and the stash followed the inventory.
    if ITEMS_FIELD not in scope.schema.ids_by_name:  # else it is today's, which can grow
        is_old = is_set[..., 1:].sum(axis=-1) == _POSITIONS_OF_2015
        rest = handles[is_old, _BACKPACK:]
        handles[is_old, _BACKPACK:] = np.roll(rest, _BACKPACK_SIZE, axis=-1)
    return np.where(is_known[..., None], handles, NONE)


def _name_rows(scope: Scope, handles: Integers, at: Integers, moments: Integers) -> Integers:
    """Each handle's row among the entities' names at its moment, or NONE."""
    serials, indexes = np.divmod(handles, 1 << HANDLE_INDEX_BITS)
    distinct, which = np.unique(indexes, return_inverse=True)
    keys = np.zeros((len(distinct), 1 + len(NAME_FIELDS), 3), np.int64)
    keys[..., 0] = distinct[:, None]
    keys[..., 1] = IDENTITY, *map(scope.history.name_of, NAME_FIELDS)
    found = scope.history.trace(keys.reshape(-1, 3), moments)
    cells = np.where(found.field == NONE, NONE, found.value).reshape(*keys.shape[:2], len(moments))
    identities, rows = cells[which, 0, at], cells[which, 1:, at].max(axis=-1)
    is_same = ((identities >> SERIAL_SHIFT) - serials) % (1 << HANDLE_SERIAL_BITS) == 0
    class_ids = np.maximum(identities, 0) >> CLASS_SHIFT & CLASS_MASK
    return np.where(is_same & scope.classes[class_ids], rows, NONE)
