"""Many values of the game view at once, as arrays by moment."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.facts import SLOTS, Player
from gem_stream.events.selection import POSITION_FIELDS
from gem_stream.game.history import (
    CLASS_INDEX,
    CLASS_MASK,
    CLASS_SHIFT,
    ELEMENT,
    IDENTITY,
    INDEX,
    NAME,
    NEWEST_OF_CLASS,
    NONE,
    OUT_OF_VIEW,
    Integers,
    Traced,
)
from gem_stream.game.scope import Scope
from gem_stream.jit import kernel

WORLD_SIZE = 1 << 16  # twice the map's; a coordinate outside it is damage
ABSENT = np.iinfo(np.int64).min  # as an identity
_CELL_SIZE = 128
_CELL_X, _CELL_Y, _VEC_X, _VEC_Y, _WHO, _KEYS = range(6)  # the cells that make a position


def identities(
    scope: Scope, moments: Integers, patterns: Sequence[str]
) -> tuple[Integers, Integers]:
    """The indexes that such a class has at some moment, and their identities by moment."""
    cells = scope.history.cells
    keys = cells[cells[:, NAME] == IDENTITY, INDEX : ELEMENT + 1]
    keys = keys[keys[:, 0].argsort()]
    found = scope.history.trace(keys, moments)
    fits = scope.schema.class_mask(*patterns) & scope.classes
    is_there = (found.field != NONE) & fits[found.value >> CLASS_SHIFT & CLASS_MASK]
    rows = is_there.any(axis=1)
    return keys[rows, 0], np.where(is_there, found.value, ABSENT)[rows]


def hero_positions(
    scope: Scope, players: Sequence[Player], moments: Integers
) -> NDArray[np.float32]:
    indexes = [NONE] * SLOTS
    for player in players:
        indexes[player.slot] = NONE if player.entity is None else player.entity
    return positions(scope, indexes, moments)


def positions(scope: Scope, indexes: Sequence[int], moments: Integers) -> NDArray[np.float32]:
    """By moment, entity and axis."""
    keys = np.zeros((len(indexes), _KEYS, 3), np.int64)
    keys[:, :, 0] = np.array(indexes, np.int64)[:, None]
    keys[:, :, 1] = [*map(scope.history.name_of, POSITION_FIELDS), IDENTITY]
    points = np.empty((len(moments), len(indexes), 2), np.float32)
    _locate(scope.history.trace(keys.reshape(-1, 3), moments), points)
    return points


@kernel
def _locate(found: Traced, points: NDArray[np.float32]) -> None:
    for entity in range(points.shape[1]):
        first, number = entity * _KEYS, found.number
        for at in range(len(points)):
            x = number[first + _CELL_X, at] * _CELL_SIZE + number[first + _VEC_X, at]
            y = number[first + _CELL_Y, at] * _CELL_SIZE + number[first + _VEC_Y, at]
            is_hidden = found.value[first + _WHO, at] & OUT_OF_VIEW
            if is_hidden or not (0 <= x < WORLD_SIZE - 1 and 0 <= y < WORLD_SIZE - 1):
                x = y = math.nan
            points[at, entity, 0], points[at, entity, 1] = x, y


def figures(
    scope: Scope, players: tuple[Player, ...], names: Sequence[str], moments: Integers
) -> NDArray[np.float64]:
    """By moment, slot and name."""
    if (players, names := tuple(names)) not in scope.figure_keys:
        scope.figure_keys = {(players, names): _figure_keys(scope, players, names)}
    owners, owner_of_key, keys = scope.figure_keys[players, names]
    values = np.empty((len(moments), SLOTS, len(names)))
    # The entities that hold the figures seldom change, so the moments are nearly always one run.
    found = scope.history.trace(owners, moments)
    indexes = np.where(found.field == NONE, NONE, found.value)
    starts = (indexes[:, 1:] != indexes[:, :-1]).any(axis=0).nonzero()[0] + 1
    for start, stop in zip([0, *starts], [*starts, len(moments)], strict=True):
        if start < stop:
            keys[:, 0] = indexes[owner_of_key, start]
            numbers = scope.history.trace(keys, moments[start:stop]).number
            values[start:stop] = numbers.T.reshape(stop - start, SLOTS, len(names))
    return values


def _figure_keys(
    scope: Scope, players: Sequence[Player], names: Sequence[str]
) -> tuple[Integers, Integers, Integers]:
    """The keys of the classes that hold the figures; and by slot and name, the class and key."""
    class_ids = np.full((SLOTS, len(names)), NONE, np.int64)
    keys = np.full((SLOTS, len(names), 3), NONE, np.int64)
    for column, place in enumerate(map(scope.place, names)):
        for player in players if place else ():
            assert place
            class_ids[player.slot, column] = scope.class_id(place.class_of(player))
            name = scope.history.name_of(place.field)
            keys[player.slot, column, 1:] = name, place.element_of(player)
    distinct, owner_of_key = np.unique(class_ids, return_inverse=True)
    owners = [(CLASS_INDEX, NEWEST_OF_CLASS, class_id) for class_id in distinct.tolist()]
    return np.array(owners, np.int64).reshape(-1, 3), owner_of_key.ravel(), keys.reshape(-1, 3)
