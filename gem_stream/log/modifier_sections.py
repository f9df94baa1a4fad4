"""A batch's modifier events as one section, and back."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events import modifiers
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Columns
from gem_stream.events.demand import wants_modifiers
from gem_stream.events.modifiers import CHANGE, NOTHING, WIDTH, ModifierChange, build_modifiers
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.limits import MAX_TABLE_ROWS
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column, is_within, pack_block
from gem_stream.wire.parse import text


def pack_modifiers(batch: Batch) -> Iterator[tuple[bytes, stored.Block]]:
    """The block has the size of each name, and then each column but the step."""
    if len(batch.modifiers.step):
        used = modifiers.join([batch])  # without the names that a cut left behind
        names = [name.encode() for name in used["modifier_names"]]
        columns = [column.view(np.uint32) for column in used["modifiers"][CHANGE:]]
        yield b"", pack_block([np.array([*map(len, names)], np.int64), *columns], b"".join(names))


class ModifierUnpacker:
    def __init__(self, schema: Schema) -> None:
        self._is_wanted = False

    def want(self, selections: Sequence[Selection]) -> None:
        self._is_wanted = wants_modifiers(selections)

    def unpack(
        self, blocks: Blocks, sections: list[stored.Section], per_step: Column, names: Sequence[str]
    ) -> Columns:
        if not self._is_wanted or not sections:
            return NOTHING
        block = blocks.read(sections[0])
        sizes, *columns = blocks.columns(block, WIDTH)
        is_sound = (
            {len(column) for column in columns} == {per_step.sum()}
            and all(is_within(column, 1 << 32) for column in columns)
            and is_within(columns[0], len(ModifierChange))
            and len(sizes) <= MAX_TABLE_ROWS
            and is_within(sizes, len(block.text) + 1)
            and sizes.sum() == len(block.text)
        )
        if not is_sound:
            raise DamageError("a section of modifiers is malformed")
        step, joined = np.repeat(np.arange(len(per_step)), per_step), bytes(block.text)
        own = [text(joined[start:stop]) for start, stop in pairwise([0, *sizes.cumsum().tolist()])]
        return build_modifiers(np.array([step, *columns]).astype(np.int32).T, own)
