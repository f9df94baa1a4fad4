"""The one rule for whether a reducer is the same as before: in a run, a checkpoint or a batch.

It is the same if it has the same name, version, plain parameters and code. Whatever cannot be shown
to be the same is folded again, which takes a moment and is always right.
"""

import dataclasses
import enum
import hashlib
import inspect
import re
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import PurePath
from types import FunctionType
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.code import UsersCode, digest_of, library_code, our_code
from gem_stream.engine.reducer import Composition, Foldable
from gem_stream.tables.rows import Rows

_LITERALS = (
    type(None),
    int,
    float,
    str,
    bytes,
    range,
    enum.Enum,
    np.generic,
    np.dtype,
    PurePath,
    re.Pattern,
)


class Identity(msgspec.Struct, frozen=True):
    name: str  # of the class
    version: int
    parameters: dict[str, str]
    code: str  # a digest of its own code, its parts', all that those import, and ours
    is_certain: bool  # False if a parameter is no plain data, or a class has no source file

    @property
    def digest(self) -> str:
        return digest_of([msgspec.msgpack.encode(self)])


def identity_of(foldable: Foldable[Any]) -> Identity:
    text = _Text()
    parameters = text.of_attributes(foldable)
    of_parts = [text.of(part) for part in _parts(foldable)]
    code = digest_of([our_code(), *map(str.encode, of_parts), *sorted(_users_code(text))])
    version = getattr(foldable, "state_version", 1)
    return Identity(type(foldable).__name__, version, parameters, code, not text.opaque)


def key_of(foldable: Foldable[Any]) -> Hashable:
    """A key that is equal for reducers that one run may fold once. Functions count by their id."""
    text = _Text()
    return text.of(foldable), *map(id, text.classes), *map(id, text.opaque)


def text_of(value: Any) -> str:
    return _Text().of(value)


def is_record(value: Any) -> bool:
    """Whether it has named attributes: a reducer, a struct or a dataclass."""
    is_either = isinstance(value, Foldable | msgspec.Struct) or dataclasses.is_dataclass(value)
    return is_either and not isinstance(value, type)


def attributes_of(record: Any) -> dict[str, Any]:
    kind: type = type(record)
    return {
        name: getattr(record, name)
        for name in sorted([*getattr(record, "__dict__", ()), *_slots(kind)])
        if hasattr(record, name) and not isinstance(getattr(kind, name, None), cached_property)
    }


def has_default(record: Any, name: str) -> bool:
    """Whether an attribute equals the default of the constructor's argument of its name."""
    return name not in _Text().of_attributes(record)


@cache
def _slots(kind: type) -> list[str]:
    members = inspect.getmembers(kind, inspect.ismemberdescriptor)
    return [name for name, _ in members if not name.startswith("__")]


@cache
def _defaults(kind: type) -> dict[str, str]:
    arguments = inspect.signature(kind).parameters.values()
    return {a.name: text_of(a.default) for a in arguments if a.default is not a.empty}


class _Text:
    """Writes values as text that is the same in every process, and notes what text cannot tell."""

    def __init__(self) -> None:
        self.classes: list[type] = []
        self.opaque: list[Any] = []
        self._open: set[int] = set()  # the values that are being written

    def of_attributes(self, record: Any) -> dict[str, str]:
        """Each attribute as text. Defaults are left out, so that a new argument changes nothing."""
        kind: type = type(record)
        self.classes.append(kind)
        texts = {name: self.of(value) for name, value in attributes_of(record).items()}
        defaults = _defaults(kind) if texts else {}
        return {name: text for name, text in texts.items() if text != defaults.get(name)}

    def of(self, value: Any) -> str:
        if id(value) in self._open:  # it holds itself
            self.opaque.append(value)
            return "..."
        self._open.add(id(value))
        text = self._of(value)
        self._open.remove(id(value))
        return text

    def _of(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, Rows):  # a declaration
            return self.of([value.columns, value.key, value.needs, value.without])
        if isinstance(value, _LITERALS):
            return repr(value)
        if kind in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_fields")):
            self.classes.append(kind)
            return f"[{', '.join(map(self.of, value))}]"
        if kind in (set, frozenset):
            return f"{{{', '.join(sorted(map(self.of, value)))}}}"
        if kind in (dict, Counter, OrderedDict):
            self.classes.append(kind)
            return f"{{{', '.join(map(self.of, value.items()))}}}"
        if kind is np.ndarray:
            digest = hashlib.sha256(repr(value.tolist()).encode()).hexdigest()
            return f"array({value.dtype}, {digest[:16]})"
        if is_record(value):
            arguments = map("=".join, self.of_attributes(value).items())
            return f"{kind.__qualname__}({', '.join(arguments)})"
        if isinstance(value, type) or kind is type(list[int]):
            self.classes.append(value)
            return getattr(value, "__qualname__", "") if kind is type else repr(value)
        return self._of_opaque(value)

    def _of_opaque(self, value: Any) -> str:
        """Text for what is no plain data. It tells some differences, but cannot tell all."""
        self.opaque.append(value)
        if isinstance(value, FunctionType):
            held = inspect.getclosurevars(value).nonlocals
            return f"{name_of(value)}{self.of(held) if held else ''}"
        return name_of(value)


def name_of(value: Any) -> str:
    """A value's name, without its module: a class may move, or be found by another path."""
    name = getattr(value, "__qualname__", None)
    if name is None:
        text = repr(value)
        return type(value).__qualname__ if " at 0x" in text else text
    if name.endswith("<lambda>"):
        with suppress(OSError):
            return inspect.getsource(value).strip()
    return str(name)


def _parts(foldable: Foldable[Any]) -> Iterator[Foldable[Any]]:
    for part in foldable.parts() if isinstance(foldable, Composition) else ():
        yield part
        yield from _parts(part)


def _users_code(text: _Text) -> Iterator[bytes]:
    """The source and the settings of each module behind the classes in `text`; its libraries."""
    classes = {base for kind in text.classes for base in getattr(kind, "__mro__", ())}
    text.opaque += [each for each in classes if "<locals>" in each.__qualname__]  # may hold values
    code = UsersCode(classes)
    text.opaque += code.without_source
    yield from map(library_code, code.libraries)
    for name, module in code.modules.items():
        yield module.source + text.of(code.settings(name)).encode()
