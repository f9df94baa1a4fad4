"""Turns a state into a tree of plain values, in which each list starts with a tag, and back."""

import dataclasses
import enum
import re
from collections import Counter, OrderedDict, defaultdict, deque
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from gem_stream.engine.checkpoint.vocabulary import Vocabulary, field_names
from gem_stream.engine.reducer import State
from gem_stream.events.event_types import FrozenDict
from gem_stream.limits import MAX_CHECKPOINT_REPEATS
from gem_stream.tables.cells import ExactSecond, GameTime, RowNumber, Second, Slot, is_enum
from gem_stream.tables.column import PLAIN_TYPES, type_name
from gem_stream.tables.rows import Rows
from gem_stream.tables.sums import Sums

_SCALARS = {type(None), bool, int, float, str, bytes}
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {
    "dict": dict,
    "counter": Counter,
    "ordered": OrderedDict,
    "frozen": FrozenDict,
}
_ARRAYS: dict[str, Any] = {"array": np.ndarray, "recarray": np.recarray}
_TAGS = {kind: tag for tag, kind in (_COLLECTIONS | _MAPPINGS | _ARRAYS).items()}
COLUMN_TYPES = {
    type_name(kind): kind for kind in (*PLAIN_TYPES, GameTime, Slot, RowNumber, Second, ExactSecond)
}
_PLAIN_DTYPE = re.compile(r"[<>|][biufcSUV]\d+")
_BYTES_IN_A_VALUE = 8  # a longer text counts as several
_INT64 = range(-(1 << 63), 1 << 63)


