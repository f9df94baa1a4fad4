"""Entity events to tracks, and tracks to sections. `tracks.py` explains the terms."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Change, Entities, Writes
from gem_stream.events.schema import Schema
from gem_stream.events.squash import is_text
from gem_stream.jit import kernel
from gem_stream.limits import MAX_ENTITIES, MAX_LOG_ROWS
from gem_stream.log import stored
from gem_stream.log.blocks import (
    Bytes,
    Column,
    bounds_of,
    bounds_of_equals,
    pack_block,
    pack_blocks,
    zigzag,
)
from gem_stream.log.parts import check_size
from gem_stream.log.sections import Section, section_starts
from gem_stream.log.tracks import (
    ENTITY_SHIFT,
    NONE,
    RUN_SHIFT,
    TRACK_COLUMNS,
    EntityTable,
    Tracks,
    field_kinds,
    to_number,
)
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

_BUCKET_BITS = 16
_SLAB_CELLS = 1 << 17  # sections are packed a few at a time, which keeps them in the cache
_SPREAD = 0x2545F4914F6CDD1D  # any odd number with mixed bits
_ENTITY = record_type("class_id index serial is_known_in_view")
_TRACK = record_type("key element next_in_bucket cells")
_COUNTS = record_type("entities tracks cells passes text_bytes")


class _Draft(NamedTuple):
    """A record's cells in the order in which they happened. Only the rows in use take memory."""

    entities: RecordArray
    entity_of_index: NDArray[np.int32]  # the latest
    tracks: RecordArray
    buckets: NDArray[np.int32]  # the first track of each hash chain
    track_or_pass: NDArray[np.int32]  # by cell
    value: Column  # likewise
    pass_stops: NDArray[np.int32]  # by pass: the cells up to its end
    sorted_cells: NDArray[np.int32]  # the cells' numbers, track by track
    counts: RecordArray  # one record


@kernel
def _entity_of(draft: _Draft, counts: ArrayRow, events: Entities, event: int) -> int:
    index, class_id, serial = events.index[event], events.class_id[event], events.serial[event]
    entity = int(draft.entity_of_index[index])
    row = draft.entities[max(entity, 0)]
    if entity == NONE or row.serial != serial or row.class_id != class_id:
        entity = draft.entity_of_index[index] = counts.entities
        counts.entities += 1
        row = draft.entities[entity]
        row.class_id, row.index, row.serial, row.is_known_in_view = class_id, index, serial, False
    return entity


@kernel
def _new_track(draft: _Draft, key: int, element: int) -> int:
    track = int(draft.counts[0].tracks)
    draft.counts[0].tracks += 1
    row = draft.tracks[track]
    row.key, row.element, row.cells = key, element, 0
    return track


@kernel
def _track_of(draft: _Draft, key: int, element: int) -> int:
    bucket = (key + element * 65599) * _SPREAD >> 64 - _BUCKET_BITS & (1 << _BUCKET_BITS) - 1
    track = int(draft.buckets[bucket])
    while track != NONE:
        row = draft.tracks[track]
        if row.key == key and row.element == element:
            return track
        track = row.next_in_bucket
    track = _new_track(draft, key, element)
    draft.tracks[track].next_in_bucket, draft.buckets[bucket] = draft.buckets[bucket], track
    return track


@kernel
def _add_cell(draft: _Draft, cell: int, track: int, value: int) -> int:
    draft.tracks[track].cells += 1
    draft.track_or_pass[cell], draft.value[cell] = track, value
    return cell + 1


