"""Cuts batches down to a selection."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import (
    Change,
    Entities,
    WriteBuffer,
    Writes,
    entity_buffer,
    freeze,
    freeze_entities,
    freeze_writes,
    write_buffer,
)
from gem_stream.events.combat import TYPE_SLOTS, take_combat
from gem_stream.events.schema import FieldKind, Schema, matcher
from gem_stream.events.selection import Selection
from gem_stream.jit import kernel


@kernel
def copy_event(source: Entities, row: int, target: Entities, place: int, write_stop: int) -> None:
    target.step[place] = source.step[row]
    target.change[place] = source.change[row]
    target.index[place] = source.index[row]
    target.serial[place] = source.serial[row]
    target.class_id[place] = source.class_id[row]
    target.first_write[place + 1] = write_stop


@kernel
def _keep_selected(
    entities: Entities,
    writes: Writes,
    wanted_class: NDArray[np.bool_],
    wanted_field: NDArray[np.bool_],
    keep_empty_updates: bool,
    kept: Entities,
    kept_writes: WriteBuffer,
) -> int:
    count = written = 0
    for row in range(len(entities.step)):
        if not wanted_class[entities.class_id[row]]:
            continue
        before = written
        for write in range(entities.first_write[row], entities.first_write[row + 1]):
            # Copying first and counting after spares a branch that is hard to predict.
            kept_writes.field[written] = writes.field[write]
            kept_writes.element[written] = writes.element[write]
            kept_writes.value[written] = writes.value[write]
            written += wanted_field[writes.field[write]]
        if written > before or keep_empty_updates or entities.change[row] != Change.UPDATED:
            copy_event(entities, row, kept, count, written)
            count += 1
    return count


class Narrower:
    """A selection, resolved against one schema. Call it on each batch."""

    def __init__(self, selection: Selection, schema: Schema) -> None:
        self._classes = schema.class_mask(*selection.classes)
        self._fields = selection.field_mask(schema)
        self._combat = selection.combat_mask()
        self._all_fields = "*" in selection.fields
        self._all_entities = self._all_fields and bool(self._classes.all())
        by_element = selection.names_elements and not self._all_fields
        self._fits = matcher(selection.fields).match if by_element else None

    def __call__(self, batch: Batch) -> Batch:
        entities, writes = batch.entities, batch.writes
        if not self._all_entities:
            entities, writes = self._narrow_entities(entities, writes, self._fields)
        if self._fits:
            entities, writes = self._narrow_elements(entities, writes, batch.schema)
        combat = batch.combat
        if len(combat.step):
            types = np.minimum(combat.type.view(np.uint32), TYPE_SLOTS - 1)
            combat = take_combat(combat, self._combat[types], len(batch.combat_names))
        return msgspec.structs.replace(batch, entities=entities, writes=writes, combat=combat)

    def _narrow_entities(
        self, entities: Entities, writes: Writes, fields: NDArray[np.bool_]
    ) -> tuple[Entities, Writes]:
        kept, kept_writes = entity_buffer(len(entities.step)), write_buffer(len(writes.field))
        count = _keep_selected(
            entities, writes, self._classes, fields, self._all_fields, kept, kept_writes
        )
        written = int(kept.first_write[count])
        frozen = freeze_writes(kept_writes, written, writes.text, writes.kind_of_field)
        return freeze_entities(kept, count), frozen

    def _narrow_elements(
        self, entities: Entities, writes: Writes, schema: Schema
    ) -> tuple[Entities, Writes]:
        """Give the writes whose full names do not fit a spare field id, and narrow again."""
        assert self._fits
        keys = list(zip(writes.field.tolist(), writes.element.tolist(), strict=True))
        fitting = {key for key in set(keys) if self._fits(schema.name_of(*key))}
        is_shape = np.isin(schema.kinds[writes.field], (FieldKind.LENGTH, FieldKind.POINTER))
        keep = is_shape | np.array([key in fitting for key in keys], np.bool_)
        marked = freeze(np.where(keep, writes.field, np.uint16(len(schema.fields))))
        fields = freeze(np.append(self._fields, False))
        return self._narrow_entities(entities, writes._replace(field=marked), fields)
