"""Many values of the game view at once, as arrays by moment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.facts import SLOTS, Player
from gem_stream.events.selection import POSITION_FIELDS
from gem_stream.game import reads
from gem_stream.game.cells import (
    CLASS_INDEX,
    CLASS_MASK,
    CLASS_SHIFT,
    IDENTITY,
    NEWEST_OF_CLASS,
    NONE,
    SERIAL_SHIFT,
    Integers,
)
from gem_stream.game.reads import POINT_KEYS, Floats
from gem_stream.game.scope import Scope, split_element

ABSENT = np.iinfo(np.int64).min  # as an identity


class Changes(NamedTuple):
    """Arrays with a row for each step in which a value became another, in the order of the steps.

    step: the place in the batch.
    index, element: the entity's index, and the index in the field's array.
    slot: the player whose figure or real hero it is, or -1.
    before: NaN where it was unknown: for a new entity, at the start and after a gap.
    after: NaN where the entity is gone.
    bits: `after` as in `gs.Writes.value`, for an integer that a float would round.
    """

    step: Integers
    index: Integers  # type: ignore[assignment]
    element: Integers
    slot: Integers
    before: Floats
    after: Floats
    bits: Integers

    def take(self, rows: NDArray[np.bool_]) -> "Changes":
        """The rows that a mask picks."""
        return Changes._make(column[rows] for column in self)


def identities(
    scope: Scope, moments: Integers, patterns: Sequence[str]
) -> tuple[Integers, Integers]:
    """The indexes that such a class has at some moment, and their identities by moment."""
    indexes = scope.history.indexes
    keys = np.zeros((len(indexes), 3), np.int64)
    keys[:, 0], keys[:, 1] = indexes, IDENTITY
    found = scope.history.trace(keys, moments)
    fits = scope.schema.class_mask(*patterns) & scope.classes
    is_there = (found.field != NONE) & fits[_class_ids(found.value)]
    rows = is_there.any(axis=1)
    return indexes[rows], np.where(is_there, found.value, ABSENT)[rows]


def _class_ids(identities: Integers) -> Integers:
    return identities >> CLASS_SHIFT & CLASS_MASK


def hero_indexes(players: Sequence[Player]) -> Integers:
    """By slot: the index of the real hero, or NONE. A last one stands for the slot -1."""
    indexes = [NONE] * (SLOTS + 1)
    for player in players:
        indexes[player.slot] = NONE if player.entity is None else player.entity
    return np.array(indexes, np.int64)


def positions(scope: Scope, indexes: Integers, moments: Integers) -> NDArray[np.float32]:
    """Where these entities are, by moment, entity and axis."""
    keys = np.zeros((len(indexes), POINT_KEYS, 3), np.int64)
    keys[:, :, 0], keys[:, :, 1] = indexes[:, None], scope.history.point_names
    points = np.empty((len(moments), len(indexes), 2), np.float32)
    reads.locate(scope.history.trace(keys.reshape(-1, 3), moments), points)
    return points


def places(scope: Scope, indexes: Integers, moments: Integers) -> NDArray[np.float32]:
    """Where each entity is at its own moment, by entity and axis."""
    keys = np.zeros((POINT_KEYS, 2), np.int64)
    keys[:, 0] = scope.history.point_names
    points = np.empty((len(moments), 1, 2), np.float32)
    found = scope.history.read_each(indexes, moments, keys)
    reads.locate(found, points)
    if len(points):
        points[~scope.classes_with(POSITION_FIELDS[0])[_class_ids(found.value[-1])]] = np.nan
    return points[:, 0]


def read(scope: Scope, fields: Sequence[str], indexes: Integers, moments: Integers) -> Floats:
    """Each entity's numbers at its own moment, by entity and field."""
    split = [split_element(field) for field in fields]
    keys = [(IDENTITY, 0), *((scope.history.name_of(name), element) for name, element in split)]
    found = scope.history.read_each(indexes, moments, np.array(keys, np.int64))
    class_ids, numbers = _class_ids(found.value[0]), found.number[1:]
    for row, (name, _) in zip(numbers, split, strict=True):
        if len(row):
            row[~scope.classes_with(name)[class_ids]] = np.nan
    return numbers.T


def changes(scope: Scope, players: Sequence[Player], field: str, moments: Integers) -> Changes:
    """A field's changes. `moments` has the one before the first step, and then one after each."""
    name, element = split_element(field)
    found, identities = _changes(scope, name, moments)
    for player in players if len(identities) else ():
        is_hero = (found.index == player.entity) & (identities >> SERIAL_SHIFT == player.serial)
        found.slot[is_hero] = player.slot
    keep = scope.classes_with(name)[_class_ids(identities)]
    return found.take(keep if name == field else keep & (found.element == element))


def figure_changes(
    scope: Scope, players: Sequence[Player], name: str, moments: Integers
) -> Changes:
    place = scope.place(name)
    found, identities = _changes(scope, place.field if place else "", moments)
    if not place or not len(identities):
        return found
    slots = {(scope.class_id(place.class_of(p)), place.element_of(p)): p.slot for p in players}
    class_ids = _class_ids(identities)
    for (class_id, element), slot in slots.items():
        found.slot[(found.element == element) & (class_ids == class_id)] = slot
    order = np.lexsort((found.slot, found.step))
    order = order[found.slot[order] >= 0]
    return Changes._make(column[order] for column in found)


def _changes(scope: Scope, name: str, moments: Integers) -> tuple[Changes, Integers]:
    """A field's changes with no slots yet, and the identity of each one's entity."""
    (step, index, element, identity), values = scope.history.changes(
        scope.history.name_of(name), moments
    )
    slot = np.full(len(step), NONE)
    return Changes(
        step, index, element, slot, values.number[0], values.number[1], values.value[1]
    ), identity


def figures(
    scope: Scope, players: tuple[Player, ...], names: Sequence[str], moments: Integers
) -> NDArray[np.float64]:
    """The players' figures, by moment, slot and name."""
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