@kernel
def _add_events(
    draft: _Draft, events: Entities, writes: Writes, text_offset: int, passes_per_step: Column
) -> None:
    counts, change_field = draft.counts[0], len(writes.kind_of_field)
    cell, step, index = counts.cells, NONE, NONE
    for event in range(len(events.step)):
        if events.step[event] != step or events.index[event] <= index:
            passes_per_step[events.step[event]] += 1
            counts.passes += 1
        step, index = int(events.step[event]), int(events.index[event])
        entity, change = _entity_of(draft, counts, events, event), int(events.change[event])
        key, row = entity << ENTITY_SHIFT, draft.entities[entity]
        first, stop = events.first_write[event], events.first_write[event + 1]
        if change != Change.UPDATED or first == stop or not row.is_known_in_view:
            cell = _add_cell(draft, cell, _track_of(draft, key | change_field, 0), change)
        row.is_known_in_view = change != Change.LEFT
        field = NONE
        for write in range(first, stop):
            key += int(writes.field[write] <= field) << RUN_SHIFT
            field, value = int(writes.field[write]), writes.value[write]
            if is_text(writes.kind_of_field[field]):
                counts.text_bytes += value & SPAN_MASK
                value += text_offset << SPAN_BITS
            if change == Change.CREATED:  # most fields are never written again, or looked for
                track = _new_track(draft, key | field, writes.element[write])
            else:
                track = _track_of(draft, key | field, writes.element[write])
            cell = _add_cell(draft, cell, track, value)
        draft.pass_stops[counts.passes - 1] = cell
    counts.cells = cell


@kernel
def _sort_cells(draft: _Draft, places: NDArray[np.int32]) -> None:
    """`places` is where each track starts. Each cell's pass then takes the place of its track."""
    start = 0
    for number in range(draft.counts[0].passes):
        for cell in range(start, draft.pass_stops[number]):
            track, draft.track_or_pass[cell] = draft.track_or_pass[cell], number
            draft.sorted_cells[places[track]] = cell
            places[track] += 1
        start = int(draft.pass_stops[number])


@kernel
def _gather(draft: _Draft, first: int, out: Tracks) -> None:
    """Copies the sorted cells from `first` on."""
    for place in range(len(out.values)):
        cell = draft.sorted_cells[first + place]
        out.passes[place], out.values[place] = draft.track_or_pass[cell], draft.value[cell]


@kernel
def _encode(tracks: Tracks, kinds: Bytes, source: Bytes, text: Bytes, text_bounds: Column) -> None:
    """Turns the cells into differences, and copies their texts in turn."""
    start = used = text_bounds[0] = 0
    for track in range(len(tracks.field)):
        kind, last_pass, last = kinds[tracks.field[track]], 0, 0
        for cell in range(start, start + tracks.cells[track]):
            value = tracks.values[cell]
            if is_text(kind):
                offset, value = value >> SPAN_BITS, value & SPAN_MASK
                for place in range(value):
                    text[used + place] = source[offset + place]
                used += value
            number = to_number(value, kind)
            tracks.values[cell], last = zigzag(number - last), number
            tracks.passes[cell], last_pass = tracks.passes[cell] - last_pass, tracks.passes[cell]
        start += tracks.cells[track]
        text_bounds[track + 1] = used