class _Objects:
    """The objects of a state, in the order in which they were finished, and the size of each.

    Forty tuples that each hold the last one twice are a few bytes, but hashing or printing them
    would never end. So a reference to an object counts as all the values that it stands for.
    """

    def __init__(self) -> None:
        self.finished: list[Any] = []
        self.values = 0
        self._sizes: list[int] = []
        self._repeats = 0

    def count_scalar(self, value: Any) -> None:
        self.values += 1 + (len(value) // _BYTES_IN_A_VALUE if type(value) in (str, bytes) else 0)

    def finish(self, value: Any, values_before: int) -> None:
        self.values += 1
        self.finished.append(value)
        self._sizes.append(self.values - values_before)

    def repeat(self, place: int) -> Any:
        self.values += self._sizes[place]
        self._repeats += self._sizes[place]
        if self._repeats > MAX_CHECKPOINT_REPEATS:
            raise ValueError(
                f"its shared objects repeat over {MAX_CHECKPOINT_REPEATS:,} values, the limit"
            )
        return self.finished[place]


class StatePacker:
    """Turns one state into a tree. It raises TypeError or ValueError for what it cannot save."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._objects = _Objects()  # it keeps each alive, so that no id comes twice
        self._places: dict[int, int] = {}
        self._views: dict[int, list[NDArray[Any]]] = {}

    def pack(self, value: Any) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            if kind is int and value not in _INT64:
                return ["int", self.pack(hex(value))]
            self._objects.count_scalar(value)
            return value
        if id(value) in self._places:
            self._objects.repeat(self._places[id(value)])
            return ["same", self._places[id(value)]]
        values_before = self._objects.values
        tree = self._pack_object(value)
        self._places[id(value)] = len(self._objects.finished)
        self._objects.finish(value, values_before)
        return tree

    def _pack_object(self, value: Any) -> list[Any]:
        kind, tag = type(value), _TAGS.get(type(value))
        if tag in _COLLECTIONS:
            return [tag, self._pack_all(value)]
        if tag in _MAPPINGS:
            return [tag, self._pack_all(value), self._pack_all(value.values())]
        if tag in _ARRAYS:
            self._check_unshared(value)
            return [tag, _describe(value.dtype), value.tobytes(), value.shape, _is_writable(value)]
        if kind is defaultdict:
            factory = value.default_factory and self._name(value.default_factory)
            return ["defaultdict", self._pack_all(value), self._pack_all(value.values()), factory]
        if kind is deque:
            return ["deque", self._pack_all(value), value.maxlen]
        if kind is bytearray:
            return ["bytearray", self.pack(bytes(value))]
        if isinstance(value, np.str_):
            return ["str", self.pack(str(value))]
        if isinstance(value, np.generic):
            return ["scalar", _describe(value.dtype), value.tobytes()]
        if isinstance(value, enum.Enum):
            return ["enum", self._name(kind), self.pack(value.value)]
        if kind in (Rows, Sums):
            columns = [[name, self._type_name(each)] for name, each in value.columns.items()]
            cells, texts = value.stored()
            how = ["sums", value.of] if kind is Sums else ["table", value.key]
            return [*how, columns, cells.astype("<i8").tobytes(), self.pack(texts)]
        if (names := field_names(kind)) is not None:
            _check_attributes(value, names)
            values = self._pack_all(getattr(value, name) for name in names)
            return ["record", self._name(kind), self._pack_all(names), values]
        raise TypeError(
            f"it holds a {kind.__name__}; a state is made of arrays, structs and plain containers"
        )

    def _pack_all(self, values: Any) -> list[Any]:
        return [self.pack(value) for value in values]

    def _type_name(self, kind: Any) -> Any:
        return ["enum", self._name(kind)] if is_enum(kind) else type_name(kind)

    def _name(self, kind: Any) -> str:
        if name := self._vocabulary.name_of(kind):
            return name
        raise TypeError(f"{kind!r} is neither in a new state nor named in the reducer's module")

    def _check_unshared(self, array: NDArray[Any]) -> None:
        """Refuse two writable views of one array, which would come back as two arrays."""
        if _is_writable(array):
            others = self._views.setdefault(id(array if array.base is None else array.base), [])
            if any(np.shares_memory(array, other) for other in others):
                raise TypeError("two of its arrays share memory; make the view where it is used")
            others.append(array)


class StateUnpacker:
    """Turns one tree into a state. With no vocabulary, structs come as dicts, enums as values."""

    def __init__(self, vocabulary: Vocabulary | None) -> None:
        self._vocabulary = vocabulary
        self._objects = _Objects()

    def unpack(self, tree: Any) -> Any:
        if type(tree) in _SCALARS:
            self._objects.count_scalar(tree)
            return tree
        match tree:
            case ["int", str(digits)]:
                return int(self.unpack(digits), 16)
            case ["same", int(place)] if 0 <= place < len(self._objects.finished):
                return self._objects.repeat(place)
        values_before = self._objects.values
        value = self._unpack_object(tree)
        self._objects.finish(value, values_before)
        return value

    def _unpack_object(self, tree: Any) -> Any:
        known = self._vocabulary
        match tree:
            case [str(tag), list(items)] if tag in _COLLECTIONS:
                return _COLLECTIONS[tag](map(self.unpack, items))
            case [str(tag), list(keys), list(values)] if tag in _MAPPINGS:
                return _MAPPINGS[tag](self._unpack_pairs(keys, values))
            case [str(tag), dtype, bytes(data), list(shape), bool(is_writable)] if tag in _ARRAYS:
                array = np.frombuffer(data, self._dtype(dtype)).reshape(shape)
                return (array.copy() if is_writable else array).view(_ARRAYS[tag])
            case ["defaultdict", list(keys), list(values), str() | None as name]:
                factory = _look_up(known.factories, name) if known and name else None
                return defaultdict(factory, self._unpack_pairs(keys, values))
            case ["deque", list(items), int() | None as most]:
                return deque(map(self.unpack, items), most)
            case ["bytearray", bytes(data)]:
                return bytearray(self.unpack(data))
            case ["str", str(text)]:
                return np.str_(self.unpack(text))
            case ["scalar", dtype, bytes(data)]:
                (scalar,) = np.frombuffer(data, self._dtype(dtype)).copy()
                return scalar
            case ["enum", str(name), value]:
                kind = _look_up(known.types, name) if known else None
                if kind is None or issubclass(kind, enum.Enum):
                    return kind(self.unpack(value)) if kind else self.unpack(value)
            case ["table" | "sums" as tag, list(key), list(columns), bytes(data), texts]:
                types = {name: self._column_type(each) for name, each in columns}
                rows = Rows(types, key) if tag == "table" else Sums(types, key)
                cells = np.frombuffer(data, "<i8").reshape(len(types), len(data) // 8 // len(types))
                rows.restore(cells, self.unpack(texts))
                return rows
            case ["record", str(name), list(names), list(values)]:
                fields = self._unpack_pairs(names, values)
                return _build(known.record_type(name, fields), fields) if known else fields
        raise ValueError(f"{tree!r:.40} is no saved value")

    def _column_type(self, name: Any) -> Any:
        if isinstance(name, str):
            return _look_up(COLUMN_TYPES, name)
        return _look_up(self._vocabulary.types, name[1]) if self._vocabulary else int

    def _unpack_pairs(self, keys: list[Any], values: list[Any]) -> dict[Any, Any]:
        return dict(zip(list(map(self.unpack, keys)), map(self.unpack, values), strict=True))

    def _dtype(self, description: Any) -> np.dtype[Any]:
        """The dtype, or the reducer's own equal one: kernels tell aligned records from others."""
        dtype: np.dtype[Any] = npy.descr_to_dtype(_checked(description))
        known = self._vocabulary.dtypes if self._vocabulary else []
        return next((each for each in known if each == dtype), dtype)


def _check_attributes(record: Any, fields: tuple[str, ...]) -> None:
    """Refuse an attribute of a `gs.State` or a dataclass that is no field: it would be lost."""
    kind, tables = type(record), record.tables if isinstance(record, State) else {}
    is_open = isinstance(record, State) or dataclasses.is_dataclass(kind)
    for name, value in getattr(record, "__dict__", {}).items() if is_open else ():
        is_derived = isinstance(getattr(kind, name, None), cached_property)
        if not (name in fields or is_derived or (name in tables and tables[name] is value)):
            raise ValueError(f"{name} was set, but is no field of its {kind.__name__}")


def _is_writable(array: NDArray[Any]) -> bool:
    return bool(array.flags.writeable)


def _describe(dtype: np.dtype[Any]) -> Any:
    return _checked(npy.dtype_to_descr(dtype))


def _checked(description: Any) -> Any:
    """NumPy's description of a dtype, if it is of numbers, text, or records of those."""
    if isinstance(description, list):
        return [(name, _checked(part), *map(tuple, shape)) for name, part, *shape in description]
    if not (isinstance(description, str) and _PLAIN_DTYPE.fullmatch(description)):
        raise TypeError(f"an array of {description!r:.20} is not one of numbers or text")
    return description


def _look_up(known: dict[str, Any], name: str) -> Any:
    if name not in known:
        raise ValueError(f"the reducer has no type {name!r:.40}")
    return known[name]


def _build(kind: Any, fields: dict[str, Any]) -> Any:
    """A record with these fields. One that its type has gained since takes its default."""
    names = field_names(kind)
    if names is None or fields.keys() - set(names):
        raise ValueError(f"{kind.__name__} has other fields than {list(fields)!r:.200}")
    if issubclass(kind, tuple):
        return kind(**fields)
    # A constructor may change what it is given, so the values are set afterwards too.
    is_struct = issubclass(kind, msgspec.Struct)
    is_whole = len(fields) == len(names)
    record = object.__new__(kind) if is_whole and not is_struct else kind(**fields)
    for name, value in fields.items():
        (msgspec.structs.force_setattr if is_struct else object.__setattr__)(record, name, value)
    return record
