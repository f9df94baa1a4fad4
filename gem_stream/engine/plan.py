"""Takes compositions apart into the reducers that must be folded, each once."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from gem_stream.engine.blame import blame
from gem_stream.engine.identity import key_of
from gem_stream.engine.reducer import Composition, Foldable, Reducer
from gem_stream.errors import UsageError
from gem_stream.events.selection import Selection

_MAX_DEPTH = 50


@dataclass(eq=False)
class Node:
    foldable: Foldable[Any]
    parts: list["Node"]  # of a composition


class Plan:
    def __init__(self, foldables: Iterable[Foldable[Any]]) -> None:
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
    if isinstance(given, Reducer) and not isinstance(given.selection, Selection):
        raise UsageError(f"the selection of {type(given).__name__} must be a gs.Selection")
