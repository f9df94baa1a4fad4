"""How a record holds its entity events: as *tracks*, each the writes of one entity to one field.

A reader takes the tracks that it wants, and puts their cells back in the order in which they
happened. Two numbers make that order exact:

- A *pass* is a stretch of one step's events in which the entity's index rises. Most steps are one.
- A *run* is a stretch of one event's writes in which the field id rises. Most events are one.

So the order is that of pass, index, run and field. The *change field*, whose id comes after the
schema's last, holds each event's `Change`. An update goes without, unless it has no writes or may
bring its entity back into view: a reader of other fields must learn of that one too.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import freeze
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.jit import kernel
from gem_stream.log.blocks import Column

NONE = -1
TRACK_COLUMNS = 5  # of `Tracks`, before those by cell. They are stored as changes.
RUN_SHIFT, ENTITY_SHIFT = 16, 40  # of a key that holds an entity, a run and a field

# The game's floats have 32 bits, so a double's lowest 29 are zero. They are turned to the top.
_SPARE_BITS = 29
_USED_BITS = 64 - _SPARE_BITS


class EntityTable(NamedTuple):
    """The entities that have events in a record. A track names one by its row."""

    class_id: Column
    index: Column  # type: ignore[assignment]
    serial: Column


class Tracks(NamedTuple):
    """The columns of a section. Tracks take the cells in turn."""

    field: Column  # by track
    entity: Column
    element: Column
    run: Column
    cells: Column
    passes: Column  # by cell, as is `values`: each holds the difference from the track's last
    values: Column


def field_kinds(schema: Schema) -> NDArray[np.uint8]:
    """By field id, the change field's too."""
    return freeze(np.append(schema.kinds, np.uint8(FieldKind.UINT)))


@kernel
def to_number(value: int, kind: int) -> int:
    turned = value >> _SPARE_BITS & (1 << _USED_BITS) - 1 | value << _USED_BITS
    return turned if kind == FieldKind.FLOAT else value


@kernel
def from_number(number: int, kind: int) -> int:
    turned = number >> _USED_BITS & (1 << _SPARE_BITS) - 1 | number << _SPARE_BITS
    return turned if kind == FieldKind.FLOAT else number
