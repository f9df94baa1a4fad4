"""Tracks to entity events: those that are wanted, checked and in the order of their happening."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.columns import (
    ELEMENT_BITS,
    SPAN_BITS,
    Change,
    Columns,
    Entities,
    WriteBuffer,
    entity_buffer,
    freeze_entities,
    freeze_writes,
    hand_over,
    write_buffer,
)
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
from gem_stream.log.blocks import MAX_INT64, Column, bounds_of, bounds_of_equals, unzigzag
from gem_stream.log.sections import Wanted
from gem_stream.log.tracks import (
    ENTITY_SHIFT,
    NONE,
    RUN_SHIFT,
    TRACK_COLUMNS,
    EntityTable,
    Tracks,
    field_kinds,
    from_number,
)
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

_BAD_COUNT, _BAD_ENTITY, _BAD_PLACE, _BAD_FIELD, _BAD_VALUE = range(-5, 0)
_FAULTS = {
    _BAD_COUNT: "a section's counts do not fit its columns",
    _BAD_ENTITY: "an entity's class, index or serial is out of range",
    _BAD_PLACE: "an entity event is out of place",
    _BAD_FIELD: "a write is to a field or an element that does not exist, or to part of a vector",
    _BAD_VALUE: "a value does not fit its field",
}

_PIECE_CELLS = 1 << 18  # a large record comes in pieces, which take less memory and fit the cache
_SERIALS = 1 << 31
_BITS = 63  # of `Wanted`. Further selections share them, which only gives more than is wanted.
_HIGHEST = {
    FieldKind.BOOL: 1,
    FieldKind.TEXT: MAX_STRING_BYTES,
    FieldKind.BYTES: MAX_STRING_BYTES,
    FieldKind.LENGTH: MAX_ARRAY_LENGTH,
    FieldKind.POINTER: 256,
}

# A vector's components are written together: `after` is the field whose write must come just
# before, and `awaited` is the same for the next write.
_RULE = record_type("kind after awaited elements lowest highest")


class StoredEntities(NamedTuple):
    """Some of a record's tracks, not yet checked."""

    table: EntityTable
    tracks: Tracks
    text: bytes


class _Kept(NamedTuple):
    """The wanted tracks."""

    track: Column
    next_cell: Column
    stop: Column  # of its cells
    key: Column  # it sorts them as their cells lie within a pass


def wanted_fields(selections: Iterable[Selection], schema: Schema) -> Wanted | None:
    """Which fields are wanted of which classes. Each selected class has the change field."""
    fields, classes = np.zeros(len(schema.fields) + 1, "i8"), np.zeros(len(schema.classes), "i8")
    needs = dict.fromkeys(part for each in selections for part in each.needs() if part.classes)
    for place, need in enumerate(needs):
        fields[:-1][need.field_mask(schema)] |= 1 << place % _BITS
        classes[schema.class_mask(*need.classes)] |= 1 << place % _BITS
    fields[-1] = MAX_INT64
    return Wanted(fields, classes) if classes.any() else None


@lru_cache(4)
def field_rules(schema: Schema) -> RecordArray:
    """By field id: what a write to it may be."""
    kinds = field_kinds(schema)
    rules, ids = np.zeros(len(kinds), _RULE), np.arange(len(kinds))
    shapes = [(f.component, f.components, f.name.count(ANY_INDEX)) for f in schema.fields]
    component, components, indexes = np.array([*shapes, (0, 1, 0)], np.int64).T
    is_written = (indexes <= MAX_ARRAY_NESTING) & (kinds != FieldKind.ARRAY)
    rules["kind"], rules["after"] = kinds, np.where(component > 0, ids - 1, NONE)
    rules["awaited"] = np.where(component + 1 < components, ids, NONE)
    rules["elements"][is_written] = 1 << ELEMENT_BITS * indexes[is_written]
    rules["lowest"], rules["highest"] = ~MAX_INT64, MAX_INT64
    for kind, highest in _HIGHEST.items():
        rules["lowest"][kinds == kind], rules["highest"][kinds == kind] = 0, highest
    rules["lowest"][-1], rules["highest"][-1] = 0, max(Change)
    return rules


