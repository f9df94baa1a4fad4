"""The finished tables of rows that grow. Each costs only the rows that the one before it lacks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.tables.column import Column
from gem_stream.tables.table import Key, Table


class Growing:
    """Its tables are the first rows of shared arrays, in which nothing shown is written again."""

    def __init__(self, columns: Mapping[str, Any], data: Sequence[Column], key: Key) -> None:
        self._room = list(data)
        self.table = Table.sharing(columns, data, key)
        self.table.lineage = object()

    def replace_from(self, start: int, data: Sequence[Column]) -> None:
        """Makes `table` one with the same rows before `start`, and then these."""
        last, stop = self.table, start + len(data[0].null)
        is_longer = start == len(last)
        if not is_longer or stop > len(self._room[0].null):
            size = stop + stop // 2
            self._room = [Column(*(_moved(a[:start], size) for a in each)) for each in self._room]
        for room, new in zip(self._room, data, strict=True):
            room.values[start:stop], room.null[start:stop] = new
        self.table = Table.sharing(
            last.columns, [c.take(slice(stop)) for c in self._room], last.key
        )
        self.table.lineage = last.lineage if is_longer else object()


def _moved(array: NDArray[Any], size: int) -> NDArray[Any]:
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger
