"""The column types of a table that grows, and how each keeps a value in one 64-bit cell."""

import enum
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.game_time import whole_second
from gem_stream.jit import kernel
from gem_stream.tables.column import (
    DTYPES,
    Column,
    check_column,
    make_column,
    object_array,
    plain_value,
)
from gem_stream.tables.names import Names

if TYPE_CHECKING:
    from gem_stream.events.match import Match

Cells = NDArray[np.int64]

NULL = -(1 << 63)  # in a cell of any type. As a float it is -0.0, which is kept as 0.0
_TOO_LARGE = 1 << 63
_MOST_EXACT = 1 << 53  # above it, a float no longer holds every whole number
OF_THE_SLOT: Any = object()  # as a hero or a side: take it from the match's players


class GameTime:
    """A column type that shows seconds from the horn, to the millisecond.

    It takes an event, the game or anything else with a `raw_s`, or raw seconds. Do not give it a
    `time_s`. The column is null until the horn has sounded, and then right for earlier rows too.
    """


class Second:
    """A column type: the whole second from the horn that a `gs.Sampler`'s reading stands for.

    It takes `due.second`, and `due.add` fills it in.
    """


class ExactSecond:
    """A column type like `Second` that keeps fractions, for `gs.Sample`."""


class Slot:
    """A column type that shows a player's slot. It takes the player, the slot, or None or -1.

    A column called `slot` brings the columns `hero` and `side`. One called `killer_slot` fills
    `killer_hero` and `killer_side`, if the table has them. A player gives them as they are at that
    moment, and a number as they are when the table is read.
    """


class RowNumber:
    """A column type that counts the rows from 1. It takes nothing, and `rows.add` returns it.

    It is the key, for `rows.update` and `rows[number]`, unless the table has another.
    """


class Codec:
    """Checks one column's values, turns them into cells, and reads cells back. This one: ints."""

    shown: Any = int  # the column's type in a finished table
    exact: type | None = None  # a value of this type needs no check

    def __init__(self, name: str) -> None:
        self.name = name

    def plain(self, value: Any) -> Any:
        """One checked value, as Python's own."""
        if type(value) is not int and value is not None:
            value = int(value) if _is_whole(value) else plain_value(self.name, int, value)
        if value is not None and not NULL < value < _TOO_LARGE:
            raise ValueError(f"column {self.name!r} holds signed 64-bit numbers, and not {value}")
        return value

    def encode(self, values: Sequence[Any]) -> Cells:
        """The cells of values that `plain` gave."""
        return np.array([NULL if value is None else value for value in values], np.int64)

    def encode_array(self, array: Any) -> Cells:
        if type(array) is np.ndarray and array.ndim == 1 and array.dtype.kind in "bi":
            return array
        if _is_reals(array):  # the game view gives every number as a float, and NaN for a null
            cells = np.empty(len(array), np.int64)
            if _whole_cells(np.ascontiguousarray(array, np.float64), cells):
                return cells
        if isinstance(array, Names) or array.ndim != 1 or array.dtype.kind not in "biu":
            return self.encode([*map(self.plain, array.tolist())])
        values, null = make_column(self.name, int, array)
        if values.dtype.kind not in "bi":
            raise ValueError(f"column {self.name!r} holds signed 64-bit numbers, and no larger")
        return np.where(null, NULL, values.astype(np.int64))

    def decode(self, cells: Cells) -> Column:
        """The values as they were given: raw seconds for a time, and numbers for an enum."""
        return Column(cells.astype(DTYPES[self.shown]), cells == NULL)

    def value_of(self, cell: int) -> Any:
        """The value that was given, of one cell that is not null."""
        return self.shown(cell)

    def show(self, cells: Cells, match: "Match") -> Column:
        return self.decode(cells)


def _is_whole(value: Any) -> bool:
    """Whether it is a whole number of a type that Python does not count as an integer."""
    if isinstance(value, float | np.floating):
        return float(value).is_integer() and abs(float(value)) <= _MOST_EXACT
    return isinstance(value, np.bool_)


def _is_reals(array: Any) -> bool:
    return type(array) is np.ndarray and array.ndim == 1 and array.dtype.kind == "f"


@kernel
def _whole_cells(reals: NDArray[np.float64], cells: Cells) -> bool:
    """Fills the cells. Returns False if a number has a fraction, or is too large to be exact."""
    for row in range(len(reals)):
        if math.isnan(reals[row]):
            cells[row] = NULL
        elif abs(reals[row]) <= _MOST_EXACT and reals[row] == int(reals[row]):
            cells[row] = int(reals[row])
        else:
            return False
    return True


class _Bools(Codec):
    shown = exact = bool

    def plain(self, value: Any) -> Any:
        is_flag = isinstance(value, int | float | np.number) and value in (0, 1)
        return bool(value) if is_flag else plain_value(self.name, bool, value)

    def encode_array(self, array: Any) -> Cells:
        cells = super().encode_array(array)  # a batch's flags are numbers
        if cells.dtype != bool and not ((cells == 0) | (cells == 1) | (cells == NULL)).all():
            raise TypeError(f"column {self.name!r} is bool, but holds numbers other than 0 and 1")
        return cells