@kernel
def _is_sound(table: EntityTable, classes: int) -> bool:
    for entity in range(len(table.index)):
        is_known = 0 <= table.class_id[entity] < classes and 0 <= table.index[entity] < MAX_ENTITIES
        if not is_known or not 0 <= table.serial[entity] < _SERIALS:
            return False
    return True


@kernel
def _decode_values(values: Column, rule: ArrayRow, text_used: int) -> int:
    """Decodes one track's values in place. Returns the bytes of text used so far, or a fault."""
    kind, lowest, highest, number = rule.kind, rule.lowest, rule.highest, 0
    for cell in range(len(values)):
        number += unzigzag(values[cell])
        value = from_number(number, kind)
        if not lowest <= value <= highest:
            return _BAD_VALUE
        if is_text(kind):
            value, text_used = text_used << SPAN_BITS | value, text_used + value
        values[cell] = value
    return text_used


@kernel
def _decode_passes(passes: Column, cells_per_pass: Column) -> bool:
    """Decodes one track's passes in place. Returns whether they all exist, and are in order."""
    number = 0
    for cell in range(len(passes)):
        if not 0 <= passes[cell] < len(cells_per_pass) - number:
            return False
        number = passes[cell] = number + passes[cell]
        cells_per_pass[number] += 1
    return True


@kernel
def _decode(
    table: EntityTable,
    tracks: Tracks,
    text: int,
    rules: RecordArray,
    wanted: Wanted,
    kept: _Kept,
    cells_per_pass: Column,
) -> int:
    """Checks the tracks, and decodes those that are wanted. Returns their count, or a fault."""
    if not _is_sound(table, len(wanted.class_bits)):
        return _BAD_ENTITY
    count = stop = text_used = 0
    for track in range(len(tracks.field)):
        field, entity, run = tracks.field[track], tracks.entity[track], tracks.run[track]
        if not 0 <= tracks.cells[track] <= len(tracks.values) - stop:
            return _BAD_COUNT
        if not 0 <= field < len(rules) or not 0 <= tracks.element[track] < rules[field].elements:
            return _BAD_FIELD
        if not 0 <= entity < len(table.index) or not 0 <= run < MAX_LOG_ROWS:
            return _BAD_PLACE
        start, stop = stop, stop + tracks.cells[track]
        is_wanted = wanted.key_bits[field] & wanted.class_bits[table.class_id[entity]] != 0
        if is_wanted or is_text(rules[field].kind):
            text_used = _decode_values(tracks.values[start:stop], rules[field], text_used)
            if text_used < 0:
                return text_used
        if is_wanted:
            if not _decode_passes(tracks.passes[start:stop], cells_per_pass):
                return _BAD_PLACE
            kept.track[count], kept.next_cell[count], kept.stop[count] = track, start, stop
            kept.key[count] = table.index[entity] << ENTITY_SHIFT | run << RUN_SHIFT | field
            count += 1
    return count if stop == len(tracks.values) and text_used == text else _BAD_COUNT


@kernel
def _interleave(
    tracks: Tracks,
    kept: _Kept,
    first: int,
    places: Column,
    track_of_cell: NDArray[np.int32],
    values: Column,
) -> None:
    """Takes the passes from `first` on. Each one's place moves from its start to its stop."""
    for each in range(len(kept.track)):
        cell, stop, track = kept.next_cell[each], kept.stop[each], kept.track[each]
        while cell < stop and tracks.passes[cell] - first < len(places):
            number = tracks.passes[cell] - first
            track_of_cell[places[number]], values[places[number]] = track, tracks.values[cell]
            places[number] += 1
            cell += 1
        kept.next_cell[each] = cell


