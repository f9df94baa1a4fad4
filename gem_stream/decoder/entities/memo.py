"""Remembers where the paths of an update lead, as nearly every update repeats an earlier one's.

Nothing tells where a list's paths end without reading them. So a list is looked for by its class,
its size and its first bits, and is found if it starts with all the paths of a remembered one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.entities.layout import Layout
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, read_bits
from gem_stream.wire.record_arrays import ArrayRow, RecordArray

NOT_FOUND = 0  # as a list's place
_SIZE_BITS = 14  # a list of more bits than these can count is not remembered
_SLOT_BITS = 16
_LAST_SLOT = (1 << _SLOT_BITS) - 1
_MOST_LISTS, _MOST_PROBES, _MOST_NUMBERS = 3 << 14, 8, 40
_WORD_BITS, _WORDS = 56, 3  # of a list's paths
_SIZE_GROUPS = 1 << 9
_SPREAD = 0x2545F491  # any odd number with mixed bits
_CACHE_LINE_BYTES = 64

# Finding a list is mostly waiting for memory, so all of a short one lies in one cache line.
# It has `count` numbers, each a field id and an element, of which `rows` are wanted.
FIELD, ELEMENT = range(2)
_LIST = np.dtype(
    (np.record, [("key", "i4"), ("path_bits", "u2"), ("count", "u1"), ("rows", "u1"),
                 ("paths", "i8", _WORDS), ("numbers", "u2", (_MOST_NUMBERS, 2))])
)  # fmt: skip


class Memo(NamedTuple):
    lists: RecordArray  # from place 1 on
    used: NDArray[np.int64]  # one number: the last place
    places: NDArray[np.uint16]  # a hash table
    # By class and size: how far the shortest paths so far fall short of a word. Bits from there
    # on may be values, which differ each time, so the hash leaves them out.
    unhashed_bits: NDArray[np.uint8]


def new_memo(class_count: int) -> Memo:
    size = _MOST_LISTS * _LIST.itemsize
    room = np.empty(size + _CACHE_LINE_BYTES, np.uint8)
    lists = room[-room.ctypes.data % _CACHE_LINE_BYTES :][:size].view(_LIST)
    lists["count"][NOT_FOUND] = 0
    places = np.zeros(_LAST_SLOT + 1, np.uint16)
    return Memo(
        lists, np.zeros(1, np.int64), places, np.zeros((class_count, _SIZE_GROUPS), np.uint8)
    )


@kernel
def forget_all(memo: Memo) -> None:
    memo.used[0] = 0
    for slot in range(len(memo.places)):
        memo.places[slot] = NOT_FOUND


@kernel
def first_slot(memo: Memo, data: Bytes, at: int, class_id: int, size: int) -> int:
    hashed_bits = _WORD_BITS - memo.unhashed_bits[class_id, size & _SIZE_GROUPS - 1]
    start, _ = read_bits(data, at, hashed_bits)
    mixed = (start ^ start >> 28) + (class_id << 20) + size * 40503 & 0xFFFF_FFFF
    return mixed * _SPREAD >> 32 - _SLOT_BITS & _LAST_SLOT


@kernel
def _path_word(data: Bytes, at: int, path_bits: int, word: int) -> int:
    before = word * _WORD_BITS
    return read_bits(data, at + before, max(min(path_bits - before, _WORD_BITS), 0))[0]


@kernel
def _has_paths(known: ArrayRow, data: Bytes, at: int) -> bool:
    """Two words are always compared, which is quicker than asking whether one would do."""
    differs, bits = 0, np.int64(known.path_bits)
    for word in range(2):
        differs |= _path_word(data, at, bits, word) ^ known.paths[word]  # type: ignore[arg-type]
    if bits > 2 * _WORD_BITS:
        differs |= _path_word(data, at, bits, 2) ^ known.paths[2]  # type: ignore[arg-type]
    return not differs


@kernel
def fetch(memo: Memo, slot: int) -> int:
    """Brings what `find` will read into the processor's cache, if the caller keeps the result."""
    known = memo.lists[memo.places[slot]]
    return known.numbers[max(known.count, 1) - 1, FIELD]  # type: ignore[no-any-return]


@kernel
def find(memo: Memo, slot: int, data: Bytes, at: int, class_id: int, size: int) -> int:
    """The place of the list of `size` bits that starts at `at`, from its `first_slot` on."""
    for _ in range(_MOST_PROBES):
        place = np.int64(memo.places[slot])
        if place == NOT_FOUND:
            break
        known = memo.lists[place]
        if known.key == class_id << _SIZE_BITS | size and _has_paths(known, data, at):
            return place  # type: ignore[return-value]
        slot = slot + 1 & _LAST_SLOT
    return NOT_FOUND


@kernel
def _put_numbers(
    known: ArrayRow, listed: RecordArray, layout: Layout, wanted: NDArray[np.bool_]
) -> bool:
    """Stores the list's fields. Returns whether all fit as numbers, or else none is wanted."""
    count, rows, fits = 0, 0, True
    for path in listed:
        node = layout.nodes[path.field]
        if node.depends_on_entity:
            return False
        fits &= node.is_numbers and path.element < 1 << 16
        fits &= count + node.components <= _MOST_NUMBERS
        for field in range(path.field, path.field + node.components):
            if fits:
                known.numbers[count, FIELD], known.numbers[count, ELEMENT] = field, path.element
            count, rows = count + 1, rows + wanted[field]
    known.count, known.rows = (count, rows) if fits else (0, 0)
    return fits or not rows


@kernel
def remember(
    memo: Memo,
    data: Bytes,
    bounds: tuple[int, int, int],
    class_id: int,
    listed: RecordArray,
    layout: Layout,
    wanted: NDArray[np.bool_],
) -> None:
    """Remembers a sound list. `bounds` are the bits of its start, its values and its end."""
    at, path_bits, size = bounds[0], bounds[1] - bounds[0], bounds[2] - bounds[0]
    if not len(listed) or size >> _SIZE_BITS or path_bits > _WORDS * _WORD_BITS:
        return
    if memo.used[0] + 1 == len(memo.lists):
        forget_all(memo)
    known = memo.lists[memo.used[0] + 1]
    if not _put_numbers(known, listed, layout, wanted):
        return
    known.key, known.path_bits = class_id << _SIZE_BITS | size, path_bits
    for word in range(_WORDS):
        known.paths[word] = _path_word(data, at, path_bits, word)
    group = class_id, size & _SIZE_GROUPS - 1
    memo.unhashed_bits[group] = max(memo.unhashed_bits[group], _WORD_BITS - path_bits)
    slot = first_slot(memo, data, at, class_id, size)
    for _ in range(_MOST_PROBES - 1):  # if none is free, the last gives way
        if memo.places[slot] != NOT_FOUND:
            slot = slot + 1 & _LAST_SLOT
    memo.used[0] += 1
    memo.places[slot] = memo.used[0]