class EntityPacker:
    """Takes the batches of one record, which together have at most MAX_LOG_ROWS rows."""

    def __init__(self, schema: Schema) -> None:
        self._kinds = field_kinds(schema)
        self._draft = _Draft(
            np.empty(MAX_LOG_ROWS, _ENTITY),
            np.empty(MAX_ENTITIES, np.int32),
            np.empty(MAX_LOG_ROWS, _TRACK),
            np.empty(1 << _BUCKET_BITS, np.int32),
            np.empty(MAX_LOG_ROWS, np.int32),
            np.empty(MAX_LOG_ROWS, np.int64),
            np.empty(MAX_LOG_ROWS, np.int32),
            np.empty(MAX_LOG_ROWS, np.int32),
            np.empty(1, _COUNTS),
        )
        self.clear()

    def clear(self) -> None:
        self._draft.entity_of_index[:] = self._draft.buckets[:] = NONE
        self._draft.counts[:], self._text = 0, bytearray()
        self._passes_per_step: list[Column] = []

    def add(self, batch: Batch) -> None:
        self._passes_per_step.append(passes := np.zeros(len(batch), np.int64))
        _add_events(self._draft, batch.entities, batch.writes, len(self._text), passes)
        self._text += batch.writes.text.data

    def passes_per_step(self) -> Column:
        return np.concatenate(self._passes_per_step)

    def table(self) -> stored.Block:
        entities = self._draft.entities[self._entities_by_class()]
        return pack_block([entities[name] for name in EntityTable._fields])

    def _entities_by_class(self) -> NDArray[np.intp]:
        """The entities' rows by class, so that neighbouring tracks name neighbouring entities."""
        entities = self._draft.entities[: self._draft.counts[0].entities]
        return np.argsort(entities["class_id"], kind="stable")

    def sections(self) -> Iterator[Section]:
        """The record's entity sections. This uses the draft up, so call it only once."""
        if not self._draft.counts[0].tracks:
            return iter(())
        check_size(self._draft.counts[0].text_bytes)
        tracks, classes = self._sorted_tracks()
        cell_bounds = bounds_of(tracks.cells)
        columns = bounds_of_equals(tracks.field << 16 | classes)
        bounds = columns[np.append(section_starts(np.diff(cell_bounds[columns])), True)]
        firsts, lasts = bounds[:-1], bounds[1:] - 1
        slabs = pairwise(bounds_of_equals(cell_bounds[firsts] // _SLAB_CELLS))
        blocks = (self._blocks(tracks, cell_bounds, bounds[a : b + 1]) for a, b in slabs)
        fields = tracks.field[firsts], tracks.field[lasts]
        owners = np.minimum.reduceat(classes, firsts), np.maximum.reduceat(classes, firsts)
        return map(Section, chain.from_iterable(blocks), *fields, *owners)

    def _sorted_tracks(self) -> tuple[Tracks, NDArray[np.uint16]]:
        """The tracks by field and then by class, with no cells yet, and the class of each."""
        draft = self._draft
        found = draft.tracks[: draft.counts[0].tracks]
        classes = draft.entities["class_id"][found["key"] >> ENTITY_SHIFT].astype(np.uint16)
        order = np.lexsort((classes, found["key"].astype(np.uint16)))
        keys, element, cells = (found[name][order] for name in ("key", "element", "cells"))
        places = np.empty(len(order), np.int32)
        places[order] = bounds_of(cells)[:-1]
        _sort_cells(draft, places)
        field, run = keys & (1 << RUN_SHIFT) - 1, (keys & (1 << ENTITY_SHIFT) - 1) >> RUN_SHIFT
        entity = self._entities_by_class().argsort()[keys >> ENTITY_SHIFT]
        tracks = Tracks(field, entity, element, run, cells, cells[:0], cells[:0])
        return tracks, classes[order]

    def _blocks(
        self, tracks: Tracks, cell_bounds: Column, bounds: Column
    ) -> Iterator[stored.Block]:
        """The blocks of consecutive sections, which start at these `bounds` among the tracks."""
        by_track, by_cell = bounds - bounds[0], cell_bounds[bounds] - cell_bounds[bounds[0]]
        own = [column[bounds[0] : bounds[-1]] for column in tracks[:TRACK_COLUMNS]]
        slab = Tracks._make([*own, *np.empty((2, by_cell[-1]), np.int64)])
        _gather(self._draft, cell_bounds[bounds[0]], slab)
        text = np.empty(self._draft.counts[0].text_bytes, np.uint8)
        text_bounds = np.empty(by_track[-1] + 1, np.int64)
        _encode(slab, self._kinds, np.frombuffer(self._text, np.uint8), text, text_bounds)
        cuts = zip(slab, [by_track] * TRACK_COLUMNS + [by_cell] * 2, strict=True)
        return pack_blocks([*cuts], (text, text_bounds[by_track]), TRACK_COLUMNS)
