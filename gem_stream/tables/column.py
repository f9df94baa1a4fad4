"""One column of a table: the types that it may have, and its values as arrays."""

import math
import numbers
from collections.abc import Iterable, Sequence
from types import GenericAlias
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

ColumnType = type[Any]  # one of PLAIN_TYPES

ACCEPTED: dict[Any, Any] = {  # the values that each type takes, narrowest first
    bool: bool | np.bool_,
    int: numbers.Integral,
    float: numbers.Real,
    str: str,
}
_ACCEPTED_DTYPES: dict[Any, str] = {bool: "b", int: "biu", float: "biuf", str: "U"}
LISTS = (list, tuple, np.ndarray)
_NULL = type(None)
CHOICES = "int, float, bool, str or a list of one of those"

ITEM_TYPES: dict[Any, Any] = {GenericAlias(list, kind): kind for kind in ACCEPTED}
DTYPES: dict[Any, Any] = {bool: np.bool_, int: np.int64, float: np.float64}
PLAIN_TYPES = (*ACCEPTED, *ITEM_TYPES)


class Column(NamedTuple):
    """A column's values and nulls. Nothing changes them, so tables share them. Lists are tuples."""

    values: NDArray[Any]  # what lies under a null has no meaning
    null: NDArray[np.bool_]

    def take(self, rows: Any) -> "Column":
        return Column(self.values[rows], self.null[rows])

    def cells(self) -> list[Any]:
        """The values as Python's own, all of them hashable."""
        values = (
            np.where(self.null, np.array(None), self.values) if self.null.any() else self.values
        )
        return cast("list[Any]", values.tolist())

    def equals(self, other: "Column") -> NDArray[np.bool_]:
        """A mask of the rows in which two columns are equal. A null equals a null."""
        same = (self.null == other.null) & (self.null | (self.values == other.values))
        return cast("NDArray[np.bool_]", same)


def type_name(kind: Any) -> str:
    return kind.__name__ if isinstance(kind, type) else str(kind)


def check_column(name: Any, kind: Any) -> None:
    if not isinstance(name, str) or kind not in PLAIN_TYPES:
        raise TypeError(f"a column has a name and is {CHOICES}, not {name!r}: {type_name(kind)}")


def make_column(name: str, kind: Any, given: Any) -> Column:
    """A checked copy of an array, a masked array or a sequence."""
    if isinstance(given, np.ndarray):
        if given.ndim == 1 and given.dtype.kind in _ACCEPTED_DTYPES.get(kind, ""):
            return _from_array(kind, given)
        given = given.tolist()
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"column {name!r} needs a value for each row, not {given!r:.40}")
    values = given if isinstance(given, list | tuple) else list(given)
    found = set(map(type, values))
    if not found <= {kind, _NULL}:
        values, found = [plain_value(name, kind, value) for value in values], {_NULL}
    array = object_array(values)
    null = np.equal(array, np.array(None)) if _NULL in found else np.zeros(len(array), bool)
    if kind in DTYPES:
        array[null] = 0
        array = _whole_numbers(array) if kind is int else array.astype(kind)
    return Column(array, null | ~np.isfinite(array) if kind is float else null)


def null_column(kind: Any, count: int) -> Column:
    """A column of nulls, which takes no memory however long it is."""
    value = np.zeros((), DTYPES[kind]) if kind in DTYPES else np.array(None)
    return Column(np.broadcast_to(value, count), np.broadcast_to(True, count))


def joined_column(kind: Any, parts: Sequence[Column]) -> Column:
    """One or more columns, one after the other."""
    if all(part.null.all() for part in parts):
        return null_column(kind, sum(len(part.null) for part in parts))
    values, null = zip(*parts, strict=True)
    return parts[0] if len(parts) == 1 else Column(np.concatenate(values), np.concatenate(null))


def _from_array(kind: Any, given: NDArray[Any]) -> Column:
    values, null = np.asarray(given), np.zeros(len(given), bool)
    if type(given) is not np.ndarray:  # numpy.ma is slow to import, so plain arrays do without it
        null |= np.ma.getmaskarray(given)
    is_wide = kind is int and values.dtype.kind == "u" and (values[~null] >= 1 << 63).any()
    values = values.astype(np.uint64 if is_wide else DTYPES.get(kind, values.dtype))
    return Column(values, null | ~np.isfinite(values) if kind is float else null)


def _whole_numbers(values: NDArray[Any]) -> NDArray[Any]:
    """An array of int64, or else of uint64 as a few fields need, or else of Python's own ints."""
    try:
        return values.astype(np.int64)
    except OverflowError:
        return values.astype(np.uint64) if values.min() >= 0 and values.max() < 1 << 64 else values


def plain_value(name: str, kind: Any, value: Any) -> Any:
    """One cell as Python's own value, with a tuple for a list and None for NaN."""
    if type(value) is kind:
        return None if kind is float and not math.isfinite(value) else value
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return None
    if kind in ITEM_TYPES and isinstance(value, LISTS):
        try:
            return tuple(plain_value(name, ITEM_TYPES[kind], item) for item in value)
        except TypeError:
            raise TypeError(f"column {name!r} is {kind}, but holds {value!r:.40}") from None
    if not isinstance(value, ACCEPTED.get(kind, ())):
        raise TypeError(f"column {name!r} is {type_name(kind)}, but holds {type(value).__name__}")
    # An enum's own str() is its name.
    return str.__str__(value) if kind is str else plain_value(name, kind, kind(value))


def object_array(values: Sequence[Any]) -> NDArray[Any]:
    """An array of objects that has one dimension, even if the values are lists."""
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
    """A column of text or tuples, in which None is a null."""
    array = object_array(list(values))
    return Column(array, np.equal(array, np.array(None)))


def scattered(column: Column, rows: NDArray[Any], count: int) -> Column:
    """A column of `count` rows that has these values in those rows, and is null in the others."""
    dtype = column.values.dtype
    values = np.empty(count, dtype) if dtype.hasobject else np.zeros(count, dtype)
    null = np.ones(count, bool)
    values[rows], null[rows] = column
    return Column(values, null)
