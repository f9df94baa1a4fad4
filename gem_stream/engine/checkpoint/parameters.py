"""When two reducers are the same: one class, and equal parameters."""

import contextlib
import dataclasses
import enum
import hashlib
import inspect
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import PurePath
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.reducer import Foldable
from gem_stream.events.selection import Selection

Opaque = Callable[[Any], str]  # describes what is not plain data

_LITERALS = (type(None), int, float, str, bytes, range, enum.Enum, np.generic, PurePath)
_FIRST_SELECTION = (
    r"Selection\(classes=\[[^]]*\], combat=\[\], fields=\[[^]]*\], must_match=False\)"
)


def key_of(foldable: Foldable[Any]) -> Hashable:
    """Equal for parts that may be folded once. A function or the like equals only itself."""
    return _describe(foldable, lambda value: f"<{id(value)}>"), *map(id, _beyond_text(foldable))


def _beyond_text(value: Any) -> Iterator[Any]:
    """What the text of a container leaves out: its type, and such as a defaultdict's factory."""
    inside: Iterable[Any] = ()
    if isinstance(value, Foldable) or is_record(value):
        inside = attributes_of(value).values()
    elif isinstance(value, Mapping | list | tuple | set | frozenset):
        inside = value.values() if isinstance(value, Mapping) else value
        yield from [type(value)] if type(value).__module__ != "builtins" else []
        yield from filter(None, [getattr(value, "default_factory", None)])
        yield from getattr(value, "__dict__", {}).values()
    for each in inside:
        yield from _beyond_text(each)


def parameters_of(foldable: Foldable[Any]) -> dict[str, str]:
    """Each parameter as text that is the same in every process."""
    return {name: _describe(value, _by_name) for name, value in attributes_of(foldable).items()}


def changed_parameters(foldable: Foldable[Any], saved: Mapping[str, str]) -> list[str]:
    """The names of those that differ from what `parameters_of` once gave.

    An argument that was added since, at any depth, counts as having had its default.
    """
    now, defaulted = attributes_of(foldable), _defaulted(foldable)
    return [
        name
        for name in sorted(now | dict(saved))
        if not (
            name in now and re.fullmatch(_pattern(now[name]), saved[name])
            if name in saved
            else name in defaulted
        )
    ]


def _defaulted(record: Any) -> set[str]:
    """The attributes that equal the default of the argument of their name.

    What a selection looks up is among them, as that never changes which events a state was made of.
    """
    attributes = attributes_of(record)
    return ({"looks_up"} if isinstance(record, Selection) else set()) | {
        name
        for name, argument in inspect.signature(type(record)).parameters.items()
        if name in attributes
        and _describe(argument.default, _by_name) == _describe(attributes[name], _by_name)
    }


def _pattern(value: Any) -> str:
    """A regular expression for the value's text, in which defaulted attributes may be absent."""
    if isinstance(value, Foldable) or is_record(value):
        defaulted = _defaulted(value)
        arguments = (
            f"(?:{name}={_pattern(each)}(?:, )?){'?' * (name in defaulted)}"
            for name, each in attributes_of(value).items()
        )
        pattern = rf"{re.escape(_by_name(type(value)))}\({''.join(arguments)}\)"
        return f"(?:{pattern}|{_FIRST_SELECTION})" if _only_looks_up(value) else pattern
    if isinstance(value, list | tuple):
        return rf"\[{', '.join(map(_pattern, value))}\]"
    if isinstance(value, Mapping):
        return rf"\{{{', '.join(map(_pattern, value.items()))}\}}"
    return re.escape(_describe(value, _by_name))


def _only_looks_up(value: Any) -> bool:
    """In the first release, a built-in reducer selected the classes that it now looks up."""
    is_selection = isinstance(value, Selection)
    return is_selection and bool(value.looks_up) and not (value.classes or value.combat)


def is_record(value: Any) -> bool:
    """Whether it is an instance of a struct or a dataclass."""
    is_either = isinstance(value, msgspec.Struct) or dataclasses.is_dataclass(value)
    return is_either and not isinstance(value, type)


def attributes_of(value: Any) -> dict[str, Any]:
    kind = type(value)
    names = [*getattr(value, "__dict__", ())]
    names += [name for name, _ in inspect.getmembers(kind, inspect.ismemberdescriptor)]  # slots
    return {
        name: getattr(value, name)
        for name in sorted(names)
        if hasattr(value, name)
        and not name.startswith("__")
        and not isinstance(getattr(kind, name, None), cached_property)
    }


def _describe(value: Any, opaque: Opaque) -> str:
    def each(items: Any) -> list[str]:
        return [_describe(item, opaque) for item in items]

    if isinstance(value, _LITERALS):
        return repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(each(value))}]"
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(each(value)))}}}"
    if isinstance(value, Mapping):
        return f"{{{', '.join(each(value.items()))}}}"
    if isinstance(value, np.ndarray):
        digest = hashlib.sha256(repr(value.tolist()).encode()).hexdigest()[:16]
        return f"array({value.dtype}, {digest})"
    if isinstance(value, Foldable) or is_record(value):
        fields = attributes_of(value)
        arguments = map("=".join, zip(fields, each(fields.values()), strict=True))
        return f"{opaque(type(value))}({', '.join(arguments)})"
    return opaque(value)


def _by_name(value: Any) -> str:
    """Modules are left out: a class may move, and a user's file may be found by another path."""
    name = getattr(value, "__qualname__", None)
    if name is None:
        text = repr(value)
        return type(value).__qualname__ if " at 0x" in text else text
    if name.endswith("<lambda>"):
        with contextlib.suppress(OSError):
            return inspect.getsource(value).strip()
    return str(name)
