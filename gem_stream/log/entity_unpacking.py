"""Sections to entity events. Reducers' kernels trust a batch, so every number is checked here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.columns import (
    ELEMENT_BITS,
    SPAN_BITS,
    Change,
    Entities,
    WriteBuffer,
    Writes,
    entity_buffer,
    freeze_entities,
    freeze_writes,
    write_buffer,
)
from gem_stream.events.demand import wanted_classes
from gem_stream.events.narrow import copy_event
from gem_stream.events.schema import ANY_INDEX, FieldKind, Schema
from gem_stream.events.selection import Selection
from gem_stream.events.squash import is_text
from gem_stream.jit import kernel
from gem_stream.limits import (
    MAX_ARRAY_LENGTH,
    MAX_ARRAY_NESTING,
    MAX_ENTITIES,
    MAX_LOG_ROWS,
    MAX_STRING_BYTES,
)
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column, too_many_rows
from gem_stream.log.entity_packing import EntityColumns
from gem_stream.log.sections import choose
from gem_stream.wire.records import Record, Records, record_type

_ABSENT = -1
# What is wanted of a class. Adding 1 for a wanted field makes "some" as good as "all".
_NOTHING, _SOME_FIELDS, _ALL_FIELDS = range(3)
_MAX_INT64, _MAX_SERIAL = (1 << 63) - 1, (1 << 31) - 1

_SOUND, _BAD_COUNT, _BAD_ENTITY, _BAD_EVENT, _BAD_FIELD, _BAD_VALUE = range(6)
_FAULTS = {
    _BAD_COUNT: "a section's counts do not fit its columns",
    _BAD_ENTITY: "an entity's class, index or serial is out of range",
    _BAD_EVENT: "an entity event is out of place, or of an unknown kind",
    _BAD_FIELD: "a write is to a field or an element that does not exist, or to part of a vector",
    _BAD_VALUE: "a value does not fit its field",
}

# By field id. `following` is the field that must be written next: the vector's next component.
_RULE = record_type("kind component following elements lowest highest is_wanted last")
_CURSOR = record_type("event write whole real text kept kept_writes")
_HIGHEST = {
    FieldKind.BOOL: 1,
    FieldKind.TEXT: MAX_STRING_BYTES,
    FieldKind.BYTES: MAX_STRING_BYTES,
    FieldKind.LENGTH: MAX_ARRAY_LENGTH,
    FieldKind.POINTER: 256,
}


class _Staging(NamedTuple):
    """The wanted events of a record, section after section."""

    entities: Entities
    writes: WriteBuffer
    place_of_row: NDArray[np.int32]  # by place in the record: the place here, or _ABSENT


@kernel
def _stage_writes(
    section: EntityColumns, count: int, need: int, rules: Records, at: Record, out: WriteBuffer
) -> int:
    whole, real, kept, expected = at.whole, at.real, at.kept_writes, _ABSENT
    for write in range(at.write, at.write + count):
        field, element = section.field[write], section.element[write]
        if not 0 <= field < len(rules):
            return _BAD_FIELD
        rule = rules[field]
        if expected != (field if rule.component else _ABSENT) or not 0 <= element < rule.elements:
            return _BAD_FIELD
        if rule.kind == FieldKind.FLOAT:
            if real == len(section.real):
                return _BAD_COUNT
            changed, real = section.real[real], real + 1
        else:
            if whole == len(section.whole):
                return _BAD_COUNT
            zigzag, whole = section.whole[whole], whole + 1
            changed = (zigzag >> 1 & _MAX_INT64) ^ -(zigzag & 1)
        rule.last = value = rule.last ^ changed
        if not rule.lowest <= value <= rule.highest:
            return _BAD_VALUE
        if is_text(rule.kind):
            value, at.text = at.text << SPAN_BITS | value, at.text + value
        out.field[kept], out.element[kept], out.value[kept] = field, element, value
        kept += need + rule.is_wanted >= _ALL_FIELDS
        expected = rule.following
    at.write, at.whole, at.real, at.kept_writes = at.write + count, whole, real, kept
    return _SOUND if expected == _ABSENT else _BAD_FIELD


@kernel
def _stage_run(
    section: EntityColumns, run: int, need: int, rules: Records, at: Record, out: _Staging
) -> int:
    row, kept = 0, out.entities
    for event in range(at.event, at.event + section.events[run]):
        change, count = section.change[event], section.writes[event]
        if not 0 <= section.row[event] < len(out.place_of_row) - row:
            return _BAD_EVENT
        row += section.row[event]
        if out.place_of_row[row] != _ABSENT or not 0 <= change <= Change.REPLACED:
            return _BAD_EVENT
        if not 0 <= count <= len(section.field) - at.write:
            return _BAD_COUNT
        place = at.kept
        fault = _stage_writes(section, count, need, rules, at, out.writes)
        if fault != _SOUND:
            return fault
        has_news = change != Change.UPDATED or at.kept_writes > kept.first_write[place]
        if need + has_news >= _ALL_FIELDS:
            kept.class_id[place], kept.index[place] = section.class_id[run], section.index[run]
            kept.serial[place], kept.change[place] = section.serial[run], change
            kept.first_write[place + 1] = at.kept_writes
            out.place_of_row[row], at.kept = place, place + 1
    at.event += section.events[run]
    return _SOUND


@kernel
def _stage_section(
    section: EntityColumns, needs: Column, rules: Records, cursor: Records, out: _Staging
) -> int:
    at = cursor[0]
    at.event = at.write = at.whole = at.real = 0
    for field in range(len(rules)):
        rules[field].last = 0
    for run in range(len(section.events)):
        class_id, index, serial = section.class_id[run], section.index[run], section.serial[run]
        is_known = 0 <= class_id < len(needs) and 0 <= index < MAX_ENTITIES
        if not is_known or not 0 <= serial <= _MAX_SERIAL:
            return _BAD_ENTITY
        if not 0 <= section.events[run] <= len(section.row) - at.event:
            return _BAD_COUNT
        fault = _stage_run(section, run, needs[class_id], rules, at, out)
        if fault != _SOUND:
            return fault
    is_spent = at.event == len(section.row) and at.write == len(section.field)
    return _SOUND if is_spent else _BAD_COUNT


@kernel
def _put_in_order(staged: _Staging, per_step: Column, events: Entities, out: WriteBuffer) -> None:
    source, row, count, written = staged.entities, 0, 0, 0
    for step in range(len(per_step)):
        for place in staged.place_of_row[row : row + per_step[step]]:
            if place == _ABSENT:
                continue
            for write in range(source.first_write[place], source.first_write[place + 1]):
                out.field[written] = staged.writes.field[write]
                out.element[written] = staged.writes.element[write]
                out.value[written] = staged.writes.value[write]
                written += 1
            copy_event(source, place, events, count, written)
            events.step[count] = step
            count += 1
        row += per_step[step]


def _rules(schema: Schema) -> Records:
    rules = np.zeros(len(schema.fields), _RULE)
    shapes = [(f.component, f.components, f.name.count(ANY_INDEX)) for f in schema.fields]
    component, components, indexes = np.array(shapes, np.int64).reshape(-1, 3).T
    is_written = (indexes <= MAX_ARRAY_NESTING) & (schema.kinds != FieldKind.ARRAY)
    rules["kind"], rules["component"] = schema.kinds, component
    rules["following"] = np.where(component + 1 < components, np.arange(len(rules)) + 1, _ABSENT)
    rules["elements"][is_written] = 1 << ELEMENT_BITS * indexes[is_written]
    rules["lowest"], rules["highest"] = ~_MAX_INT64, _MAX_INT64
    for kind, highest in _HIGHEST.items():
        rules["lowest"][schema.kinds == kind], rules["highest"][schema.kinds == kind] = 0, highest
    return rules


class EntityUnpacker:
    def __init__(self, schema: Schema) -> None:
        self._schema, self._rules = schema, _rules(schema)
        self._needs = np.full(len(schema.classes), _NOTHING, np.int64)
        self._field_masks: dict[Selection, NDArray[np.bool_]] = {}

    def want(self, selections: tuple[Selection, ...]) -> None:
        whole = [each for each in selections if "*" in each.fields]
        partial = [each for each in selections if each.classes and "*" not in each.fields]
        self._needs[:] = _NOTHING
        self._needs[wanted_classes(partial, self._schema)] = _SOME_FIELDS
        self._needs[wanted_classes(whole, self._schema)] = _ALL_FIELDS
        self._rules["is_wanted"] = 0
        for each in partial:
            if each not in self._field_masks:
                self._field_masks[each] = each.field_mask(self._schema)
            self._rules["is_wanted"] |= self._field_masks[each]

    def unpack(
        self, blocks: Blocks, sections: list[stored.Section], per_step: Column
    ) -> tuple[Entities, Writes]:
        """`per_step` counts each step's events, in all the sections together."""
        chosen = [blocks.read(each) for each in choose(sections, self._needs != _NOTHING)]
        # Counts come before cells, so that only one section is spread out at a time.
        shapes = [_shape(block) for block in chosen]
        events, writes = sum(shape[0] for shape in shapes), sum(shape[1] for shape in shapes)
        if events + writes > MAX_LOG_ROWS:
            raise too_many_rows()
        place_of_row = np.full(per_step.sum(), _ABSENT, np.int32)
        staged = _Staging(entity_buffer(events), write_buffer(writes), place_of_row)
        cursor, text_size = np.zeros(1, _CURSOR), 0
        for block in chosen:
            section = EntityColumns._make(blocks.columns(block, len(EntityColumns._fields)))
            fault = _stage_section(section, self._needs, self._rules, cursor, staged)
            text_size += len(block.text)
            if fault or cursor[0].text != text_size:
                raise DamageError(_FAULTS[fault or _BAD_COUNT])
        events, writes = int(cursor[0].kept), int(cursor[0].kept_writes)
        ordered, values = entity_buffer(events), write_buffer(writes)
        if events:
            _put_in_order(staged, per_step, ordered, values)
        text = np.frombuffer(b"".join(block.text for block in chosen), np.uint8)
        frozen = freeze_writes(values, writes, text, self._schema.kinds)
        return freeze_entities(ordered, events), frozen


def _shape(block: stored.Block) -> tuple[int, int]:
    """How many events and writes a section has, if its columns agree."""
    counts = block.counts
    if len(counts) < len(EntityColumns._fields):
        raise DamageError(_FAULTS[_BAD_COUNT])
    runs, events, writes = counts[0], counts[4], counts[7]
    if counts[:9] != [runs] * 4 + [events] * 3 + [writes] * 2 or sum(counts[9:11]) != writes:
        raise DamageError(_FAULTS[_BAD_COUNT])
    return events, writes
