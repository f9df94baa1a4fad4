"""Works out a column's type from its values, or from an annotation."""

import typing
from collections.abc import Iterable, Sequence
from types import GenericAlias, NoneType, UnionType
from typing import Any, cast

from gem_stream.tables.column import ACCEPTED, CHOICES, LISTS, ColumnType, type_name


def guessed_type(name: str, values: Sequence[Any]) -> ColumnType:
    """The narrowest type that holds all these values. With none to go by, text."""
    present = [value for value in values if value is not None]
    if present and all(isinstance(value, LISTS) for value in present):
        return _list_of(_narrowest(name, (type(i) for items in present for i in items)))
    return _narrowest(name, map(type, present))


def annotated_type(name: str, hint: Any) -> ColumnType:
    """The column type for an annotation. A tuple or a sequence of ints counts as `list[int]`."""
    options = [option for option in _options(hint) if option is not NoneType]
    if options and all(typing.get_origin(each) in (list, tuple, Sequence) for each in options):
        items = (item for each in options for item in typing.get_args(each) if item is not ...)
        return _list_of(_narrowest(name, (k for item in items for k in _options(item))))
    return _narrowest(name, options)


def _list_of(kind: ColumnType) -> ColumnType:
    return cast(ColumnType, GenericAlias(list, kind))


def _narrowest(name: str, kinds: Iterable[Any]) -> ColumnType:
    kinds = set(kinds) - {NoneType}
    for candidate, family in ACCEPTED.items():
        if kinds and all(isinstance(kind, type) and issubclass(kind, family) for kind in kinds):
            return cast(ColumnType, candidate)
    if kinds:
        names = " and ".join(sorted(map(type_name, kinds)))
        raise TypeError(f"column {name!r} holds {names}; a column is {CHOICES}")
    return str


def _options(hint: Any) -> list[Any]:
    """The types that an annotation allows."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return list(map(type, arguments))
    if origin in (typing.Union, UnionType):
        return [option for each in arguments for option in _options(each)]
    return [hint]
