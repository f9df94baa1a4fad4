"""Combat entries to sections by type, and back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Columns
from gem_stream.events.combat import (
    NO_COMBAT,
    Combat,
    Details,
    build_combat,
    type_slots,
)
from gem_stream.events.combat_fields import DETAILS, UNKNOWN
from gem_stream.events.demand import wanted_combat
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.limits import MAX_LOG_ROWS
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column, differences, is_within, pack_block, too_many_rows
from gem_stream.log.sections import choose, group_by_key

_NUMBERS = 256
_IS_KNOWN = np.array([number in DETAILS or number == UNKNOWN for number in range(_NUMBERS)])


class CombatColumns(NamedTuple):
    row: Column  # by entry: its place in the record, less that of the one before
    details: Column
    number: Column  # by detail
    value: Column  # its 32 bits, unsigned


def _firsts(sizes: NDArray[np.integer]) -> Column:
    return np.concatenate([[0], np.cumsum(sizes)], dtype=np.int64)


def _details_of(first: NDArray[np.integer], entries: NDArray[np.intp]) -> tuple[Column, Column]:
    """Where each of the entries' details would begin, and where they are now."""
    sizes = first[entries + 1] - first[entries]
    moved = _firsts(sizes)
    return moved, np.repeat(first[entries] - moved[:-1], sizes) + np.arange(moved[-1])


def pack_combat(batch: Batch) -> Iterator[tuple[bytes, stored.Block]]:
    """Each section's types and block."""
    first, number, value = batch.combat.details
    types = type_slots(batch.combat).astype(np.uint16)
    sizes = np.diff(first)
    for keys, rows in group_by_key(types, sizes, np.arange(len(types))):
        _, taken = _details_of(first, rows)
        columns = differences(rows), sizes[rows], number[taken], value.view(np.uint32)[taken]
        yield keys, pack_block(columns)


class CombatUnpacker:
    def __init__(self, schema: Schema) -> None:
        self._wanted = wanted_combat([])

    def want(self, selections: Sequence[Selection]) -> None:
        self._wanted = wanted_combat(selections)

    def unpack(
        self, blocks: Blocks, sections: list[stored.Section], per_step: Column, names: Sequence[str]
    ) -> Columns:
        return {"combat": _unpack(blocks, sections, per_step, self._wanted, len(names))}


def _unpack(
    blocks: Blocks,
    sections: list[stored.Section],
    per_step: Column,
    wanted: NDArray[np.bool_],
    name_count: int,
) -> Combat:
    chosen = [blocks.read(each) for each in choose(sections, wanted)] if wanted.any() else []
    if not chosen:
        return NO_COMBAT
    if sum(sum(block.counts[1:3]) for block in chosen) > MAX_LOG_ROWS:
        raise too_many_rows()
    ends = np.cumsum(per_step)
    found = [_read_section(blocks, block, int(ends[-1])) for block in chosen]
    rows, sizes, number, value = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(rows, kind="stable")
    rows = rows[order]
    if (rows[1:] == rows[:-1]).any():
        raise DamageError("two combat entries have one place")
    first, taken = _details_of(_firsts(sizes), order)
    number, value = number[taken], value[taken]
    if not (is_known := _IS_KNOWN[number]).all():  # a later writer may know more fields
        first, number, value = _firsts(is_known)[first], number[is_known], value[is_known]
    details = Details(first.astype(np.int32), number.astype(np.uint8), value.astype(np.int32))
    return build_combat(np.searchsorted(ends, rows, "right").astype(np.int32), details, name_count)


def _read_section(blocks: Blocks, block: stored.Block, entries: int) -> CombatColumns:
    row, sizes, number, value = blocks.columns(block, len(CombatColumns._fields))
    is_sound = (
        len(row) == len(sizes)
        and is_within(row, entries)
        and (not len(row) or row.sum() < entries)
        and is_within(sizes, len(number) + 1)
        and sizes.sum() == len(number) == len(value)
        and is_within(number, _NUMBERS)
        and is_within(value, 1 << 32)
    )
    if not is_sound:
        raise DamageError("a section of combat entries is malformed")
    return CombatColumns(np.cumsum(row), sizes, number, value)
