"""What the entity kernel is given, what it remembers between packets, and what it writes to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.entities.layout import Layout
from gem_stream.decoder.entities.memo import Memo, new_memo
from gem_stream.decoder.entities.wanted import Wanted
from gem_stream.events.columns import Entities, WriteBuffer, Writes, entity_buffer, write_buffer
from gem_stream.events.schema import Schema
from gem_stream.events.squash import Squasher, squasher
from gem_stream.limits import MAX_ENTITIES, MAX_LIST_FIELDS, MAX_PATH_DEPTH
from gem_stream.wire.bits import Bytes
from gem_stream.wire.record_arrays import RecordArray, record_type

NONE = -1

# Rows of the baseline pool. `class_id` is NONE where there is no baseline.
SPAN = record_type("class_id start stop")
UNREADABLE = -1  # as a span's start

# Counts of what whole packets wrote; then the entity that was being read, and its list.
TALLY = record_type("events writes text index class_id listed values_at")

# Where one path of a field list leads; `field` may be a fault
LISTED = record_type("field element")

# A create or a delete, held back until its packet is whole
SLOT_CHANGE = record_type("index class_id serial")

# How far a packet has been read: the counts so far, and the current entity's record
CURSOR = record_type("step events writes text changes sizes_at index class_id serial")

# An update that is about to be read. The first four fields are the place before it.
UPDATE = record_type("at index sizes_at left entity start bits slot fetched")
_UPDATES_AT_ONCE = 64

MOST_CREATED_ROWS = 8 * MAX_LIST_FIELDS  # a baseline and a list, of vectors


class Slots(NamedTuple):
    """By entity index."""

    class_id: NDArray[np.int32]  # NONE if empty
    serial: NDArray[np.int32]
    variants: NDArray[np.uint8]  # which serializer each polymorphic pointer has
    has_left: NDArray[np.bool_]  # if so, even an empty update is news: it is back in view


class Baselines(NamedTuple):
    pool: Writes
    of_row: RecordArray  # by row of the string table
    row_of_class: NDArray[np.int32]
    alternate_row: NDArray[np.int32]  # by entity index
    of_entity: RecordArray  # the two sets of a client recording, by set and entity index


class Scratch(NamedTuple):
    path: NDArray[np.int64]
    listed: RecordArray
    changes: RecordArray
    squasher: Squasher
    memo: Memo
    updates: RecordArray


class Output(NamedTuple):
    entities: Entities  # whose `step` counts from the start of the run of packets
    writes: WriteBuffer
    tally: RecordArray  # one record


class Job(NamedTuple):
    data: Bytes
    layout: Layout
    wanted: Wanted
    slots: Slots
    baselines: Baselines
    scratch: Scratch
    out: Output
    cursor: RecordArray  # one record
    trusts_guesses: bool  # baselines have no lengths, but their caller checks where they end


def empty_slots(pointers: int, count: int = MAX_ENTITIES) -> Slots:
    variants = np.zeros((count, pointers), np.uint8)
    class_id, serial = np.full(count, NONE, np.int32), np.zeros(count, np.int32)
    return Slots(class_id, serial, variants, np.zeros(count, np.bool_))


def new_scratch(schema: Schema) -> Scratch:
    listed, changes = np.empty(MAX_LIST_FIELDS, LISTED), np.empty(2 * MAX_ENTITIES, SLOT_CHANGE)
    path, memo = np.empty(MAX_PATH_DEPTH, np.int64), new_memo(len(schema.classes))
    return Scratch(
        path,
        listed,
        changes,
        squasher(schema, MOST_CREATED_ROWS),
        memo,
        np.empty(_UPDATES_AT_ONCE, UPDATE),
    )


def new_output(rows: int) -> Output:
    """An event has about five writes. Room for more would only take memory."""
    return Output(entity_buffer(rows // 4), write_buffer(rows, 4 * rows), np.zeros(1, TALLY))


def as_writes(out: Output, schema: Schema) -> Writes:
    """A view of the buffer, with only as much text as is in use."""
    field, element, value, text = out.writes
    used = text[: out.tally[0].text]
    return Writes(field, element, value, value.view(np.float64), used, schema.kinds)
