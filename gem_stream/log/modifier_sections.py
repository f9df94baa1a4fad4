"""A batch's modifier events as one section, and back."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events import modifiers
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Columns
from gem_stream.events.modifiers import CHANGE, NOTHING, WIDTH, ModifierChange, build_modifiers
from gem_stream.limits import MAX_TABLE_ROWS
from gem_stream.log import stored
from gem_stream.log.blocks import Column, add_up_to, bounds_of, columns_of, is_within, pack_block
from gem_stream.log.sections import Section
from gem_stream.wire.parse import text


def pack_modifiers(batch: Batch) -> Iterator[Section]:
    """The block has the size of each name, and then each column but the step."""
    if len(batch.modifiers.step):
        used = modifiers.join([batch])  # without the names that a cut left behind
        names = [name.encode() for name in used["modifier_names"]]
        columns = [column.view(np.uint32) for column in used["modifiers"][CHANGE:]]
        sizes = np.array([*map(len, names)], np.int64)
        yield Section(pack_block([sizes, *columns], b"".join(names)))


def unpack_modifiers(blocks: list[stored.Block], per_step: Column) -> Columns:
    if not blocks:
        return NOTHING
    (sizes, *columns), joined = columns_of(blocks[:1], WIDTH), bytes(blocks[0].text)
    is_sound = (
        {len(column) for column in columns} == {per_step.sum()}
        and all(is_within(column, 1 << 32) for column in columns)
        and is_within(columns[0], len(ModifierChange))
        and len(sizes) <= MAX_TABLE_ROWS
        and add_up_to(sizes, len(joined))
    )
    if not is_sound:
        raise DamageError("a section of modifiers is malformed")
    step = np.repeat(np.arange(len(per_step)), per_step)
    names = [text(joined[start:stop]) for start, stop in pairwise(bounds_of(sizes).tolist())]
    return build_modifiers(np.array([step, *columns]).astype(np.int32).T, names)
