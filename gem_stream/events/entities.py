"""Entity events as a kind of event. `kinds.Kind` says what each function does."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import (
    SPAN_BITS,
    Change,
    Columns,
    Entities,
    WriteBuffer,
    Writes,
    copy_event,
    entity_buffer,
    freeze,
    freeze_entities,
    freeze_writes,
    hand_over,
    write_buffer,
)
from gem_stream.events.entity_dicts import dicts_of_events
from gem_stream.events.entity_rows import COLUMNS, rows_of_events
from gem_stream.events.event_types import (
    ENTITY_KINDS,
    Created,
    Deleted,
    EntityEvent,
    Event,
    EventRows,
    Left,
    Moments,
    Updated,
)
from gem_stream.events.schema import FieldKind, Schema, field_matcher
from gem_stream.events.selection import Selection
from gem_stream.events.squash import live_entities, text_rows
from gem_stream.jit import kernel

if TYPE_CHECKING:
    from gem_stream.events.batch import Batch

ATTRIBUTES: tuple[str, ...] = "entities", "writes"
HAS_STATE = True
EVENT_KINDS: tuple[str, ...] = ENTITY_KINDS
TABLE_COLUMNS: dict[str, Any] = COLUMNS

_EVENT_TYPES: dict[int, type[EntityEvent]] = {
    Change.UPDATED: Updated,
    Change.LEFT: Left,
    Change.CREATED: Created,
    Change.DELETED: Deleted,
    Change.REPLACED: Deleted,
}


def _columns(entities: Entities, writes: Writes) -> Columns:
    return {"entities": entities, "writes": writes}


def empty(schema: Schema) -> Columns:
    writes = freeze_writes(write_buffer(0), 0, np.frombuffer(b"", np.uint8), schema.kinds)
    return _columns(freeze_entities(entity_buffer(0), 0), writes)


def steps(batch: Batch) -> NDArray[np.int32]:
    return batch.entities.step


def first_values(batch: Batch) -> NDArray[np.int32]:
    return batch.entities.first_write


def cut(batch: Batch, start: int, stop: int) -> Columns:
    entities, writes = batch.entities, batch.writes
    first, last = np.searchsorted(entities.step, np.array([start, stop], np.int32))
    bounds = entities.first_write[first : last + 1]
    return _columns(
        Entities._make(each[first:last] for each in entities)._replace(
            step=freeze(entities.step[first:last] - np.int32(start)),
            first_write=freeze(bounds - bounds[0]),
        ),
        Writes._make([*(each[bounds[0] : bounds[-1]] for each in writes[:4]), *writes[4:]]),
    )


def join(batches: Sequence[Batch]) -> Columns:
    entities = entity_buffer(sum(len(batch.entities.step) for batch in batches))
    writes = write_buffer(sum(len(batch.writes.field) for batch in batches))
    texts: list[NDArray[np.uint8]] = []
    joined: Any
    shift = rows = written = text_size = 0
    for batch in batches:
        events = slice(rows, rows + len(batch.entities.step))
        values = slice(written, written + len(batch.writes.field))
        for joined, part in zip(list(entities)[:-1], batch.entities, strict=False):
            joined[events] = part
        entities.step[events] += shift
        entities.first_write[1:][events] = batch.entities.first_write[1:] + written
        for joined, part in zip(list(writes)[:-1], batch.writes, strict=False):
            joined[values] = part
        if len(batch.writes.text):
            writes.value[values][text_rows(batch.writes)] += text_size << SPAN_BITS
            texts.append(batch.writes.text)
            text_size += len(batch.writes.text)
        shift, rows, written = shift + len(batch), events.stop, values.stop
    text = np.frombuffer(b"".join(each.tobytes() for each in texts), np.uint8)
    kinds = batches[0].schema.kinds
    return _columns(
        freeze_entities(entities, rows, hand_over),
        freeze_writes(writes, written, text, kinds, hand_over),
    )


def keyframe(batches: Sequence[Batch]) -> Columns:
    last = batches[-1]
    unreadable = {each.class_name for each in last.facts.set_aside}
    filled = [batch for batch in batches if len(batch.entities.step)] or [last]
    whole = join(filled) if len(filled) > 1 else _columns(filled[0].entities, filled[0].writes)
    return _columns(*live_entities(**whole, schema=last.schema, unreadable=unreadable))


def wanted_events(entities: Entities, kinds: Collection[str]) -> NDArray[np.bool_]:
    """By event: whether it shows as one of those kinds."""
    is_wanted = np.array([_EVENT_TYPES[change].kind in kinds for change in Change])[entities.change]
    # A replaced entity shows as deleted only if the create that replaces it is not selected.
    replaced = np.flatnonzero(entities.change[:-1] == Change.REPLACED.value)
    is_same_step = entities.step[replaced] == entities.step[replaced + 1]
    is_same_index = entities.index[replaced] == entities.index[replaced + 1]
    is_wanted[replaced[is_same_step & is_same_index]] = False
    return is_wanted


def tabulate(batch: Batch, kinds: Collection[str]) -> EventRows:
    is_wanted = wanted_events(batch.entities, kinds)
    kind_of_change = [_EVENT_TYPES[change].kind for change in Change]
    return rows_of_events(batch.schema, batch.entities, batch.writes, is_wanted, kind_of_change)


def iterate(batch: Batch, moments: Moments, kinds: Collection[str]) -> Iterator[tuple[int, Event]]:
    if not any(kind in kinds for kind in ENTITY_KINDS):
        return
    entities = batch.entities
    is_wanted = wanted_events(entities, kinds)
    rows = zip(*(column[is_wanted].tolist() for column in entities[:-1]), strict=True)
    written = dicts_of_events(batch.schema, entities, batch.writes, is_wanted)
    for (step, change, index, serial, class_id), dicts in zip(rows, written, strict=True):
        tick, raw_s, time_s = moments[step]
        class_name = batch.schema.classes[class_id]
        yield step, _EVENT_TYPES[change](tick, raw_s, time_s, index, serial, class_name, *dicts)


def narrower(selection: Selection, schema: Schema) -> Callable[[Batch], Columns]:
    return _Narrower(selection, schema)


class _Narrower:
    def __init__(self, selection: Selection, schema: Schema) -> None:
        self._classes = schema.class_mask(*selection.classes)
        self._fields = selection.field_mask(schema)
        self._all_fields = "*" in selection.fields
        self._all_entities = self._all_fields and bool(self._classes.all())
        self._nothing = None if self._classes.any() else empty(schema)
        by_element = selection.names_elements and not self._all_fields
        self._fits = field_matcher(selection.fields).match if by_element else None

    def __call__(self, batch: Batch) -> Columns:
        if self._nothing:
            return self._nothing
        entities, writes = batch.entities, batch.writes
        if not self._all_entities:
            entities, writes = self._narrow_entities(entities, writes, self._fields)
        if self._fits:
            entities, writes = self._narrow_elements(entities, writes, batch.schema)
        return _columns(entities, writes)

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
        first, stop = int(entities.first_write[row]), entities.first_write[row + 1]
        is_kept = keep_empty_updates or entities.change[row] != Change.UPDATED
        # Most updates write none of a few fields, and looking is quicker than copying.
        while first < stop and not wanted_field[writes.field[first]]:
            first += 1
        for write in range(first, stop):
            # Copying first and counting after spares a branch that is hard to predict.
            kept_writes.field[written] = writes.field[write]
            kept_writes.element[written] = writes.element[write]
            kept_writes.value[written] = writes.value[write]
            written += wanted_field[writes.field[write]]
        if is_kept or first < stop:
            copy_event(entities, row, kept, count, written)
            count += 1
    return count
