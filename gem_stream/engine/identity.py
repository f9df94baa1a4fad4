"""The one rule for whether a reducer is the same as before: in a run, a checkpoint or a batch.

It is the same if it has the same name, version, plain parameters and source files. Whatever cannot
be shown to be the same is folded again.
"""

import ast
import dataclasses
import enum
import hashlib
import inspect
import re
import sys
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec, resolve_name
from pathlib import Path, PurePath
from types import FunctionType, ModuleType
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.reducer import Composition, Foldable
from gem_stream.engine.user_files import source_of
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
_OUR_PACKAGES = "gem_stream", "gem_stream.reducers"
_LIBRARIES = {"site-packages", "dist-packages"}


class Identity(msgspec.Struct, frozen=True):
    name: str  # of the class
    version: int
    parameters: dict[str, str]
    code: str  # a digest of the source files: its own, its parts', those they import, and ours
    is_certain: bool  # False if a parameter is no plain data, or a class has no source file

    @property
    def digest(self) -> str:
        return _digest([msgspec.msgpack.encode(self)])


def identity_of(foldable: Foldable[Any]) -> Identity:
    text = _Text()
    parameters = text.of_attributes(foldable)
    of_parts = [text.of(part) for part in _parts(foldable)]
    files = list(_users_files(text))
    code = _digest([_our_code().encode(), *map(str.encode, of_parts), *sorted(files)])
    version = getattr(foldable, "state_version", 1)
    return Identity(type(foldable).__name__, version, parameters, code, not text.opaque)


def key_of(foldable: Foldable[Any]) -> Hashable:
    """Equal for reducers that one run may fold once. What is no plain data equals only itself."""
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
        """Defaults are left out, so that a new argument does not make a reducer another one."""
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
            return f"array({value.dtype}, {_digest([repr(value.tolist()).encode()])})"
        if is_record(value):
            arguments = map("=".join, self.of_attributes(value).items())
            return f"{kind.__qualname__}({', '.join(arguments)})"
        if isinstance(value, type) or kind is type(list[int]):
            self.classes.append(value)
            return getattr(value, "__qualname__", "") if kind is type else repr(value)
        return self._of_opaque(value)

    def _of_opaque(self, value: Any) -> str:
        """The text tells some differences, such as the value that a lambda holds, but not all."""
        self.opaque.append(value)
        if isinstance(value, FunctionType):
            held = inspect.getclosurevars(value).nonlocals
            return f"{name_of(value)}{self.of(held) if held else ''}"
        return name_of(value)


def name_of(value: Any) -> str:
    """The module is left out: a class may move, and a user's file may be found by another path."""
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


def _users_files(text: _Text) -> Iterator[bytes]:
    """The source of each module of the classes in `text`, and of the user's that those import."""
    bases = {base for kind in text.classes for base in getattr(kind, "__mro__", ())}
    text.opaque += [base for base in bases if "<locals>" in base.__qualname__]  # it may hold values
    own = {base.__module__ for base in bases if issubclass(base, Foldable)}
    waiting, seen = sorted({base.__module__ for base in bases}), set[str]()
    while waiting:
        name = waiting.pop()
        module = sys.modules.get(name)
        top = name.partition(".")[0]
        if name in seen or top == _OUR_PACKAGES[0] or top in sys.stdlib_module_names - own:
            continue
        seen.add(name)
        is_beside = any(top == each.partition(".")[0] for each in own)
        file = getattr(module, "__file__", None) if module else _file_of(name)
        if not is_beside and (not file or _LIBRARIES.intersection(Path(file).parts)):
            continue
        if (source := source_of(module, file)) is None:
            text.opaque += [name] if name in own else []
            continue
        tree = ast.parse(source)
        waiting += _imports(tree, getattr(module, "__package__", name.rpartition(".")[0]))
        classes = sorted((base for base in bases if base.__module__ == name), key=repr)
        yield source + text.of(_settings(tree, vars(module) if module else {}, classes)).encode()


def _file_of(name: str) -> str | None:
    """Finds a module that has not been imported yet, as one that a function imports."""
    if "." in name and name.rpartition(".")[0] not in sys.modules:
        return None  # to find it would import its package
    with suppress(ImportError, ValueError):
        spec = find_spec(name)
        return spec.origin if spec and spec.has_location else None
    return None


def _imports(tree: ast.Module, package: str | None) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{each.name}" for each in node.names))


def _settings(tree: ast.Module, values: Mapping[str, Any], classes: list[type]) -> list[Any]:
    """Values that a file does not show, such as one from `sys.argv` or the environment.

    They are the classes' attributes, and the module's values that the classes read, at any remove.
    In a module that has none of the classes, any function may be used.
    """
    bodies = {n.name: n for n in ast.walk(tree) if isinstance(n, ast.ClassDef | ast.FunctionDef)}
    waiting, names = [each.__name__ for each in classes] or list(bodies), set[str]()
    while waiting:
        if (name := waiting.pop()) not in names and name in bodies:
            waiting += (node.id for node in ast.walk(bodies[name]) if isinstance(node, ast.Name))
        names.add(name)
    read = [(name, values[name]) for name in sorted(names & values.keys())]
    read += (pair for each in classes if issubclass(each, Foldable) for pair in vars(each).items())
    return [(name, value) for name, value in read if not name.startswith("__") and _is_data(value)]


def _is_data(value: Any) -> bool:
    is_code = callable(value) or hasattr(value, "__get__") or isinstance(value, ModuleType)
    return not is_code and type(value).__module__ not in ("logging", "typing", "types")


@cache
def _our_code() -> str:
    """Our version number would miss a correction between two releases."""
    specs = filter(None, map(find_spec, _OUR_PACKAGES))
    folders = (folder for spec in specs for folder in spec.submodule_search_locations or ())
    files = (file for folder in folders for file in Path(folder).rglob("[!.]*.*"))
    kept = {file for file in files if file.suffix in (".py", ".tsv", ".txt")}
    return _digest(sorted(file.read_bytes() for file in kept))


def _digest(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(hashlib.sha256(piece).digest())
    return digest.hexdigest()[:16]
