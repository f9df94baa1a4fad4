"""The types that a reducer's state may hold. They come from the reducer, never from a file."""

import contextlib
import dataclasses
import enum
import sys
import typing
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Mapping
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.reducer import Foldable
from gem_stream.events import columns, combat, event_types, facts
from gem_stream.tables.rows import Rows

_FACTORIES = (int, float, str, bool, list, dict, set, Counter, deque)


def field_names(kind: type) -> tuple[str, ...] | None:
    """The fields of a struct, a dataclass or a named tuple. None for any other type."""
    if issubclass(kind, msgspec.Struct):
        return kind.__struct_fields__
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return getattr(kind, "_fields", None) if issubclass(kind, tuple) else None


class Vocabulary:
    """The types of a new state, of its annotations, of the reducer's modules and of events."""

    def __init__(self, reducer: Foldable[Any], new_state: Any) -> None:
        self.types: dict[str, type] = {}
        self.factories: dict[str, Callable[[], Any]] = {f.__name__: f for f in _FACTORIES}
        self.dtypes: list[np.dtype[Any]] = []
        self._names: dict[Any, str] = {each: each.__name__ for each in _FACTORIES}
        self._scopes: list[Any] = []
        self._learn_value(new_state)
        self._learn_value(reducer)
        for scope in dict.fromkeys([*self._scopes, event_types, facts, columns, combat]):
            for value in list(vars(scope).values()):
                self._learn_type(value)

    def name_of(self, kind: Any) -> str | None:
        """The saved name of a type or of a defaultdict's factory. None if it is unknown."""
        return self._names.get(_identity(kind))

    def record_type(self, name: str, fields: Collection[str]) -> type:
        """The type of that name. If there is none it was renamed, and its fields must tell."""
        if name in self.types:
            return self.types[name]
        alike = [kind for kind in self.types.values() if field_names(kind) == tuple(fields)]
        if len(alike) != 1 or not fields:
            raise ValueError(f"the reducer has no type {name!r:.40}")
        return alike[0]

    def _learn_value(self, value: Any) -> None:
        kind, inside = type(value), []
        self._learn_type(kind)
        if isinstance(value, np.ndarray):
            self.dtypes.append(value.dtype)
        elif isinstance(value, Rows):
            for each in value.columns.values():
                self._learn_type(each)
        elif isinstance(value, Foldable):
            for base in kind.__mro__[:-1]:
                self._scopes += [base, sys.modules.get(base.__module__, base)]
            inside = [each for each in vars(value).values() if isinstance(each, Foldable)]
        elif (names := field_names(kind)) is not None:
            self._scopes.append(sys.modules.get(kind.__module__, kind))
            inside = [getattr(value, name) for name in names]
        elif isinstance(value, list | tuple | Mapping):
            inside = list(value.values() if isinstance(value, Mapping) else value)
        if isinstance(value, defaultdict) and (factory := value.default_factory):
            self._learn_type(factory)
            if not self.name_of(factory):
                self.factories[self._assign_name(factory)] = factory
                inside.append(factory())
        for each in inside:
            self._learn_value(each)

    def _learn_type(self, kind: Any) -> None:
        if not isinstance(kind, type) or self.name_of(kind):
            return
        if field_names(kind) is not None or issubclass(kind, enum.Enum):
            name = self._assign_name(kind)
            self.types[name] = self.factories[name] = kind
            with contextlib.suppress(NameError, TypeError):  # annotations need not resolve
                hints = list(typing.get_type_hints(kind).values())
                for hint in hints:
                    hints += typing.get_args(hint)
                    self._learn_type(hint)

    def _assign_name(self, kind: Any) -> str:
        """A name without the module, so that the type may move."""
        name = getattr(kind, "__name__", "factory")
        while name in self.factories:
            name += "'"
        self._names[_identity(kind)] = name
        return name


def _identity(kind: Any) -> Any:
    """What tells a factory apart. Each new state has its own copy of a lambda or a partial."""
    return getattr(kind, "__code__", None) or getattr(kind, "func", kind)
