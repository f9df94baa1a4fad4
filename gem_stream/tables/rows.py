"""A table that grows while a reducer folds."""

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gem_stream.tables.cells import (
    NULL,
    OF_THE_SLOT,
    Cells,
    Codec,
    RowNumber,
    Slot,
    Texts,
    codec_of,
    shown_type,
)
from gem_stream.tables.column import Column, objects
from gem_stream.tables.growing import Growing
from gem_stream.tables.names import Names
from gem_stream.tables.table import Key, Table, common_length, key_names

if TYPE_CHECKING:
    from gem_stream.events.match import Match
    from gem_stream.events.selection import Selection

_BROUGHT = "hero", "side"
_MOST_PENDING = 4096  # rows that wait as dicts, to be turned into cells together


class Rows:
    """A table that grows. In a reducer's `tables` it is the declaration of one.

    It can also be a part of a state that `start` makes. `len(rows)` counts its rows, `key in rows`
    tells whether a row has that key, and `rows[key]` is a copy of that row. A key of several
    columns is a tuple.

    columns: a type for each name, from those below.
    key: the column or columns that tell rows apart. A new row replaces the one with its key.
    needs: the selections that the table rests on. Where the source lacks one, the table is left out
        with a warning, as an empty one would look measured. By default, that is so if it has no
        rows and the source lacks any of the reducer's selection.
    without: a dict of the selections that the table can do without, each with words for what it
        then lacks. The table stands, with that warning.
    about: what `gem-stream tables` prints. Say what a row is. Then give a line `name: meaning` for
        each column, or `name, name: meaning` for several, and then any paragraphs of rules.

    Every type of column takes None or NaN as a null:

    - `int`, `float`, `bool`, `str`, or a list of one, such as `list[int]`. A whole float serves as
      an int, and 0 or 1 as a bool.
    - `gs.GameTime`, `gs.Second`, `gs.Slot` and `gs.RowNumber`, which have their own help.
    - An `enum.IntEnum`. It takes a member, its number or its name, and shows the name in lower
      case. A number with no member shows as its digits, or as the enum words it with `unnamed =
      enum.nonmember("reason_{}")`.
    """

    def __init__(
        self,
        columns: Mapping[str, Any],
        key: Key = (),
        *,
        needs: "Selection | Sequence[Selection] | None" = None,
        without: "Mapping[Selection, str] | None" = None,
        about: str = "",
    ) -> None:
        self.columns, self.about = _with_brought(columns), about
        self._number = next((n for n, kind in self.columns.items() if kind is RowNumber), None)
        self.key = key_names(key or self._number or (), self.columns)
        self.needs = needs if needs is None or isinstance(needs, Sequence) else (needs,)
        self.without = dict(without or {})
        self._brought = [  # each slot's column, a column that it fills, and the player's attribute
            (name, name.removesuffix("slot") + each, each)
            for name, kind in self.columns.items()
            for each in _BROUGHT * (kind is Slot and name.endswith("slot"))
            if self.columns.get(name.removesuffix("slot") + each) is str
        ]
        self.clear()

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: Any) -> bool:
        return self._key_tuple(key) in self._row_of_key

    def __getitem__(self, key: Any) -> dict[str, Any]:
        """A copy of the row that has this key. Its times are raw, and its enums are numbers."""
        return self._copy_of(self._row_of_key[self._key_tuple(key)])

    def as_dicts(self) -> list[dict[str, Any]]:
        """A copy of each row. Its times are raw, and its enums are numbers."""
        return [*map(self._copy_of, range(len(self)))]

    __iter__ = None  # else Python would count through `rows[0]` and on

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self)} rows of {', '.join(self.columns)})"

    def __getstate__(self) -> dict[str, Any]:
        self._flush()
        return vars(self) | {"_shown": None, "_basis": None, "_changed_from": None}

    @property
    def version(self) -> object:
        """A value that is another after each change, for a reducer's `result_basis`."""
        self._flush()
        return self._version

    def clear(self) -> None:
        """Drop all rows."""
        self._version = object()
        self._codecs = {name: codec_of(name, kind) for name, kind in self.columns.items()}
        self._cells: Cells = np.empty((len(self.columns), 0), np.int64)  # with room for more rows
        self._count = 0
        self._pending: dict[int, dict[str, Any]] = {}  # by place: rows that are new or changed
        self._row_of_key: dict[tuple[Any, ...], int] = {}
        self._shown: Growing | None = None  # the last table that was asked for
        self._basis: object = None  # what that table took from the match
        self._changed_from: int | None = None  # the first row that has changed since

    def empty(self) -> Self:
        """A new table like this one, with no rows."""
        rows = copy.copy(self)
        rows.clear()
        return rows

    def add(self, /, **values: Any) -> int:
        """Add a row, in which a column that is left out is null. Returns its number, from 1.

        If a row has the same key, this one takes its place.
        """
        at = self._count
        if self._number in self.key:
            values.setdefault(self._number, at + 1)
        self._check(values)
        if self.key:
            at = self._row_of_key.setdefault(self._key_of(values), at)
        if self._number:
            values.setdefault(self._number, at + 1)
        self._count += at == self._count
        self._hold(at, values)
        return at + 1

    def update(self, number: int | None = None, /, **values: Any) -> None:
        """Change these columns of one row, if it is there.

        The values hold the row's key. In a table with no key, give the number that `add` returned.
        """
        if (number is None) != bool(self.key) or not values.keys() >= set(self.key):
            raise TypeError(
                "an update needs a key and its values, or with no key a row's number; "
                f"the key here is {self.key}"
            )
        self._check(values)
        at = self._row_of_key.get(self._key_of(values), -1) if number is None else number - 1
        if 0 <= at < self._count:
            self._hold(at, self._row(at) | values)

    def extend(self, keep: Any = None, /, **arrays: Any) -> None:
        """Add many rows at once, or those of them that the mask `keep` picks.

        Each column is an array, a masked array, a sequence or `gs.Names`, or one value for all.
        The mask is of bools, or of 0 and 1.
        """
        for slot, name, _ in self._brought:
            if slot in arrays and name not in arrays:
                arrays[name] = self._of_the_slot(slot, name)
        given = {name: each for name, each in arrays.items() if _has_rows(each)}
        count = common_length({name: len(each) for name, each in given.items()})
        if arrays and not given:
            raise TypeError(f"column {next(iter(arrays))!r} needs a value for each row; or use add")
        picked = None if keep is None else _picked(keep, count)
        if not (count := count if picked is None else len(picked)):
            return
        self._flush()
        cells = np.full((len(self.columns), count), NULL)
        for place, name in enumerate(self.columns):
            if name in arrays:
                cells[place] = _encoded(self._codecs[name], arrays.pop(name), picked)
            elif name == self._number and name in self.key:
                cells[place] = np.arange(self._count, self._count + count) + 1
        for name in arrays:
            self._codec(name)
        self._append(cells)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A copy of a column of numbers, with NaN for a null. Its times are raw."""
        values, null = self._codec(name).decode(self.stored()[0][list(self.columns).index(name)])
        return np.where(null, np.nan, values)

    def names(self, name: str) -> Names:
        """A copy of a column of text, as `extend` takes it."""
        if not isinstance(codec := self._codec(name), Texts):
            raise TypeError(f"column {name!r} holds no text: ask for its numbers")
        cells = self.stored()[0][list(self.columns).index(name)]
        return Names(cells.clip(min=-1), list(codec.distinct))

    def keep(self, mask: NDArray[np.bool_]) -> None:
        """Drop the rows that the mask does not pick. The others are numbered anew."""
        if not mask.all():
            cells, self._count, self._row_of_key = self.stored()[0][:, mask], 0, {}
            self._cells, self._shown = np.empty((len(self.columns), 0), np.int64), None
            if self._number:
                cells[list(self.columns).index(self._number)] = np.arange(cells.shape[1]) + 1
            self._append(cells)

    def table(self, match: "Match") -> Table:
        """The rows so far, as a `gs.Table` that later changes do not alter."""
        self._flush()
        basis = match.zero_s, match.players
        if self._shown is None or basis != self._basis or self._changed_from == 0:
            self._shown = Growing(self.shown_columns, self._show(0, match), self.key)
        elif self._changed_from is not None:
            self._shown.replace_from(self._changed_from, self._show(self._changed_from, match))
        self._basis, self._changed_from = basis, None
        return self._shown.table

    @property
    def shown_columns(self) -> dict[str, Any]:
        """The columns of `table`, with their plain types."""
        return {name: shown_type(kind) for name, kind in self.columns.items()}

    def stored(self) -> tuple[Cells, list[list[Any]]]:
        """For a checkpoint: the cells by column and row, and each text column's distinct values."""
        self._flush()
        texts = [codec.distinct for codec in self._codecs.values() if isinstance(codec, Texts)]
        return self._cells[:, : self._count], texts

    def restore(self, cells: Cells, texts: Sequence[Sequence[Any]]) -> None:
        """Take what `stored` gave, into an empty table. Raises ValueError if it does not fit."""
        codecs = [(at, c) for at, c in enumerate(self._codecs.values()) if isinstance(c, Texts)]
        fits = cells.dtype == np.int64 and cells.shape[:-1] == (len(self.columns),)
        for (place, codec), values in zip(codecs, texts, strict=True):
            codec.__setstate__(values)
            fits = fits and len(codec.distinct) == len(values) > cells[place].max(initial=-1)
        if fits:
            self._append(cells.copy())
        if not fits or len(self) != cells.shape[-1]:
            raise ValueError(f"the stored rows do not fit their columns, {list(self.columns)}")

    def _codec(self, name: str) -> Codec:
        if name not in self._codecs:
            raise TypeError(f"there is no column {name!r}; these rows have {list(self.columns)}")
        return self._codecs[name]

    def _check(self, values: dict[str, Any]) -> None:
        """Checks each value and makes it plain, in place, and adds what a slot brings."""
        for slot, name, attribute in self._brought:
            if slot in values and name not in values:
                value = getattr(values[slot], attribute, OF_THE_SLOT)
                is_late = value is OF_THE_SLOT and values[slot] is not None
                values[name] = self._of_the_slot(slot, name) if is_late else value
        codecs = self._codecs
        for name, value in values.items():
            codec = codecs.get(name) or self._codec(name)
            if type(value) is not codec.exact:
                values[name] = codec.plain(value)

    def _of_the_slot(self, slot: str, name: str) -> Any:
        """The mark for a hero or side that the slot's number tells later. It cannot be a key."""
        if name in self.key and slot not in self.key:
            raise TypeError(f"the key has {name!r}: give that too, or make {slot!r} the key")
        return OF_THE_SLOT

    def _key_of(self, values: Mapping[str, Any]) -> tuple[Any, ...]:
        return tuple([self._codecs[name].plain(values.get(name)) for name in self.key])

    def _key_tuple(self, key: Any) -> tuple[Any, ...]:
        parts = key if len(self.key) > 1 else (key,)
        if not self.key or not isinstance(parts, tuple) or len(parts) != len(self.key):
            raise TypeError(f"{key!r:.40} is no value of the key, which is {self.key}")
        return self._key_of(dict(zip(self.key, parts, strict=True)))

    def _row(self, at: int) -> dict[str, Any]:
        if at in self._pending:
            return self._pending[at]
        cells = zip(self._codecs.items(), self._cells[:, at].tolist(), strict=True)
        return {name: codec.value_of(cell) for (name, codec), cell in cells if cell != NULL}

    def _copy_of(self, at: int) -> dict[str, Any]:
        known = {name: value for name, value in self._row(at).items() if value is not OF_THE_SLOT}
        return {name: codec.plain(known.get(name)) for name, codec in self._codecs.items()}

    def _show(self, start: int, match: "Match") -> list[Column]:
        cells = dict(zip(self.columns, self._shown_cells()[:, start:], strict=True))
        data = {name: codec.show(cells[name], match) for name, codec in self._codecs.items()}
        for slot, name, attribute in self._brought:
            if len(late := (cells[name] == -1).nonzero()[0]):
                known = _of_players(match, attribute, cells[slot][late])
                data[name].values[late], data[name].null[late] = known
        return list(data.values())

    def _shown_cells(self) -> Cells:
        return self.stored()[0]

    def _hold(self, at: int, row: dict[str, Any]) -> None:
        self._pending[at] = row
        if len(self._pending) > _MOST_PENDING:
            self._flush()

    def _flush(self) -> None:
        if self._pending:
            places, rows, self._pending = list(self._pending), self._pending.values(), {}
            columns = [
                c.encode([row.get(name) for row in rows]) for name, c in self._codecs.items()
            ]
            self._put(places, np.array(columns, np.int64).reshape(len(columns), len(places)))

    def _append(self, cells: Cells) -> None:
        """Adds rows. Of those with one key the last stands, in the place of the first."""
        if not self.key:
            self._count += cells.shape[1]
            self._put(slice(self._count - cells.shape[1], self._count), cells)
            return
        by_name = dict(zip(self.columns, cells, strict=True))
        keys = zip(*(self._codecs[n].decode(by_name[n]).cells() for n in self.key), strict=True)
        last, known = {key: row for row, key in enumerate(keys)}, self._row_of_key
        places = [known.setdefault(key, len(known)) for key in last]
        self._count = len(known)
        cells = cells[:, list(last.values())]
        if self._number:
            numbers = cells[list(self.columns).index(self._number)]
            np.copyto(numbers, np.array(places, np.int64) + 1, where=numbers == NULL)
        self._put(places, cells)

    def _put(self, places: Any, cells: Cells) -> None:
        if self._count > (room := self._cells.shape[1]):
            old = self._cells
            self._cells = np.empty((len(old), max(self._count, room + room // 2)), np.int64)
            self._cells[:, :room] = old
        self._cells[:, places], self._version = cells, object()
        first = places.start if isinstance(places, slice) else min(places, default=self._count)
        self._changed_from = first if self._changed_from is None else min(first, self._changed_from)


def _with_brought(columns: Mapping[str, Any]) -> dict[str, Any]:
    """The columns with `hero` and `side` after `slot`, unless they have a place already."""
    found: dict[str, Any] = {}
    for name, kind in columns.items():
        found[name] = kind
        if name == "slot" and kind is Slot:
            found |= {each: str for each in _BROUGHT if each not in columns}
    return found


def _has_rows(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _picked(keep: Any, count: int) -> NDArray[np.intp]:
    """The places that a mask picks. It may be of 0 and 1, as a batch's flags are."""
    mask = np.asarray(keep.filled(False) if hasattr(keep, "filled") else keep)
    if mask.shape != (count,) or (mask.dtype != bool and not ((mask == 0) | (mask == 1)).all()):
        raise ValueError(f"the mask needs a true or a false for each of the {count} rows")
    return mask.nonzero()[0]


def _encoded(codec: Codec, given: Any, picked: Any) -> Cells:
    if not _has_rows(given):
        return codec.encode([codec.plain(given)])
    if isinstance(given, np.ndarray | Names):
        return codec.encode_array(given if picked is None else given[picked])
    cells = codec.encode([codec.plain(value) for value in given])
    return cells if picked is None else cells[picked]


def _of_players(match: "Match", attribute: str, slots: Cells) -> Column:
    by_slot = {player.slot: getattr(player, attribute) for player in match.players}
    distinct, places = np.unique(slots, return_inverse=True)
    return objects(map(by_slot.get, distinct.tolist())).take(places)
