"""The state of every entity, folded from batches."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.events.batch import Batch
from gem_stream.events.columns import (
    SPAN_BITS,
    SPAN_MASK,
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
from gem_stream.events.combat import NO_COMBAT
from gem_stream.events.narrow import copy_event
from gem_stream.events.schema import FieldKind
from gem_stream.events.single import Keyframe
from gem_stream.events.squash import Squasher, append_writes, squash, squasher
from gem_stream.events.unpack import moment
from gem_stream.jit import kernel

_PENDING_ROWS = 1 << 20  # events and writes to gather before they are squashed


class World:
    """Apply each batch of a stream; ask for a keyframe at any time."""

    def __init__(self) -> None:
        self._pending: list[Batch] = []
        self._rows = 0

    def apply(self, batch: Batch) -> None:
        if batch.is_keyframe:
            self._pending, self._rows = [], 0
        self._pending.append(batch)
        # A batch's overhead counts too, as a live source sends many small ones.
        self._rows += len(batch.writes.field) + len(batch.entities.step) + 256
        if self._rows > _PENDING_ROWS:
            self.keyframe()

    def keyframe(self) -> Batch | None:
        """The last step, creating each live entity by index. None before the first batch.

        An entity that is out of view is created and then leaves.
        """
        if not self._pending:
            return None
        last = self._pending[-1]
        entities, writes = _settle(last, *join_entities(self._pending))
        now = last.cut(len(last) - 1, len(last))
        when = moment(int(now.steps.tick[0]), float(now.steps.raw_s[0]), now.facts.horn_s)
        keyframe = msgspec.structs.replace(
            now, entities=entities, writes=writes, combat=NO_COMBAT, notices=(Keyframe(*when),)
        )
        self._pending, self._rows = [keyframe], 0
        return keyframe


def join_entities(batches: list[Batch]) -> tuple[Entities, Writes]:
    """The entity events of consecutive batches, as those of one."""
    entities = entity_buffer(sum(len(batch.entities.step) for batch in batches))
    writes = write_buffer(sum(len(batch.writes.field) for batch in batches))
    texts: list[NDArray[np.uint8]] = []
    joined: Any
    steps = rows = written = text_size = 0
    for batch in batches:
        events = slice(rows, rows + len(batch.entities.step))
        values = slice(written, written + len(batch.writes.field))
        for joined, part in zip(list(entities)[:-1], batch.entities, strict=False):
            joined[events] = part
        entities.step[events] += steps
        entities.first_write[1:][events] = batch.entities.first_write[1:] + written
        for joined, part in zip(list(writes)[:-1], batch.writes, strict=False):
            joined[values] = part
        if len(batch.writes.text):
            writes.value[values][_text_rows(batch.writes)] += text_size << SPAN_BITS
            texts.append(batch.writes.text)
            text_size += len(batch.writes.text)
        steps, rows, written = steps + len(batch), events.stop, values.stop
    text = np.frombuffer(b"".join(each.tobytes() for each in texts), np.uint8)
    kinds = batches[0].schema.kinds
    return freeze_entities(entities, rows), freeze_writes(writes, written, text, kinds)


def _text_rows(writes: Writes) -> NDArray[np.intp]:
    kinds = writes.kind_of_field
    return np.flatnonzero(((kinds == FieldKind.TEXT) | (kinds == FieldKind.BYTES))[writes.field])


def _settle(last: Batch, entities: Entities, writes: Writes) -> tuple[Entities, Writes]:
    schema = last.schema
    unreadable = {each.class_name for each in last.facts.set_aside}
    readable = np.array([name not in unreadable for name in schema.classes], np.bool_)
    by_entity = np.argsort(entities.index, kind="stable")
    text_bytes = int((writes.value[_text_rows(writes)] & SPAN_MASK).sum())
    live, state = entity_buffer(len(by_entity)), write_buffer(len(writes.field), text_bytes)
    tool = squasher(schema, len(writes.field))
    count, text_used = _settle_entities(entities, writes, by_entity, readable, tool, live, state)
    live.step[:count] = 0
    text = freeze(state.text[:text_used])
    written = int(live.first_write[count])
    return freeze_entities(live, count), freeze_writes(state, written, text, schema.kinds)


@kernel
def _settle_entities(
    entities: Entities,
    writes: Writes,
    by_entity: NDArray[np.intp],
    readable: NDArray[np.bool_],
    tool: Squasher,
    live: Entities,
    state: WriteBuffer,
) -> tuple[int, int]:
    count = written = text_used = 0
    born = -1  # where in `by_entity` the entity that now has the index was created
    for place in range(len(by_entity)):
        row = by_entity[place]
        if entities.change[row] == Change.CREATED:
            born = place
        elif entities.change[row] >= Change.DELETED:
            born = -1
        following = by_entity[min(place + 1, len(by_entity) - 1)]
        if following != row and entities.index[following] == entities.index[row]:
            continue
        if born >= 0 and readable[entities.class_id[row]]:
            start = written
            for event in by_entity[born : place + 1]:
                first, stop = entities.first_write[event], entities.first_write[event + 1]
                written, text_used = append_writes(writes, first, stop, state, written, text_used)
            written = squash(tool, state, start, written)
            copy_event(entities, by_entity[born], live, count, written)
            count += 1
            if entities.change[row] == Change.LEFT:
                copy_event(entities, row, live, count, written)
                count += 1
        born = -1
    return count, text_used
