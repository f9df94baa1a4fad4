"""Finds a reducer by what a user types: a registered name, `file.py:Class` or `module:Class`."""

import difflib
import importlib
import inspect
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from gem_stream.atomic import expand_home
from gem_stream.engine.faults import reducer_error
from gem_stream.engine.reducer import Foldable
from gem_stream.engine.registry import OURS, RAW_EVENTS, registered, spelt_out
from gem_stream.engine.user_files import import_file
from gem_stream.errors import UsageError


def load_reducers(given: Iterable[Foldable[Any] | str]) -> list[Foldable[Any]]:
    """The reducers themselves, for a list that may have names and the word `all`."""
    return [load_reducer(each) if isinstance(each, str) else each for each in spelt_out(given)]


def load_reducer(spec: str) -> Foldable[Any]:
    """The reducer that `--reducer` would run for this text.

    name: a built-in reducer, or an entry point of the group `gem_stream.reducers` in any installed
        package.
    file.py:Name: a class that needs no arguments, or an instance such as `early = gs.Window(Mine(),
        0, 600)`. It may import the modules beside it. A Dask worker gets the file itself, but must
        have those modules installed.
    package.module:Name: the same, in an installed module.
    """
    # The colon of a Windows drive, as in C:\mine.py, does not start a class's name.
    target = spec if ":" in spec or spec.endswith(".py") else _registered(spec)
    place, _, name = (target, "", "") if target.endswith(".py") else target.rpartition(":")
    module = _import(place, spec)
    found: Any = module
    for part in name.split("."):
        found = getattr(found, part, None)
    if not _is_foldable(found):
        offered = [key for key, value in vars(module).items() if _is_foldable(value)]
        problem = f"{place} has no reducer {name!r}" if name else f"name a class: {place}:Class"
        if found is not None:
            problem = f"{name} in {place} is not a gs.Reducer or a gs.Composition"
        raise UsageError(f"{problem}.{_hint(name, offered)}")
    return _instantiate(found, spec) if isinstance(found, type) else found


def _registered(name: str) -> str:
    if name in OURS:
        return OURS[name]
    if name not in registered():
        registered.cache_clear()  # its package may have been installed while a notebook runs
    points = RAW_EVENTS | registered()
    if name not in points:
        if giver := next((each for each in OURS if name in load_reducer(each).tables), None):
            raise UsageError(f"{name} is a table, and its reducer is called {giver}")
        raise UsageError(
            f"no reducer is called {name!r}.{_hint(name, points)} "
            "Name your own as file.py:Class or package.module:Class."
        )
    return points[name]


def _import(place: str, spec: str) -> ModuleType:
    is_file = place.endswith(".py")
    if not is_file and not all(part.isidentifier() for part in place.split(".")):
        raise UsageError(f"{spec!r} is neither file.py:Class nor package.module:Class")
    try:
        path = expand_home(place)
        source = path.read_bytes() if is_file else b""
    except OSError as error:
        raise UsageError(f"cannot read the reducer's file {place}: {error.strerror}") from None
    try:
        return import_file(path.resolve(), source) if is_file else importlib.import_module(place)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{place}.".startswith(f"{error.name}."):
            raise UsageError(
                f"no module {place} is installed. For a file, write {place}.py:Class."
            ) from None
        raise reducer_error(spec, "to load", error) from error


def _instantiate(kind: type[Foldable[Any]], spec: str) -> Foldable[Any]:
    try:
        inspect.signature(kind).bind()
    except TypeError as error:
        raise UsageError(
            f"{kind.__name__} needs arguments ({error}). Give them defaults, or name an instance: "
            f"mine = {kind.__name__}(...)"
        ) from None
    try:
        return kind()
    except Exception as error:
        raise reducer_error(spec, "to start", error) from error


def _is_foldable(value: Any) -> bool:
    return issubclass(value if isinstance(value, type) else type(value), Foldable)


def _hint(wanted: str, names: Iterable[str]) -> str:
    by_lower = {name.lower(): name for name in names}
    if close := difflib.get_close_matches(wanted.lower(), by_lower):
        return f" Did you mean {', '.join(by_lower[name] for name in close)}?"
    return f" The choices are {', '.join(sorted(by_lower.values()))}." if by_lower else ""
