"""Takes compositions apart into the reducers that must be folded, each once."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from gem_stream.engine.blame import blame
from gem_stream.engine.identity import key_of
from gem_stream.engine.reducer import Composition, Foldable, Reducer, defines
from gem_stream.errors import UsageError
from gem_stream.events.selection import Selection

_MAX_DEPTH = 50


@dataclass(eq=False)
class Node:
    foldable: Foldable[Any]
    parts: list["Node"]  # of a composition


class Plan:
    def __init__(self, foldables: Iterable[Foldable[Any]]) -> None:
        if not isinstance(foldables, Iterable) or isinstance(foldables, str):
            raise UsageError(
                f"the reducers are a list, such as [MyReducer()], not {foldables!r:.80}"
            )
        self._by_key: dict[Hashable, Node] = {}
        self.roots = [self._add(each, 0) for each in foldables]
        self.nodes = list(self._by_key.values())  # a part comes before its whole

    def _add(self, foldable: Foldable[Any], depth: int) -> Node:
        check_foldable(foldable)
        if depth > _MAX_DEPTH:
            raise UsageError(f"the composition {foldable.label()} is a part of itself")
        key = key_of(foldable)
        if key not in self._by_key:
            try:
                parts = list(foldable.parts()) if isinstance(foldable, Composition) else []
            except Exception as error:
                raise blame(foldable.label(), "to name its parts", error) from error
            self._by_key[key] = Node(foldable, [self._add(part, depth + 1) for part in parts])
        return self._by_key[key]


def check_foldable(given: Any) -> None:
    if isinstance(given, type) and issubclass(given, Foldable):
        raise UsageError(f"{given.__name__} is a class. Pass an instance: {given.__name__}()")
    if not isinstance(given, Reducer | Composition):
        raise UsageError(f"{given!r:.80} is not a gs.Reducer or a gs.Composition")
    if isinstance(given, Reducer):
        _check_selection(given)


def _check_selection(reducer: Reducer[Any, Any]) -> None:
    """A misspelt hook or a forgotten selection would give an empty result, and no word why."""
    name, selection = type(reducer).__name__, reducer.selection
    if not isinstance(selection, Selection):
        raise UsageError(f"the selection of {name} must be a gs.Selection")
    hooks = {"on_entity": selection.classes, "on_combat": selection.combat}
    defined = [hook for hook in hooks if defines(reducer, hook)]
    if defined and not any(hooks.values()):
        raise UsageError(f"{name} has {defined[0]}, but no classes or combat in its selection")
    if any(hooks.values()) and not defined and not defines(reducer, "fold"):
        raise UsageError(f"{name} has a selection, but no fold, on_entity or on_combat to take it")
