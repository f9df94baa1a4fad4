"""Every selected value of every entity in view, at several steps at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gem_stream.events.schema import FieldKind, field_matcher
from gem_stream.events.selection import Selection
from gem_stream.game import arrays
from gem_stream.game.cells import (
    CLASS_MASK,
    CLASS_SHIFT,
    ELEMENT,
    INDEX,
    NAME,
    OUT_OF_VIEW,
    SERIAL_SHIFT,
    Integers,
)
from gem_stream.game.history import History
from gem_stream.game.view import Game
from gem_stream.limits import MAX_ENTITIES
from gem_stream.tables.names import Names

Values = NDArray[Any] | list[str]
FieldValues = tuple[str, Integers, Values]  # a name with its indexes and component, rows and values


class EntityRows:
    """A row for each step and entity. `at` is the step's place among those that were asked for."""

    def __init__(self, game: Game, steps: ArrayLike, selection: Selection, heroes_only: bool):
        self._scope, self._moments, self._selection = game._scope, game._moments(steps), selection
        self._indexes, identities = arrays.identities(self._scope, self._moments, selection.classes)
        slots = np.full(identities.shape, -1)
        for player in game.facts.players:
            is_hero = self._indexes[:, None] == player.entity
            slots[is_hero & (identities >> SERIAL_SHIFT == player.serial)] = player.slot
        is_shown = (identities != arrays.ABSENT) & (identities & OUT_OF_VIEW == 0)
        self.at, entity = (is_shown & (slots >= 0) if heroes_only else is_shown).T.nonzero()
        self._rows = np.full(identities.shape, -1)
        self._rows[entity, self.at] = np.arange(len(entity))
        self.index, self.slot = self._indexes[entity], slots[entity, self.at]
        self.serial = identities[entity, self.at] >> SERIAL_SHIFT
        class_ids = identities[entity, self.at] >> CLASS_SHIFT & CLASS_MASK
        self.class_names = Names(class_ids, self._scope.schema.classes)
        points = arrays.positions(self._scope, self._indexes, self._moments)
        self.points = points[self.at, entity]

    def fields(self) -> Iterator[FieldValues]:
        """Each field's values. One that classes declare in different ways comes once for each."""
        scope, schema = self._scope, self._scope.schema
        entity_of_index = np.full(MAX_ENTITIES + 1, -1)
        entity_of_index[self._indexes] = np.arange(len(self._indexes))
        cells = scope.history.cells
        keys = cells[(entity_of_index[cells[:, INDEX]] >= 0) & (cells[:, NAME] >= 0)]
        keys = keys[:, INDEX : ELEMENT + 1]
        found, rows = (
            scope.history.trace(keys, self._moments),
            self._rows[entity_of_index[keys[:, 0]]],
        )
        # The history also keeps what others look up, so only this selection's fields may pass.
        is_selected = scope.selected_fields & (schema.kinds < FieldKind.LENGTH.value)
        cell, at = ((rows >= 0) & (found.field >= 0) & is_selected[found.field]).nonzero()
        columns = found.field[cell, at].astype(np.int64) << 48 | keys[cell, -1] & (1 << 48) - 1
        order = np.argsort(columns, kind="stable")
        fits = field_matcher(self._selection.fields).match
        for group in (
            np.split(order, np.diff(columns[order]).nonzero()[0] + 1) if len(order) else ()
        ):
            field_id, element = divmod(int(columns[group[0]]), 1 << 48)
            field, name = schema.fields[field_id], schema.name_of(field_id, element)
            if fits(name) or fits(field.name):
                where = cell[group], at[group]
                values = _typed(scope.history, field_id, field.kind, found.value[where])
                axis = f"[{field.component}]" if field.components > 1 else ""
                yield name + axis, rows[where], values


def _typed(history: History, field_id: int, kind: FieldKind, bits: Integers) -> Values:
    if kind in (FieldKind.TEXT, FieldKind.BYTES):
        texts = (history.value_of(field_id, each) for each in bits.tolist())
        return [text.hex() if isinstance(text, bytes) else text for text in texts]
    if kind is FieldKind.BOOL:
        return bits.astype(bool)
    is_wide = kind is FieldKind.UINT and bits.min() < 0
    return bits.view(np.dtype("f8" if kind is FieldKind.FLOAT else "u8" if is_wide else "i8"))
