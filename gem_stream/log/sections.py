"""A record's events lie in sections, in the order of their keys, for a reader to choose from.

A key is a field, a combat type or a message's id. A large field has a section for each class.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.jit import kernel
from gem_stream.log import stored
from gem_stream.log.blocks import Column, bounds_of, differences, is_within, summed_within
from gem_stream.log.framing import FileSpan
from gem_stream.log.parts import PartPacker, check_size, load_parts
from gem_stream.log.stored import DIRECTORY_COLUMNS

# A section costs a reader about as much as this many cells do, so small keys share one.
_SECTION_CELLS = 2048


class Section(NamedTuple):
    """The bounds of keys and classes are inclusive."""

    block: stored.Block
    first_key: int = 0
    last_key: int = 0
    first_class: int = 0
    last_class: int = 0


# A directory has a row of uint32 for each section: where it lies, its size once decompressed, and
# then the bounds in `Section`.
_START, _STOP, _SIZE, _FIRST_KEY, _LAST_KEY, _FIRST_CLASS, _LAST_CLASS = range(DIRECTORY_COLUMNS)


class Wanted(NamedTuple):
    """A key is wanted of a class if their bits overlap. Only entities have more than one class."""

    key_bits: Column
    class_bits: Column


def wanted_keys(mask: NDArray[np.bool_]) -> Wanted | None:
    return Wanted(mask.astype(np.int64), np.ones(1, np.int64)) if mask.any() else None


def section_starts(weights: NDArray[Any]) -> NDArray[np.bool_]:
    """By key, in order: whether a section starts there. A key's weight is its count of cells."""
    filled = bounds_of(weights)[:-1] // _SECTION_CELLS
    starts: NDArray[np.bool_] = (weights >= _SECTION_CELLS) | (np.diff(filled, prepend=-1) > 0)
    return starts


class Grouping:
    """Sorts a record's combat entries or its messages into sections."""

    def __init__(self, keys: NDArray[np.uint16], sizes: NDArray[np.integer]) -> None:
        """Both are by event: its key, and how many values it has."""
        weights = np.bincount(keys, sizes + 1).astype(np.int64)
        self._keys = np.flatnonzero(weights)
        starts = section_starts(weights[self._keys])
        self._key_bounds = [*np.flatnonzero(starts), len(starts)]
        section_of_key = np.zeros(len(weights), np.uint16)
        section_of_key[self._keys] = starts.cumsum() - 1
        sections = section_of_key.take(keys)
        self.rows = np.argsort(sections, kind="stable")  # the events, section after section
        self.bounds = bounds_of(np.bincount(sections))

    def row_column(self) -> Column:
        """Each row less the one before it in its section."""
        column, firsts = differences(self.rows), self.bounds[:-1]
        column[firsts] = self.rows[firsts]
        return column

    def sections(self, blocks: Iterable[stored.Block]) -> Iterator[Section]:
        for block, (start, stop) in zip(blocks, pairwise(self._key_bounds), strict=True):
            yield Section(block, self._keys[start], self._keys[stop - 1])


def in_order(
    row_column: Column, blocks: list[stored.Block], per_step: Column, what: str
) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """Undoes a `Grouping`. Returns the order in which the events happened, and then their steps."""
    ends = per_step.cumsum()
    rows = summed_within(row_column, np.array([block.counts[0] for block in blocks]))
    order = rows.argsort(kind="stable")
    rows = rows[order]
    if not is_within(rows, ends[-1]) or (rows[1:] == rows[:-1]).any():
        raise DamageError(f"its {what} are out of place")
    return order, ends.searchsorted(rows, "right").astype(np.int32)


class SectionWriter:
    """Gathers the sections of one record."""

    def __init__(self) -> None:
        self._packer, self.data = PartPacker(), bytearray()

    def add(self, sections: Iterable[Section]) -> bytes:
        """Returns their directory."""
        rows = []
        for block, *bounds in sections:
            part, size = self._packer.pack(block)
            rows.append((len(self.data), len(self.data) + len(part), size, *bounds))
            self.data += part
        return directory_of(rows)


def directory_of(rows: list[Any]) -> bytes:
    return np.array(rows, "<u4").tobytes()


@kernel
def _bits_between(bits: Column, first: int, last: int) -> int:
    found, some = 0, bits[first : last + 1]
    for place in range(len(some)):
        found |= some[place]
    return found


@kernel
def _choose(directory: NDArray[np.uint32], wanted: Wanted, is_chosen: NDArray[np.bool_]) -> None:
    for section in range(len(directory)):
        row = directory[section]
        bits = _bits_between(wanted.key_bits, row[_FIRST_KEY], row[_LAST_KEY])
        if bits:
            bits &= _bits_between(wanted.class_bits, row[_FIRST_CLASS], row[_LAST_CLASS])
        is_chosen[section] = bits != 0


def read_sections(
    data: memoryview | FileSpan, directory: bytes, wanted: Wanted | None
) -> list[stored.Block]:
    """The blocks that may hold something that is wanted."""
    if wanted is None or not directory:
        return []
    if len(directory) % (4 * DIRECTORY_COLUMNS):
        raise DamageError("a directory of sections is malformed")
    rows = np.frombuffer(directory, "<u4").reshape(-1, DIRECTORY_COLUMNS)
    is_chosen = np.empty(len(rows), np.bool_)
    _choose(rows, wanted, is_chosen)
    chosen = rows[is_chosen, : _SIZE + 1].tolist()
    if not chosen:
        return []
    spans: list[list[int]] = []  # neighbours are read as one
    for start, stop, _ in chosen:
        if not start <= stop <= len(data):
            raise DamageError("a section lies outside its frame")
        if spans and spans[-1][_STOP] == start:
            spans[-1][_STOP] = stop
        else:
            spans.append([start, stop])
    check_size(sum(stop - start for start, stop in spans))
    pieces, size = (data[start:stop] for start, stop in spans), sum(row[_SIZE] for row in chosen)
    return load_parts(pieces, len(chosen), size, list[stored.Block])