class _Floats(Codec):
    shown = float
    exact: type | None = float

    def plain(self, value: Any) -> Any:
        return plain_value(self.name, float, value)

    def encode(self, values: Any) -> Cells:
        reals = np.array(values, np.float64) + 0.0  # the sum ends any -0.0
        return np.where(np.isfinite(reals), reals.view(np.int64), NULL)

    def encode_array(self, array: Any) -> Cells:
        if _is_reals(array):
            return self.encode(array)
        values, null = make_column(self.name, float, array)
        return self.encode(np.where(null, np.nan, values))

    def decode(self, cells: Cells) -> Column:
        reals = cells.view(np.float64).copy()
        return Column(reals, (cells == NULL) | ~np.isfinite(reals))

    def value_of(self, cell: int) -> Any:
        return float(np.int64(cell).view(np.float64))


class _Times(_Floats):
    def plain(self, value: Any) -> Any:
        raw_s = getattr(value, "raw_s", value)
        return raw_s if type(raw_s) is float and math.isfinite(raw_s) else super().plain(raw_s)

    def show(self, cells: Cells, match: "Match") -> Column:
        raw_s, null = self.decode(cells)
        if match.zero_s is None:
            return Column(raw_s, np.ones_like(null))
        return Column(np.round(raw_s - match.zero_s, 3) + 0.0, null)


class _ExactSeconds(_Floats):
    def show(self, cells: Cells, match: "Match") -> Column:
        seconds, null = self.decode(cells)
        if match.zero_s is None:
            return Column(seconds, np.ones_like(null))
        return Column(np.round(seconds - whole_second(match.zero_s), 6) + 0.0, null)


class _Seconds(_ExactSeconds):
    def show(self, cells: Cells, match: "Match") -> Column:
        seconds, null = super().show(cells, match)
        return Column(np.where(null, 0, seconds).astype(np.int64), null)


class _Slots(Codec):
    def plain(self, value: Any) -> Any:
        slot = super().plain(getattr(value, "slot", value))
        return None if slot is None or slot < 0 else slot

    def encode_array(self, array: Any) -> Cells:
        slots = super().encode_array(array).astype(np.int64)
        slots[slots < 0] = NULL
        return slots


class Enums(Codec):
    """Shows a member's name in lower case, and a number that has no member as its digits.

    An enum may word such a number itself, as with `unnamed = enum.nonmember("reason_{}")`.
    """

    def __init__(self, name: str, kind: type[enum.IntEnum]) -> None:
        self.name, self._kind = name, kind

    def plain(self, value: Any) -> Any:
        if not isinstance(value, str):
            return super().plain(value)
        for name, member in self._kind.__members__.items():
            if name.lower() == value.lower():
                return member.value
        raise ValueError(f"column {self.name!r} is {self._kind.__name__}, which has no {value!r}")

    def show(self, cells: Cells, match: "Match") -> Column:
        numbers, places = np.unique(cells, return_inverse=True)
        return Column(object_array([*map(self._name, numbers.tolist())])[places], cells == NULL)

    def _name(self, number: int) -> str:
        try:
            return self._kind(number).name.lower()
        except ValueError:
            return str(getattr(self._kind, "unnamed", "{}")).format(number)


class Texts(Codec):
    """Text or lists. Each distinct value is kept once, and a cell holds its place."""

    def __init__(self, name: str, kind: Any) -> None:
        self.name, self.shown, self.exact = name, kind, str if kind is str else None
        self.distinct: list[Any] = []
        self._places: dict[Any, int] = {None: NULL, OF_THE_SLOT: -1}

    def __reduce__(self) -> tuple[Any, ...]:
        return Texts, (self.name, self.shown), self.distinct

    def __setstate__(self, distinct: Iterable[Any]) -> None:
        self.encode([self.plain(value) for value in distinct])

    def plain(self, value: Any) -> Any:
        return value if value is OF_THE_SLOT else plain_value(self.name, self.shown, value)

    def encode(self, values: Sequence[Any]) -> Cells:
        places = self._places
        for value in dict.fromkeys(values):
            if value not in places:
                places[value] = len(self.distinct)
                self.distinct.append(value)
        return np.fromiter(map(places.__getitem__, values), np.int64, len(values))

    def encode_array(self, array: Any) -> Cells:
        if not isinstance(array, Names):
            return self.encode(make_column(self.name, self.shown, array).cells())
        used, places = array.used(), np.full(len(array.names) + 1, NULL)
        names = [array.names[code] for code in used]
        places[used] = self.encode([n if type(n) is self.exact else self.plain(n) for n in names])
        return places.take(array.codes)

    def decode(self, cells: Cells) -> Column:
        return Column(object_array([*self.distinct, None])[np.maximum(cells, -1)], cells < 0)

    def value_of(self, cell: int) -> Any:
        return OF_THE_SLOT if cell < 0 else self.distinct[cell]


_SPECIAL = {GameTime: _Times, Slot: _Slots, RowNumber: Codec, int: Codec, bool: _Bools}
_SPECIAL |= {Second: _Seconds, ExactSecond: _ExactSeconds}


def codec_of(name: str, kind: Any) -> Codec:
    if is_enum(kind):
        return Enums(name, kind)
    check_column(name, shown_type(kind))
    return _SPECIAL.get(kind, _Floats)(name) if kind in (*_SPECIAL, float) else Texts(name, kind)


def shown_type(kind: Any) -> Any:
    """The type that a column has in a finished table."""
    if is_enum(kind) or kind is Second:
        return int if kind is Second else str
    return _SPECIAL[kind].shown if kind in tuple(_SPECIAL) else kind


def is_enum(kind: Any) -> bool:
    return isinstance(kind, enum.EnumType) and issubclass(kind, enum.IntEnum)
