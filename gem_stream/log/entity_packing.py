"""Entity events to tracks, and tracks to sections. `tracks.py` explains the terms."""

from collections.abc import Iterator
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
from gem_stream.log.blocks import Bytes, Column, bounds_of, pack_block, pack_blocks
from gem_stream.log.parts import check_size
from gem_stream.log.sections import Section, section_starts
from gem_stream.log.tracks import (
    ENTITY_SHIFT,
    NONE,
    RUN_SHIFT,
    EntityTable,
    Tracks,
    field_kinds,
    to_number,
    zigzag,
)
from gem_stream.wire.record_arrays import ArrayRow, RecordArray, record_type

_BUCKET_BITS = 17
_SPREAD = 0x2545F4914F6CDD1D  # any odd number with mixed bits
_TRACK = record_type("key element next_in_bucket cells")
_COUNTS = record_type("entities tracks cells passes text_bytes")


class _Draft(NamedTuple):
    """A record's cells in the order in which they happened. Only the rows in use take memory."""

    entities: EntityTable
    entity_of_index: NDArray[np.int32]  # the latest
    tracks: RecordArray
    buckets: NDArray[np.int32]  # the first track of each hash chain
    track_of_cell: NDArray[np.int32]
    value_of_cell: Column
    pass_stops: NDArray[np.int32]  # by pass: the cells up to its end
    counts: RecordArray  # one record


@kernel
def _entity_of(draft: _Draft, counts: ArrayRow, events: Entities, event: int) -> int:
    index, class_id, serial = events.index[event], events.class_id[event], events.serial[event]
    entity, table = int(draft.entity_of_index[index]), draft.entities
    if entity == NONE or table.serial[entity] != serial or table.class_id[entity] != class_id:
        entity = draft.entity_of_index[index] = counts.entities
        table.class_id[entity], table.index[entity], table.serial[entity] = class_id, index, serial
        counts.entities += 1
    return entity


@kernel
def _track_of(draft: _Draft, counts: ArrayRow, key: int, element: int) -> int:
    bucket = (key + element * 65599) * _SPREAD >> 64 - _BUCKET_BITS & (1 << _BUCKET_BITS) - 1
    track = int(draft.buckets[bucket])
    while track != NONE:
        row = draft.tracks[track]
        if row.key == key and row.element == element:
            return track
        track = row.next_in_bucket
    track, row = int(counts.tracks), draft.tracks[counts.tracks]
    row.key, row.element, row.cells = key, element, 0
    row.next_in_bucket, draft.buckets[bucket] = draft.buckets[bucket], track
    counts.tracks += 1
    return track


@kernel
def _add_cell(draft: _Draft, cell: int, key: int, element: int, value: int) -> int:
    track = _track_of(draft, draft.counts[0], key, element)
    draft.tracks[track].cells += 1
    draft.track_of_cell[cell], draft.value_of_cell[cell] = track, value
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
        key = _entity_of(draft, counts, events, event) << ENTITY_SHIFT
        first, stop = events.first_write[event], events.first_write[event + 1]
        if events.change[event] != Change.UPDATED or first == stop:
            cell = _add_cell(draft, cell, key | change_field, 0, int(events.change[event]))
        field = NONE
        for write in range(first, stop):
            key += int(writes.field[write] <= field) << RUN_SHIFT
            field, value = int(writes.field[write]), writes.value[write]
            if is_text(writes.kind_of_field[field]):
                counts.text_bytes += value & SPAN_MASK
                value += text_offset << SPAN_BITS
            cell = _add_cell(draft, cell, key | field, writes.element[write], value)
        draft.pass_stops[counts.passes - 1] = cell
    counts.cells = cell


