"""The form in which each kind of event hands its rows over to a table."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    """Nothing changes these arrays, so tables may share them. A list is held as a tuple."""

    values: NDArray[Any]  # what lies under a null has no meaning
    null: NDArray[np.bool_]

    def take(self, rows: Any) -> "Column":
        return Column(self.values[rows], self.null[rows])

    def cells(self) -> list[Any]:
        """As Python's own values, all of them hashable."""
        values = (
            np.where(self.null, np.array(None), self.values) if self.null.any() else self.values
        )
        return cast(list[Any], values.tolist())

    def equals(self, other: "Column") -> NDArray[np.bool_]:
        """Row by row. A null equals a null."""
        same = (self.null == other.null) & (self.null | (self.values == other.values))
        return cast(NDArray[np.bool_], same)


class EventRows(NamedTuple):
    """In the order of their steps. A column that is left out is null."""

    step: NDArray[np.int32]
    columns: dict[str, Column]


def object_array(values: Sequence[Any]) -> NDArray[Any]:
    """Of one dimension, even if the values are lists."""
    return np.fromiter(values, object, len(values))


def integers(values: NDArray[Any], absent: int | None = None) -> Column:
    null = np.zeros(len(values), bool) if absent is None else values == absent
    return Column(values.astype(np.int64), null)


def floats(values: NDArray[Any]) -> Column:
    with np.errstate(invalid="ignore"):  # the bits may be a signalling NaN's
        return Column(values.astype(np.float64), ~np.isfinite(values))


def flags(values: NDArray[Any]) -> Column:
    return Column(values != 0, np.zeros(len(values), bool))


def named(names: Sequence[str], places: NDArray[Any]) -> Column:
    """The name at each place, or null if there is none. Rows share the names' objects."""
    null = (places < 0) | (places >= len(names))
    return Column(object_array([*names, None])[np.where(null, -1, places)], null)


def repeated(name: str, count: int) -> Column:
    return Column(np.broadcast_to(np.array(name, object), count), np.zeros(count, bool))


def objects(values: Iterable[Any]) -> Column:
    """Text or tuples. None is a null."""
    array = object_array(list(values))
    return Column(array, np.equal(array, np.array(None)))


def scattered(column: Column, rows: NDArray[Any], count: int) -> Column:
    """A column of `count` rows that has these values in those rows, and is null in the others."""
    dtype = column.values.dtype
    values = np.empty(count, dtype) if dtype.hasobject else np.zeros(count, dtype)
    null = np.ones(count, bool)
    values[rows], null[rows] = column
    return Column(values, null)
