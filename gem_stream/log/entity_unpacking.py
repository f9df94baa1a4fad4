"""Sections to entity events: those that are wanted, in the order in which they happened."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.columns import (
    Columns,
    Entities,
    WriteBuffer,
    entity_buffer,
    freeze_entities,
    freeze_writes,
    write_buffer,
)
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.jit import kernel
from gem_stream.limits import MAX_LOG_ROWS
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column, too_many_rows
from gem_stream.log.entity_packing import EntityColumns
from gem_stream.log.entity_staging import (
    ABSENT,
    ALL_FIELDS,
    BAD_COUNT,
    FAULTS,
    NOTHING,
    SOME_FIELDS,
    Staging,
    field_rules,
    stage_section,
    staging,
)
from gem_stream.log.sections import choose

_COLUMNS = len(EntityColumns._fields)


@kernel
def _put_in_order(staged: Staging, per_step: Column, events: Entities, out: WriteBuffer) -> None:
    row = count = written = 0
    for step in range(len(per_step)):
        for place in staged.place_of_row[row : row + per_step[step]]:
            if place == ABSENT:
                continue
            event = staged.events[place]
            for at in range(event["start"], event["stop"]):
                write = staged.writes[at]
                out.field[written], out.element[written] = write.field, write.element
                out.value[written] = write.value
                written += 1
            events.step[count], events.change[count] = step, event["change"]
            events.index[count], events.serial[count] = event["index"], event["serial"]
            events.class_id[count], events.first_write[count + 1] = event["class_id"], written
            count += 1
        row += per_step[step]


class EntityUnpacker:
    def __init__(self, schema: Schema) -> None:
        self._schema, self._rules = schema, field_rules(schema)
        self._needs = np.full(len(schema.classes), NOTHING, np.int64)
        self._field_masks: dict[Selection, NDArray[np.bool_]] = {}

    def want(self, selections: Sequence[Selection]) -> None:
        whole = [each for each in selections if "*" in each.fields]
        partial = [each for each in selections if each.classes and "*" not in each.fields]
        self._needs[:] = NOTHING
        for need, group in (SOME_FIELDS, partial), (ALL_FIELDS, whole):
            for each in group:  # one at a time, as the schema remembers those that it has matched
                self._needs[self._schema.class_mask(*each.classes)] = need
        self._rules["is_wanted"] = 0
        for each in partial:
            if each not in self._field_masks:
                self._field_masks[each] = each.field_mask(self._schema)
            self._rules["is_wanted"] |= self._field_masks[each]

    def unpack(
        self, blocks: Blocks, sections: list[stored.Section], per_step: Column, names: Sequence[str]
    ) -> Columns:
        chosen = [blocks.read(each) for each in choose(sections, self._needs != NOTHING)]
        shapes = [_shape(block) for block in chosen]
        events, writes = sum(shape[0] for shape in shapes), sum(shape[1] for shape in shapes)
        if events + writes > MAX_LOG_ROWS:
            raise too_many_rows()
        staged, text_size = staging(per_step.sum(), events, writes), 0
        for block in chosen:
            section = EntityColumns._make(blocks.columns(block, _COLUMNS))
            fault = stage_section(section, self._needs, self._rules, staged)
            text_size += len(block.text)
            if fault or staged.cursor["text"][0] != text_size:
                raise DamageError(FAULTS[fault or BAD_COUNT])
        events, writes = int(staged.cursor["kept"][0]), int(staged.cursor["kept_writes"][0])
        ordered, values = entity_buffer(events), write_buffer(writes)
        if events:
            _put_in_order(staged, per_step, ordered, values)
        text = np.frombuffer(b"".join(block.text for block in chosen), np.uint8)
        frozen = freeze_writes(values, writes, text, self._schema.kinds)
        return {"entities": freeze_entities(ordered, events), "writes": frozen}


def _shape(block: stored.Block) -> tuple[int, int]:
    """How many events and writes a section has, if its columns agree."""
    if len(counts := block.counts[:_COLUMNS]) == _COLUMNS:
        runs, events, writes = counts[0], counts[4], counts[7]
        if counts == [runs] * 4 + [events] * 3 + [writes] * 3 and runs <= events:
            return events, writes
    raise DamageError(FAULTS[BAD_COUNT])
