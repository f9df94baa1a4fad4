"""Messages to sections by id, and back."""

from collections.abc import Iterator, Sequence

import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Columns
from gem_stream.events.demand import wanted_messages
from gem_stream.events.messages import NO_MESSAGES, build_messages, id_slots, take
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column, differences, is_within, pack_block
from gem_stream.log.sections import choose, group_by_key

_IDS = 1 << 32


def pack_messages(batch: Batch) -> Iterator[tuple[bytes, stored.Block]]:
    """Each section's ids and block."""
    messages = batch.messages
    slots, sizes = id_slots(messages.id).astype(np.uint16), np.diff(messages.first_byte)
    for keys, rows in group_by_key(slots, sizes.astype(np.int32), np.arange(len(slots))):
        columns = differences(rows), messages.id[rows], sizes[rows]
        yield keys, pack_block(columns, take(messages, rows).data.tobytes())


class MessageUnpacker:
    def __init__(self, schema: Schema) -> None:
        self.want([])

    def want(self, selections: Sequence[Selection]) -> None:
        self._wanted = wanted_messages(selections)
        self._is_any_wanted = bool(self._wanted.any())

    def unpack(
        self, blocks: Blocks, sections: list[stored.Section], per_step: Column, names: Sequence[str]
    ) -> Columns:
        chosen = choose(sections, self._wanted) if self._is_any_wanted else []
        if not chosen:
            return {"messages": NO_MESSAGES}
        ends, read = np.cumsum(per_step), [blocks.read(each) for each in chosen]
        found = [_read_section(blocks, block, int(ends[-1])) for block in read]
        rows, ids, sizes = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(rows, kind="stable")
        if (np.diff(rows[order]) == 0).any():
            raise DamageError("two messages have one place")
        data = b"".join(block.text for block in read)
        by_section = build_messages(np.searchsorted(ends, rows, "right"), ids, sizes, data)
        return {"messages": take(by_section, order)}


def _read_section(blocks: Blocks, block: stored.Block, count: int) -> tuple[Column, Column, Column]:
    """By message: its place among the record's `count`, its id, and its size."""
    row, ids, sizes = blocks.columns(block, 3)
    is_sound = (
        len(row) == len(ids) == len(sizes)
        and is_within(row, count)
        and (not len(row) or row.sum() < count)
        and is_within(ids, _IDS)
        and is_within(sizes, len(block.text) + 1)
        and sizes.sum() == len(block.text)
    )
    if not is_sound:
        raise DamageError("a section of messages is malformed")
    return np.cumsum(row), ids, sizes
