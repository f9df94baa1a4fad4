"""A table of grouped sums, which a kernel adds up."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.jit import kernel
from gem_stream.tables.cells import NULL, Cells, Slot, Texts
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Key, key_names

if TYPE_CHECKING:
    from gem_stream.events.selection import Selection

_EMPTY = -1
_LARGEST = -NULL - 1
_SPREAD = 0x2545F491  # any odd number with mixed bits


class Sums(Rows):
    """Rows that add up: those that differ only in the `int` columns `of` become one.

        gold = gs.Sums({"slot": gs.Slot, "reason": int, "amount": int}, of="amount")

    The other arguments, and `add` and `extend`, are those of `gs.Rows`. A null adds nothing, and a
    sum of nothing but nulls is null. A row whose `gs.Slot` column `slot` is nobody is left out. The
    table is sorted by its key, which is the columns that are not summed.
    """

    def __init__(
        self,
        columns: Mapping[str, Any],
        of: Key,
        *,
        needs: "Selection | Sequence[Selection] | None" = None,
        without: "Mapping[Selection, str] | None" = None,
        about: str = "",
    ) -> None:
        super().__init__(columns, needs=needs, without=without, about=about)
        self.of = key_names(of, self.columns)
        if wrong := [name for name in self.of if self.columns[name] is not int]:
            raise TypeError(f"column {wrong[0]!r} is summed, so it must be int")
        brought = {name for _, name, _ in self._brought}
        self.key = tuple(name for name in self.columns if name not in (*self.of, *brought))

    def __len__(self) -> int:
        self._flush()
        return self._count

    def add(self, /, **values: Any) -> int:
        """Add to the sums of one key. A sum has no row number, so it returns 0."""
        for slot, _, _ in self._brought:  # a sum is of no one moment, so its hero is the latest
            if slot in values:
                values[slot] = self._codecs[slot].plain(values[slot])
        self._check(values)
        self._hold(len(self._pending), values)
        return 0

    def update(self, number: int | None = None, /, **values: Any) -> None:
        """Raises TypeError, as sums can only be added to."""
        raise TypeError("sums can only be added to")

    def _key_tuple(self, key: Any) -> tuple[Any, ...]:
        raise TypeError("sums are read as a table, and not by their key")

    def _put(self, places: Any, cells: Cells) -> None:
        self._append(cells)

    def _append(self, cells: Cells) -> None:
        names = list(self.columns)
        if self.columns.get("slot") is Slot:
            cells = cells.compress(cells[names.index("slot")] != NULL, axis=1)
        cells = np.concatenate((self._cells, cells), axis=1)
        for _, name, _ in self._brought:  # one that is left out is the slot's
            cells[names.index(name)].clip(min=-1, out=cells[names.index(name)])
        is_summed = np.array([name in self.of for name in names])
        keys, sums = np.flatnonzero(~is_summed), np.flatnonzero(is_summed)
        buckets = np.full(2 << cells.shape[1].bit_length(), _EMPTY, np.int32)
        if (count := _group(cells, keys, sums, buckets)) < 0:
            raise ValueError(f"a sum of {' or '.join(self.of)} outgrows signed 64-bit numbers")
        self._count, self._cells, self._shown = count, cells[:, :count].copy(), None
        self._version = object()

    def _shown_cells(self) -> Cells:
        """The rows in the key's order: nulls first, text by the alphabet, enums by number."""
        cells = super()._shown_cells()
        ranks = []
        for column, codec in zip(cells, self._codecs.values(), strict=True):
            if codec.name in self.key and isinstance(codec, Texts):
                ranks.append(_ranks(codec.distinct)[column.clip(-1)])
            elif codec.name in self.key:
                ranks += column != NULL, codec.decode(column).values
        return cells[:, np.lexsort(ranks[::-1])] if ranks else cells


def _ranks(values: list[Any]) -> NDArray[np.intp]:
    """By place: each value's place in sorted order. The last is that of a null."""
    return np.append(np.argsort(sorted(range(len(values)), key=values.__getitem__)), -1)


@kernel
def _group(cells: Cells, keys: Cells, sums: Cells, buckets: NDArray[np.int32]) -> int:
    """Moves each key's first row to the front, and adds its later rows to it.

    Returns the count of keys, or -1 if a sum is too large.
    """
    count, mask = 0, len(buckets) - 1
    for row in range(cells.shape[1]):
        bucket = 0
        for column in keys:
            bucket = (
                (bucket ^ cells[column, row] ^ cells[column, row] >> 32) & 0x7FFFFFFF
            ) * _SPREAD
            bucket ^= bucket >> 29
        while buckets[bucket & mask] != _EMPTY and _differ(
            cells, keys, row, buckets[bucket & mask]
        ):
            bucket += 1
        if buckets[bucket & mask] == _EMPTY:
            buckets[bucket & mask] = count
            for column in range(len(cells)):
                cells[column, count] = cells[column, row]
            count += 1
        else:
            for column in sums:
                total, more = cells[column, buckets[bucket & mask]], cells[column, row]
                if total == NULL or more == NULL:
                    cells[column, buckets[bucket & mask]] = max(total, more)  # NULL is the least
                    continue
                if (total < 0) == (more < 0) and abs(total) > _LARGEST - abs(more):
                    return -1
                cells[column, buckets[bucket & mask]] = total + more
    return count


@kernel
def _differ(cells: Cells, keys: Cells, row: int, other: int) -> bool:
    for column in keys:  # noqa: SIM110 (a kernel has no generators)
        if cells[column, row] != cells[column, other]:
            return True
    return False