@kernel
def _make_events(
    table: EntityTable,
    tracks: Tracks,
    rules: RecordArray,
    step_of_pass: Column,
    pass_stops: Column,
    track_of_cell: NDArray[np.int32],
    events: Entities,
    out: WriteBuffer,
) -> int:
    """Fills `events` and returns their count, or a fault. `out.value` comes by cell."""
    count = written = start = 0
    awaited, change_field = NONE, len(rules) - 1
    for number in range(len(step_of_pass)):
        entity = NONE
        for cell in range(start, pass_stops[number]):
            track = track_of_cell[cell]
            field = tracks.field[track]
            if tracks.entity[track] != entity:
                if awaited != NONE:
                    return _BAD_FIELD
                entity = tracks.entity[track]
                events.step[count], events.change[count] = step_of_pass[number], Change.UPDATED
                events.index[count], events.serial[count] = (
                    table.index[entity],
                    table.serial[entity],
                )
                events.class_id[count], events.first_write[count] = table.class_id[entity], written
                count += 1
            if rules[field].after != awaited:
                return _BAD_FIELD
            awaited = rules[field].awaited
            if field == change_field:
                events.change[count - 1] = out.value[cell]
            else:
                out.field[written], out.element[written] = field, tracks.element[track]
                out.value[written] = out.value[cell]
                written += 1
        start = int(pass_stops[number])
    events.first_write[count] = written
    return count if awaited == NONE else _BAD_FIELD


def unpack_entities(
    found: StoredEntities,
    passes_per_step: Column,
    schema: Schema,
    rules: RecordArray,
    wanted: Wanted,
) -> Iterator[tuple[int, int, Columns]]:
    """Gives the record in pieces: the steps where each starts and stops, and its events."""
    table, tracks, text = found
    pass_bounds = bounds_of(passes_per_step)  # by step
    kept, cell_bounds = _keep_wanted(found, pass_bounds[-1], rules, wanted)
    pieces = bounds_of_equals(cell_bounds[pass_bounds[:-1]] // _PIECE_CELLS)
    for start, stop in pairwise(pieces.tolist()):
        first, last = pass_bounds[start], pass_bounds[stop]
        places, cells = (
            cell_bounds[first:last] - cell_bounds[first],
            cell_bounds[last] - cell_bounds[first],
        )
        events, out, track_of_cell = (
            entity_buffer(cells),
            write_buffer(cells),
            np.empty(cells, "i4"),
        )
        _interleave(tracks, kept, first, places, track_of_cell, out.value)
        steps = np.arange(stop - start).repeat(passes_per_step[start:stop])
        count = _sound(
            _make_events(table, tracks, rules, steps, places, track_of_cell, events, out)
        )
        texts = np.frombuffer(text, np.uint8)
        writes = freeze_writes(out, events.first_write[count], texts, schema.kinds, hand_over)
        yield start, stop, {"entities": freeze_entities(events, count, hand_over), "writes": writes}


def _keep_wanted(
    found: StoredEntities, passes: int, rules: RecordArray, wanted: Wanted
) -> tuple[_Kept, Column]:
    """The wanted tracks in the order of their keys, and the bounds of each pass's cells."""
    table, tracks, text = found
    groups = table, tracks[:TRACK_COLUMNS], tracks[TRACK_COLUMNS:]
    if any(len(set(map(len, columns))) > 1 for columns in groups):
        raise DamageError(_FAULTS[_BAD_COUNT])
    columns, per_pass = np.empty((4, len(tracks.field)), np.int64), np.zeros(passes, np.int64)
    kept = _Kept._make(columns)
    count = _sound(_decode(table, tracks, len(text), rules, wanted, kept, per_pass))
    return _Kept._make(columns.take(kept.key[:count].argsort(), axis=1)), bounds_of(per_pass)


def _sound(count: int) -> int:
    if count < 0:
        raise DamageError(_FAULTS[count])
    return count
