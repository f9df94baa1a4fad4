"""Digests of what a reducer holds, such as a lambda and its closure, equal in every process.

Equal digests mean equal code and values. Two things are not seen: the inside of installed
libraries, which count by name, and what code fetches as it runs, such as a file's content.
"""

import copyreg
import dataclasses
import dis
import enum
import hashlib
import inspect
import sys
import sysconfig
from collections import ChainMap, Counter, OrderedDict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePath
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.checkpoint.parameters import attributes_of, is_record
from gem_stream.engine.reducer import Foldable
from gem_stream.events.event_types import FrozenDict

_SCALARS = {type(None), bool, int, float, str, bytes, range}
_MAPPINGS = {dict, Counter, OrderedDict, FrozenDict, MappingProxyType}
_READS_ANY_GLOBAL = {"globals", "eval", "exec"}


def fingerprint(foldable: Foldable[Any]) -> str | None:
    """Of what the text of `parameters_of` does not tell. None if sameness cannot be shown.

    It is "" where all is plain data. The code of the reducer's class is left out, as it may be
    edited before a checkpoint is resumed. Take it before folding, which may change a callable.
    """
    try:
        untold = list(_untold(foldable))
    except RecursionError:
        return None
    return _digest(untold) if untold else ""


def fingerprint_with_code(foldable: Foldable[Any]) -> str | None:
    """Of all parameters, and of the class too: its methods, and the globals that they read."""
    return _digest(foldable)


def _untold(value: Any) -> Iterator[Any]:
    """The parts of a parameter that are more than plain data."""
    kind = type(value)
    inside: Iterable[Any] = ()
    if kind in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_fields")):
        inside = value
    elif kind in _MAPPINGS:
        inside = value.items()
    elif kind in (set, frozenset):  # taken whole, as its members have no order
        yield from [value] if any(True for _ in _untold(list(value))) else []
    elif isinstance(value, Foldable) or (is_record(value) and not callable(value)):
        inside = attributes_of(value).values()
        yield from _captured_by_class(kind)
    elif kind is np.ndarray:
        yield from [value] if value.dtype.hasobject else []
    elif kind not in _SCALARS and not isinstance(value, enum.Enum | np.generic | PurePath):
        yield value
    for each in inside:
        yield from _untold(each)


def _captured_by_class(kind: type) -> Iterator[Any]:
    """What a class that is defined inside a function may have been given by that function."""
    for base in (each for each in kind.__mro__ if "<locals>" in each.__qualname__):
        for name, member in _members(base).items():
            if not isinstance(member, FunctionType):
                yield from [(name, member)] if name != "state_version" else []
            elif not (name.startswith("__") and dataclasses.is_dataclass(base)):
                cells = zip(member.__code__.co_freevars, member.__closure__ or (), strict=True)
                yield from (
                    (variable, cell)
                    for variable, cell in cells
                    if not any(each is base for each in _content(cell))
                )
                yield from filter(None, (member.__defaults__, member.__kwdefaults__))


def _digest(value: Any) -> str | None:
    try:
        return _Hasher(ChainMap()).digest(value)
    except Exception:  # an object may raise anything when it is asked for its state
        return None


class _Hasher:
    def __init__(self, seen: ChainMap[int, tuple[int, Any]]) -> None:
        self._hash = hashlib.sha256()
        self._seen = seen  # by id: a number, and the object itself so that no id comes twice
        self._count = sum(map(len, seen.maps))

    def digest(self, value: Any) -> str:
        self._add(value)
        return self._hash.hexdigest()[:16]

    def _add(self, value: Any) -> None:
        kind = type(value)
        if kind is bytes:
            self._write(f"{len(value)} bytes")
            self._hash.update(value)
        elif kind in _SCALARS or (kind is tuple and set(map(type, value)) <= _SCALARS):
            self._write(ascii(value))
        elif kind is tuple:
            self._write(f"{len(value)} parts")
            for each in value:
                self._add(each)
        elif id(value) in self._seen:
            self._write(f"object {self._seen[id(value)][0]}")
        else:
            self._count += 1
            self._seen[id(value)] = self._count, value
            self._write("new object")
            self._add(
                self._set_parts(value) if isinstance(value, set | frozenset) else _parts(value)
            )

    def _set_parts(self, members: Any) -> tuple[Any, ...]:
        digests = sorted(_Hasher(self._seen.new_child()).digest(each) for each in members)
        return "set", tuple(digests)

    def _write(self, text: str) -> None:
        self._hash.update(f"{text}\n".encode())


