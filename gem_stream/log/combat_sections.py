"""Combat entries to sections by type, and back."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.combat import NO_COMBAT, Combat, Details, build_combat, type_slots
from gem_stream.events.combat_fields import DETAILS, UNKNOWN
from gem_stream.jit import kernel
from gem_stream.log import stored
from gem_stream.log.blocks import Column, add_up_to, bounds_of, columns_of, is_within, pack_blocks
from gem_stream.log.sections import Grouping, Section, in_order

_NUMBERS = 256
_IS_KNOWN = np.array([number in DETAILS or number == UNKNOWN for number in range(_NUMBERS)])


def pack_combat(combat: Combat) -> Iterator[Section]:
    first, number, value = combat.details
    sizes = np.diff(first)
    grouping = Grouping(type_slots(combat).astype(np.uint16), sizes)
    sizes = sizes[grouping.rows]
    moved = bounds_of(sizes)
    taken = np.repeat(first[grouping.rows] - moved[:-1], sizes) + np.arange(moved[-1])
    by_entry, by_detail = grouping.bounds, moved[grouping.bounds]
    columns = (
        (grouping.row_column(), by_entry),
        (sizes, by_entry),
        (number[taken], by_detail),
        (value.view(np.uint32)[taken], by_detail),
    )
    return grouping.sections(pack_blocks(columns))


@kernel
def _known_details(
    first: Column, number: Column, value: Column, order: NDArray[np.intp], out: Details
) -> int:
    """Copies the details that we know, and returns their count. A later writer may know more."""
    used = out.first[0] = 0
    for place in range(len(order)):
        for row in range(first[order[place]], first[order[place] + 1]):
            out.number[used], out.value[used] = number[row], value[row]
            used += _IS_KNOWN[number[row]]
        out.first[place + 1] = used
    return used


def unpack_combat(blocks: list[stored.Block], per_step: Column, name_count: int) -> Combat:
    if not blocks:
        return NO_COMBAT
    row, sizes, number, value = columns_of(blocks, 4)
    is_sound = (
        len(row) == len(sizes)
        and len(number) == len(value)
        and add_up_to(sizes, len(number))
        and is_within(number, _NUMBERS)
        and is_within(value, 1 << 32)
    )
    if not is_sound:
        raise DamageError("a section of combat entries is malformed")
    order, step = in_order(row, blocks, per_step, "combat entries")
    first = np.empty(len(row) + 1, np.int32)
    out = Details(first, np.empty(len(number), np.uint8), np.empty(len(number), np.int32))
    used = _known_details(bounds_of(sizes), number, value, order, out)
    return build_combat(step, Details(first, out.number[:used], out.value[:used]), name_count)
