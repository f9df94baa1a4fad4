"""Reads one entity's field list: all of its paths, then all of its values."""

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.entities import faults
from gem_stream.decoder.entities.layout import NO_VARIANTS, TOO_NESTED, UNKNOWN_ENCODER, Layout
from gem_stream.decoder.entities.paths import follow, members_of, next_path
from gem_stream.decoder.entities.state import Output, Scratch
from gem_stream.decoder.entities.values import MOST_COMPONENTS, read_number, read_value
from gem_stream.events.columns import WriteBuffer
from gem_stream.jit import kernel
from gem_stream.limits import MAX_VARIANT_POINTERS
from gem_stream.wire.bits import Bytes
from gem_stream.wire.record_arrays import ArrayRow


@kernel
def note_variant(node: ArrayRow, value: int, variants: NDArray[np.uint8]) -> bool:
    """Remember which serializer a polymorphic pointer chose. Return whether the field is one."""
    if node.variant_slot == NO_VARIANTS:
        return False
    variants[node.variant_slot] = max(value - 1, 0)
    return True


@kernel
def _list_fields(
    data: Bytes,
    at: int,
    stop: int,
    layout: Layout,
    class_id: int,
    variants: NDArray[np.uint8],
    scratch: Scratch,
) -> tuple[int, int]:
    """Read and follow the paths. Return their count, and the next position or a fault."""
    scratch.path[0], depth, top = -1, 1, members_of(layout, class_id)
    for count in range(len(scratch.listed)):
        depth, at = next_path(data, at, scratch.path, depth)
        if at < 0 or not depth:
            return 0 if at < 0 else count, at
        if at > stop:
            break
        listed = scratch.listed[count]
        listed.field, listed.element = follow(layout, top, variants, scratch.path, depth)
    return 0, faults.LONG_LIST


@kernel
def _label_rows(writes: WriteBuffer, row: int, field: int, element: int, components: int) -> int:
    for component in range(MOST_COMPONENTS):  # writing spare rows is faster than asking how many
        writes.field[row + component], writes.element[row + component] = field + component, element
    return row + components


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
    writes, tally, start = out.writes, out.tally[0], at
    done = 0
    # A polymorphic pointer's value says where the paths after it lead, so they are followed again.
    for _ in range(MAX_VARIANT_POINTERS + 1):
        count, values_at = _list_fields(data, start, stop, layout, class_id, variants, scratch)
        tally.values_at = values_at
        at, is_redirected = at if done else values_at, False
        while done < count and not is_redirected:
            listed = scratch.listed[done]
            field, element = listed.field, listed.element
            if field < 0:
                return field, row, text_used
            tally.listed = done = done + 1
            node = layout.nodes[field]
            if row + MOST_COMPONENTS > len(writes.field):
                return faults.NO_ROOM, row, text_used
            if node.is_numbers and node.components == 1:
                writes.value[row], at = read_number(data, at, node)
                writes.field[row], writes.element[row] = field, element
                row += 1
                if at > stop:
                    return faults.WRONG_LENGTH, row, text_used
                continue
            at, text_used = read_value(data, at, node, writes, row, text_used)
            if not 0 <= at <= stop:
                return at if at < 0 else faults.WRONG_LENGTH, row, text_used
            is_redirected = note_variant(node, writes.value[row], variants)
            if node.doubt < TOO_NESTED:
                row = _label_rows(writes, row, field, element, node.components)
            elif node.doubt == UNKNOWN_ENCODER and not is_checked:
                return faults.UNKNOWN_ENCODER, row, text_used
        if done == count:
            return at, row, text_used
    return faults.LONG_LIST, row, text_used
