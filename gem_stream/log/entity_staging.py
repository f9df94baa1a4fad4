"""Checks a section and copies out its wanted events. Later kernels rely on these checks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import ELEMENT_BITS, SPAN_BITS, Change
from gem_stream.events.schema import ANY_INDEX, FieldKind, Schema
from gem_stream.events.squash import is_text
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ARRAY_LENGTH, MAX_ARRAY_NESTING, MAX_ENTITIES, MAX_STRING_BYTES
from gem_stream.log.blocks import Column
from gem_stream.log.entity_packing import EntityColumns
from gem_stream.log.values import MAX_INT64, from_number, stored_kinds, unzigzag
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

ABSENT = -1
# What is wanted of a class. SOME_FIELDS plus 1, for a wanted field, equals ALL_FIELDS.
NOTHING, SOME_FIELDS, ALL_FIELDS = range(3)

SOUND, BAD_COUNT, _BAD_ENTITY, _BAD_EVENT, _BAD_FIELD, _BAD_VALUE = range(6)
FAULTS = {
    BAD_COUNT: "a section's counts do not fit its columns",
    _BAD_ENTITY: "an entity's class, index or serial is out of range",
    _BAD_EVENT: "an entity event is out of place, or of an unknown kind",
    _BAD_FIELD: "a write is to a field or an element that does not exist, or to part of a vector",
    _BAD_VALUE: "a value does not fit its field",
}

_MAX_SERIAL = (1 << 31) - 1
_HIGHEST = {
    FieldKind.BOOL: 1,
    FieldKind.TEXT: MAX_STRING_BYTES,
    FieldKind.BYTES: MAX_STRING_BYTES,
    FieldKind.LENGTH: MAX_ARRAY_LENGTH,
    FieldKind.POINTER: 256,
}

# `after` is the field whose write must come just before: a vector's earlier component.
_RULE = record_type("kind after goes_on elements lowest highest is_wanted place last")
_CURSOR = record_type("event write text kept kept_writes")
# Rows and not columns, so that putting events in order misses the cache less often
_EVENT = np.dtype(
    {
        "names": ["start", "stop", "serial", "index", "class_id", "change"],
        "formats": ["i4", "i4", "i4", "u2", "u2", "u1"],
    },
    align=True,
)
_WRITE = record_type("field element value")


class Staging(NamedTuple):
    """The wanted events of a record, section after section."""

    events: RecordArray
    writes: RecordArray
    place_of_row: NDArray[np.int32]  # by place in the record: the place in `events`, or ABSENT
    cursor: RecordArray


def staging(rows: int, events: int, writes: int) -> Staging:
    place_of_row, cursor = np.full(rows, ABSENT, np.int32), np.zeros(1, _CURSOR)
    return Staging(np.empty(events, _EVENT), np.empty(writes, _WRITE), place_of_row, cursor)


def field_rules(schema: Schema) -> RecordArray:
    """By field id: what a write to it may be."""
    rules, kinds = np.zeros(len(schema.fields), _RULE), schema.kinds
    shapes = [(f.component, f.components, f.name.count(ANY_INDEX)) for f in schema.fields]
    component, components, indexes = np.array(shapes, np.int64).reshape(-1, 3).T
    is_written = (indexes <= MAX_ARRAY_NESTING) & (kinds != FieldKind.ARRAY)
    rules["kind"], rules["goes_on"] = stored_kinds(schema), component + 1 < components
    rules["after"] = np.where(component > 0, np.arange(len(rules)) - 1, ABSENT)
    rules["elements"][is_written] = 1 << ELEMENT_BITS * indexes[is_written]
    rules["lowest"], rules["highest"] = ~MAX_INT64, MAX_INT64
    for kind, highest in _HIGHEST.items():
        rules["lowest"][kinds == kind], rules["highest"][kinds == kind] = 0, highest
    return rules


@kernel
def _find_values(fields: Column, rules: RecordArray) -> bool:
    """Set each rule's `place` to its field's first value. False if a field does not exist."""
    for field in range(len(rules)):
        rules[field].place = rules[field].last = 0
    for field in fields:
        if not 0 <= field < len(rules):
            return False
        rules[field].place += 1
    start = 0
    for field in range(len(rules)):
        rules[field].place, start = start, start + rules[field].place
    return True


@kernel
def _stage_writes(
    section: EntityColumns,
    count: int,
    need: int,
    rules: RecordArray,
    at: ArrayRow,
    out: RecordArray,
) -> int:
    kept, unfinished = at.kept_writes, ABSENT
    for write in range(at.write, at.write + count):
        field, element = section.field[write], section.element[write]
        rule = rules[field]
        if rule.after != unfinished or not 0 <= element < rule.elements:
            return _BAD_FIELD
        rule.last += unzigzag(section.value[rule.place])
        rule.place += 1
        value = from_number(rule.last, rule.kind)
        if not rule.lowest <= value <= rule.highest:
            return _BAD_VALUE
        if is_text(rule.kind):
            value, at.text = at.text << SPAN_BITS | value, at.text + value
        out[kept].field, out[kept].element, out[kept].value = field, element, value
        kept += need + rule.is_wanted >= ALL_FIELDS
        unfinished = field if rule.goes_on else ABSENT
    at.write, at.kept_writes = at.write + count, kept
    return SOUND if unfinished == ABSENT else _BAD_FIELD


@kernel
def _stage_run(
    section: EntityColumns, run: int, need: int, rules: RecordArray, out: Staging
) -> int:
    row, at = 0, out.cursor[0]
    for event in range(at.event, at.event + section.events[run]):
        change, count, start = section.change[event], section.writes[event], at.kept_writes
        if not 0 <= section.row[event] < len(out.place_of_row) - row:
            return _BAD_EVENT
        row += section.row[event]
        if out.place_of_row[row] != ABSENT or not 0 <= change <= Change.REPLACED:
            return _BAD_EVENT
        if not 0 <= count <= len(section.field) - at.write:
            return BAD_COUNT
        fault = _stage_writes(section, count, need, rules, at, out.writes)
        if fault != SOUND:
            return fault
        has_news = change != Change.UPDATED or at.kept_writes > start
        if need + has_news >= ALL_FIELDS:
            kept = out.events[at.kept]
            kept["class_id"], kept["index"] = section.class_id[run], section.index[run]
            kept["serial"], kept["change"] = section.serial[run], change
            kept["start"], kept["stop"] = start, at.kept_writes
            out.place_of_row[row] = at.kept
            at.kept += 1
    at.event += section.events[run]
    return SOUND


@kernel
def stage_section(section: EntityColumns, needs: Column, rules: RecordArray, out: Staging) -> int:
    """The caller has checked the columns' lengths, and made room for all their rows."""
    at = out.cursor[0]
    at.event = at.write = 0
    if not _find_values(section.field, rules):
        return _BAD_FIELD
    for run in range(len(section.events)):
        class_id, index, serial = section.class_id[run], section.index[run], section.serial[run]
        is_known = 0 <= class_id < len(needs) and 0 <= index < MAX_ENTITIES
        if not is_known or not 0 <= serial <= _MAX_SERIAL:
            return _BAD_ENTITY
        if not 0 <= section.events[run] <= len(section.row) - at.event:
            return BAD_COUNT
        fault = _stage_run(section, run, needs[class_id], rules, out)
        if fault != SOUND:
            return fault
    is_spent = at.event == len(section.row) and at.write == len(section.field)
    return SOUND if is_spent else BAD_COUNT
