"""Reads one entity's field list: all of its paths, then all of its values."""

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.layout import NO_VARIANTS, TOO_NESTED, UNKNOWN_ENCODER, Layout
from gem_stream.decoder.entities.paths import follow, read_paths
from gem_stream.decoder.entities.state import Output, Scratch
from gem_stream.decoder.entities.values import MOST_COMPONENTS, read_value
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes
from gem_stream.wire.records import Record


@kernel
def note_variant(node: Record, value: int, variants: NDArray[np.uint8]) -> None:
    if node.variant_slot != NO_VARIANTS:
        variants[node.variant_slot] = max(value - 1, 0)


@kernel
def read_field_list(
    data: Bytes,
    at: int,
    stop: int,
    is_checked: bool,
    layout: Layout,
    class_id: int,
    variants: NDArray[np.uint8],
    scratch: Scratch,
    out: Output,
    row: int,
    text_used: int,
) -> tuple[int, int, int]:
    """Write from `row` on. Return the next position or a fault, the next row and the text used.

    A field with an unknown encoder is read by a guess if the list's length `is_checked`. That
    proves the fields after it, but not its own value, which is left out.
    """
    writes, tally = out.writes, out.tally[0]
    count, at = read_paths(data, at, stop, scratch.paths)
    for path in range(count):
        field, element = follow(layout, class_id, variants, scratch.paths, path + 1)
        if field < 0:
            return field, row, text_used
        scratch.listed[path], tally.listed = field, path + 1
        node = layout.nodes[field]
        if row + MOST_COMPONENTS > len(writes.field):
            return faults.NO_ROOM, row, text_used
        at, text_used = read_value(data, at, node, writes, row, text_used)
        if not 0 <= at <= stop:
            return at if at < 0 else faults.WRONG_LENGTH, row, text_used
        note_variant(node, writes.value[row], variants)
        if node.doubt < TOO_NESTED:
            for component in range(node.components):
                writes.field[row], writes.element[row] = field + component, element
                row += 1
        elif node.doubt == UNKNOWN_ENCODER and not is_checked:
            return faults.UNKNOWN_ENCODER, row, text_used
    return at, row, text_used