def _parts(value: Any) -> tuple[Any, ...]:
    """All that makes an object what it is."""
    kind = type(value)
    if kind is list:
        return "list", *value
    if kind in _MAPPINGS:
        return kind.__name__, tuple(value), tuple(value.values())
    if kind is CodeType:
        arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
        return value.co_code, value.co_exceptiontable, value.co_names, value.co_consts, arguments
    if kind is CellType:
        return "cell", *_content(value)
    if kind is FunctionType:
        return _function_parts(value)
    if kind is MethodType:
        return "method", value.__func__, value.__self__
    if isinstance(value, ModuleType):
        is_library = _is_library(vars(value))
        return "module", value.__name__ if is_library else _members(value)
    if isinstance(value, type):
        return _class_parts(value)
    if isinstance(value, enum.Enum):
        return kind, value.name, value.value
    if isinstance(value, Foldable) or is_record(value):
        return kind, _without_defaults(value)
    if kind.__module__.startswith("numba.") and hasattr(value, "py_func"):
        return "compiled", value.py_func
    return _pickled_parts(value)


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    scope, code = function.__globals__, function.__code__
    held = function.__defaults__, function.__kwdefaults__, function.__closure__
    if _is_library(scope):
        if _package(scope) == "gem_stream" and hasattr(function, "__wrapped__"):
            return "kernel", function.__wrapped__
        if "<" not in code.co_qualname:  # it is no lambda, and no other function made it
            return _package(scope), code.co_qualname
        return _package(scope), code, held
    names = sorted(set(_globals_read(code)))
    if _READS_ANY_GLOBAL.intersection(names):
        raise TypeError("what it reads cannot be known")
    return code, held, vars(function), {name: scope[name] for name in names if name in scope}


def _globals_read(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _class_parts(kind: type) -> tuple[Any, ...]:
    scope = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    if _is_library(scope) and "<locals>" not in kind.__qualname__:
        return _package(scope), kind.__qualname__
    defaults = getattr(kind, "__struct_defaults__", ())
    plain_defaults = tuple(getattr(each, "factory", each) for each in defaults)
    return kind.__qualname__, kind.__bases__, _members(kind), plain_defaults


def _pickled_parts(value: Any) -> tuple[Any, ...]:
    """What pickle would store. It raises for a lock, an open file, a generator and the like."""
    reduce = copyreg.dispatch_table.get(type(value))
    reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    if isinstance(reduced, str):  # a global's name, as of a built-in or a cached function
        return getattr(value, "__wrapped__", None) or getattr(value, "__module__", None), reduced
    make, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
    if type(state) is dict:
        state = {name: each for name, each in state.items() if not _is_cached(value, name)}
    return make, arguments, state, tuple(items or ()), tuple(pairs or ())


def _members(owner: type | ModuleType) -> dict[str, Any]:
    """Its functions and values, without those that Python adds for its own use."""
    members = {}
    for name, member in vars(owner).items():
        if isinstance(member, property):
            member = member.fget
        elif isinstance(member, cached_property):
            member = member.func
        elif isinstance(member, staticmethod | classmethod):
            member = member.__func__
        is_special = (name.startswith("_") and name.endswith("_")) or name.startswith("_abc_")
        is_slot = inspect.ismemberdescriptor(member)
        if isinstance(member, FunctionType) or not (is_special or is_slot):
            members[name] = member
    return members


def _without_defaults(record: Any) -> dict[str, Any]:
    """So that a later release may give one of our structs a new field with a default."""
    attributes = attributes_of(record)
    if isinstance(record, msgspec.Struct):
        defaults = reversed(record.__struct_defaults__)
        for name, default in zip(reversed(record.__struct_fields__), defaults, strict=False):
            if type(default) in (*_SCALARS, tuple) and repr(attributes.get(name)) == repr(default):
                attributes.pop(name, None)
    return attributes


def _is_cached(value: Any, name: Any) -> bool:
    return isinstance(getattr(type(value), str(name), None), cached_property)


def _content(cell: CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable has no value yet
        return []


def _package(scope: dict[str, Any]) -> str:
    """Our own modules count as one, so that a name may move between them."""
    name = str(scope.get("__name__"))
    return "gem_stream" if name.partition(".")[0] == "gem_stream" else name


def _is_library(scope: dict[str, Any]) -> bool:
    """Whether these are the globals of gem-stream, the standard library or an installed package."""
    package, file = _package(scope), scope.get("__file__")
    if package in ("gem_stream", "__main__") or not file:
        return package == "gem_stream" or package.partition(".")[0] in sys.stdlib_module_names
    folders = {"site-packages", "dist-packages"}.intersection(Path(file).parts)
    return bool(folders) or Path(file).is_relative_to(sysconfig.get_path("stdlib"))
