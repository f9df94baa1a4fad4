"""One column of a table: the types that it may have, and its values as arrays."""

import math
import numbers
import typing
from collections.abc import Iterable, Sequence
from types import GenericAlias, UnionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.tabular import Column as Column
from gem_stream.events.tabular import object_array as object_array

ColumnType = type[Any]  # one of COLUMN_TYPES

_ACCEPTED: dict[Any, Any] = {  # the values that each type takes, narrowest first
    bool: bool | np.bool_,
    int: numbers.Integral,
    float: numbers.Real,
    str: str,
}
_ACCEPTED_DTYPES: dict[Any, str] = {bool: "b", int: "biu", float: "biuf", str: "U"}
_LISTS = (list, tuple, np.ndarray)
_NULL = type(None)
_CHOICES = "int, float, bool, str or a list of one of those"

ITEM_TYPES: dict[Any, Any] = {GenericAlias(list, kind): kind for kind in _ACCEPTED}
DTYPES: dict[Any, Any] = {bool: np.bool_, int: np.int64, float: np.float64}
COLUMN_TYPES = (*_ACCEPTED, *ITEM_TYPES)


def type_name(kind: Any) -> str:
    return kind.__name__ if isinstance(kind, type) else str(kind)


def check_column(name: Any, kind: Any) -> None:
    if not isinstance(name, str) or kind not in COLUMN_TYPES:
        raise TypeError(f"a column has a name and is {_CHOICES}, not {name!r}: {type_name(kind)}")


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
    """It takes no memory, however long it is."""
    value = np.zeros((), DTYPES[kind]) if kind in DTYPES else np.array(None)
    return Column(np.broadcast_to(value, count), np.broadcast_to(True, count))


def joined_column(kind: Any, parts: Sequence[Column]) -> Column:
    """One after the other. There is at least one."""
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
    """The game has a few unsigned 64-bit fields. Any wider numbers stay Python's own."""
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
    if kind in ITEM_TYPES and isinstance(value, _LISTS):
        try:
            return tuple(plain_value(name, ITEM_TYPES[kind], item) for item in value)
        except TypeError:
            raise TypeError(f"column {name!r} is {kind}, but holds {value!r:.40}") from None
    if not isinstance(value, _ACCEPTED.get(kind, ())):
        raise TypeError(f"column {name!r} is {type_name(kind)}, but holds {type(value).__name__}")
    # An enum's own str() is its name.
    return str.__str__(value) if kind is str else plain_value(name, kind, kind(value))


def guessed_type(name: str, values: Sequence[Any]) -> ColumnType:
    """The narrowest type that holds all these values. With none to go by, text."""
    present = [value for value in values if value is not None]
    if present and all(isinstance(value, _LISTS) for value in present):
        return _list_of(_narrowest(name, (type(i) for items in present for i in items)))
    return _narrowest(name, map(type, present))


def annotated_type(name: str, hint: Any) -> ColumnType:
    """`tuple[int, ...]` and `Sequence[int]` count as `list[int]`."""
    options = [option for option in _options(hint) if option is not _NULL]
    if options and all(typing.get_origin(each) in (list, tuple, Sequence) for each in options):
        items = (item for each in options for item in typing.get_args(each) if item is not ...)
        return _list_of(_narrowest(name, (k for item in items for k in _options(item))))
    return _narrowest(name, options)


def _list_of(kind: ColumnType) -> ColumnType:
    return typing.cast(ColumnType, GenericAlias(list, kind))


def _narrowest(name: str, kinds: Iterable[Any]) -> ColumnType:
    kinds = set(kinds) - {_NULL}
    for candidate, family in _ACCEPTED.items():
        if kinds and all(isinstance(kind, type) and issubclass(kind, family) for kind in kinds):
            return typing.cast(ColumnType, candidate)
    if kinds:
        names = " and ".join(sorted(map(type_name, kinds)))
        raise TypeError(f"column {name!r} holds {names}; a column is {_CHOICES}")
    return str


def _options(hint: Any) -> list[Any]:
    """The types that an annotation allows."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return list(map(type, arguments))
    if origin in (typing.Union, UnionType):
        return [option for each in arguments for option in _options(each)]
    return [hint]
