"""Describes all that a kernel's machine code depends on, in whichever file it is defined."""

import enum
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_VERSIONED_ELSEWHERE = ("math", "numba", "numpy")


def describe_function(function: FunctionType) -> list[Any]:
    """Its code, and each helper and constant that it reaches."""
    return list(_describe(function, (), set()))


def describe_type(numba_type: Any) -> Any:
    """An argument's type, with the column names that its printed form leaves out."""
    members = [describe_type(member) for member in getattr(numba_type, "types", ())]
    return str(numba_type), getattr(numba_type, "fields", None), members


def _describe(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType):
        yield from _describe_function(inspect.unwrap(value), seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in _VERSIONED_ELSEWHERE:
            # A lazy module, as `gs` is, holds a name only once somebody has asked for it.
            for name in sorted({*names} & {*dir(value)} - vars(value).keys()):
                setattr(value, name, getattr(value, name))
            yield from _describe_names(vars(value), names, seen)
    elif isinstance(value, enum.EnumType):
        yield list(value.__members__.items())
    elif isinstance(value, type):
        yield value.__qualname__, getattr(value, "_fields", None)
    elif isinstance(value, np.ndarray):
        yield value.dtype.descr, value.shape, value.tobytes()
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _describe(item, names, seen)
    else:
        yield repr(value)


def _describe_function(function: FunctionType, seen: set[Any]) -> Iterator[Any]:
    yield function.__module__, function.__qualname__
    if function in seen:
        return
    seen.add(function)
    captured = tuple(cell.cell_contents for cell in function.__closure__ or ())
    for code in _code_objects(function.__code__):
        constants = [item for item in code.co_consts if not isinstance(item, CodeType)]
        yield code.co_code, code.co_names, constants
        yield from _describe((function.__defaults__, captured), code.co_names, seen)
        yield from _describe_names(function.__globals__, code.co_names, seen)


def _describe_names(scope: dict[str, Any], names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    if (id(scope), names) in seen:
        return
    seen.add((id(scope), names))
    for name in names:
        if name in scope:
            yield from _describe(scope[name], names, seen)


def _code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_objects(constant)
