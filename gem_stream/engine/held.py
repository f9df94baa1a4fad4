"""The world's state inside a reducer's state, in a form that a checkpoint can hold."""

from typing import Any

import msgspec
import numpy as np

from gem_stream.events.batch import Batch
from gem_stream.events.columns import SPAN_BITS, SPAN_MASK, Entities, Writes
from gem_stream.events.schema import FieldKind, Schema
from gem_stream.events.world import World

_MOST_PARTS = 64
_MOST_WRITES = 1 << 18
_DTYPES = tuple(
    map(np.dtype, ("i4", "u1", "u2", "i4", "u2", "i4", "u2", "i8", "i8", "f8", "u1", "u1"))
)


class HeldWorld(msgspec.Struct):
    parts: list[tuple[Entities, Writes]] = []  # the events since a keyframe, that one included

    @classmethod
    def of_dict(cls, saved: dict[str, Any]) -> "HeldWorld":
        """From the form that `Reducer.upgrade` gets."""
        return cls([(Entities(**events), Writes(**writes)) for events, writes in saved["parts"]])

    def apply(self, batch: Batch) -> None:
        writes = sum(len(writes.field) for _, writes in self.parts[1:]) + len(batch.writes.field)
        if batch.is_keyframe or len(self.parts) > _MOST_PARTS or writes > _MOST_WRITES:
            self.keyframe_after(batch)
        elif len(batch.entities.step):
            self.parts.append((batch.entities, batch.writes))

    def keyframe_after(self, batch: Batch) -> Batch:
        """Apply the batch, and return its last step as one that creates each live entity."""
        world = World()
        for entities, writes in self.parts:
            _check(entities, writes, batch.schema)
            world.apply(
                msgspec.structs.replace(batch, entities=entities, writes=writes, notices=())
            )
        world.apply(batch)
        keyframe = world.keyframe()
        assert keyframe
        self.parts = [(keyframe.entities, keyframe.writes)]
        return keyframe


def _check(entities: Entities, writes: Writes, schema: Schema) -> None:
    """The columns may have come from a checkpoint, and kernels will index by them."""
    first, kinds = entities.first_write, schema.kinds
    is_sound = (
        tuple(each.dtype for each in (*entities, *writes)) == _DTYPES
        and {each.shape for each in entities[:-1]} == {(len(first) - 1,)}
        and {each.shape for each in writes[:4]} == {(first[-1],)}
        and first[0] == 0
        and (first[1:] >= first[:-1]).all()
        and entities.class_id.max(initial=0) < max(len(schema.classes), 1)
        and writes.field.max(initial=0) < max(len(kinds), 1)
        and np.array_equal(writes.kind_of_field, kinds)
    )
    if is_sound:
        spans = writes.value[((kinds == FieldKind.TEXT) | (kinds == FieldKind.BYTES))[writes.field]]
        stops = (spans >> SPAN_BITS) + (spans & SPAN_MASK)
        is_sound = ((spans >= 0) & (stops <= writes.text.size)).all()
    if not is_sound:
        raise ValueError("the entities that it holds from a checkpoint are malformed")