@kernel
def _sort_cells(draft: _Draft, places: NDArray[np.int32], out: Tracks) -> None:
    """`places` is where each of the draft's tracks starts in `out`."""
    start = 0
    for number in range(draft.counts[0].passes):
        for cell in range(start, draft.pass_stops[number]):
            track = draft.track_of_cell[cell]
            place = places[track]
            out.passes[place], out.values[place] = number, draft.value_of_cell[cell]
            places[track] = place + 1
        start = int(draft.pass_stops[number])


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
        self._kinds, self._text = field_kinds(schema), bytearray()
        self._passes_per_step: list[Column] = []
        self._draft = _Draft(
            EntityTable._make(np.empty(MAX_LOG_ROWS, np.int64) for _ in EntityTable._fields),
            np.full(MAX_ENTITIES, NONE, np.int32),
            np.empty(MAX_LOG_ROWS, _TRACK),
            np.full(1 << _BUCKET_BITS, NONE, np.int32),
            np.empty(MAX_LOG_ROWS, np.int32),
            np.empty(MAX_LOG_ROWS, np.int64),
            np.empty(MAX_LOG_ROWS, np.int32),
            np.zeros(1, _COUNTS),
        )

    def add(self, batch: Batch) -> None:
        self._passes_per_step.append(passes := np.zeros(len(batch), np.int64))
        _add_events(self._draft, batch.entities, batch.writes, len(self._text), passes)
        self._text += batch.writes.text.data

    def passes_per_step(self) -> Column:
        return np.concatenate(self._passes_per_step)

    def table(self) -> stored.Block:
        count = self._draft.counts[0].entities
        return pack_block([column[:count] for column in self._draft.entities])

    def sections(self) -> Iterator[Section]:
        counts = self._draft.counts[0]
        if not counts.tracks:
            return
        check_size(counts.text_bytes)
        tracks, classes = self._sorted_tracks()
        text, text_bounds = np.empty(counts.text_bytes, np.uint8), np.empty(counts.tracks + 1, "i8")
        _encode(tracks, self._kinds, np.frombuffer(self._text, np.uint8), text, text_bounds)
        cell_bounds = bounds_of(tracks.cells)
        bounds = _section_bounds(tracks.field << 16 | classes, cell_bounds)
        cuts = [bounds] * 5 + [cell_bounds[bounds]] * 2
        blocks = pack_blocks([*zip(tracks, cuts, strict=True)], (text, text_bounds[bounds]))
        firsts, lasts = bounds[:-1], bounds[1:] - 1
        lowest, highest = np.minimum.reduceat(classes, firsts), np.maximum.reduceat(classes, firsts)
        yield from map(Section, blocks, tracks.field[firsts], tracks.field[lasts], lowest, highest)

    def _sorted_tracks(self) -> tuple[Tracks, NDArray[np.uint16]]:
        """The tracks by field and then by class, and the class of each."""
        draft, counts = self._draft, self._draft.counts[0]
        found = draft.tracks[: counts.tracks].view(np.ndarray)
        classes = draft.entities.class_id.take(found["key"] >> ENTITY_SHIFT).astype(np.uint16)
        order = np.lexsort((classes, found["key"].astype(np.uint16)))
        keys, elements, cells = (found[name].take(order) for name in ("key", "element", "cells"))
        field, run = keys & (1 << RUN_SHIFT) - 1, (keys & (1 << ENTITY_SHIFT) - 1) >> RUN_SHIFT
        passes, values = np.empty((2, counts.cells), np.int64)
        tracks = Tracks(field, keys >> ENTITY_SHIFT, elements, run, cells, passes, values)
        places = np.empty(len(order), np.int32)
        places[order] = bounds_of(cells)[:-1]
        _sort_cells(draft, places, tracks)
        return tracks, classes.take(order)


def _section_bounds(keys: Column, cell_bounds: Column) -> Column:
    """Between the tracks. Those of one key stay together."""
    bounds = np.flatnonzero(np.diff(keys, prepend=NONE, append=NONE))
    return bounds.compress(np.append(section_starts(np.diff(cell_bounds[bounds])), True))
