"""Messages to sections by id, and back."""

from collections.abc import Iterator

import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events.columns import freeze
from gem_stream.events.messages import NO_MESSAGES, Messages, build_messages, id_slots, take
from gem_stream.log import stored
from gem_stream.log.blocks import Column, add_up_to, columns_of, is_within, pack_blocks, text_of
from gem_stream.log.sections import Grouping, Section, in_order

_IDS = 1 << 32


def pack_messages(messages: Messages) -> Iterator[Section]:
    grouping = Grouping(id_slots(messages.id).astype(np.uint16), np.diff(messages.first_byte))
    grouped = take(messages, grouping.rows)
    columns = grouping.row_column(), grouped.id, np.diff(grouped.first_byte)
    text = grouped.data, grouped.first_byte[grouping.bounds]
    return grouping.sections(pack_blocks([(each, grouping.bounds) for each in columns], text))


def unpack_messages(blocks: list[stored.Block], per_step: Column) -> Messages:
    if not blocks:
        return NO_MESSAGES
    (row, ids, sizes), data = columns_of(blocks, 3), text_of(blocks)
    is_even = len(row) == len(ids) == len(sizes)
    if not (is_even and is_within(ids, _IDS) and add_up_to(sizes, len(data))):
        raise DamageError("a section of messages is malformed")
    order, step = in_order(row, blocks, per_step, "messages")
    return take(build_messages(step, ids, sizes, data), order)._replace(step=freeze(step))
