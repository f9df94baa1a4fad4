"""Takes compositions apart into the reducers that must be folded, each once."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gem_stream.engine.checkpoint.parameters import key_of
from gem_stream.engine.fingerprint import fingerprint
from gem_stream.engine.loading import load_reducers
from gem_stream.engine.reducer import (
    Composition,
    Foldable,
    Reducer,
    defines,
    hooks_of,
    reducer_error,
)
from gem_stream.engine.registry import Defaults
from gem_stream.errors import UsageError
from gem_stream.events.selection import Selection

_MAX_DEPTH = 50


@dataclass(eq=False)
class Node:
    foldable: Foldable[Any]
    parts: list["Node"]  # of a composition
    root: Foldable[Any]  # what the user passed: this, or else the first that has it as a part
    place: str  # of a part in that root, such as `EarlyGame/1/0`; else empty

    @property
    def name(self) -> str:
        """For messages, which name only what the user knows."""
        return self.root.label()

    @property
    def passed(self) -> str:
        return type(self.root).__name__

    @cached_property
    def fingerprint(self) -> str | None:
        return fingerprint(self.foldable)


class Plan:
    def __init__(self, foldables: Iterable[Foldable[Any] | str]) -> None:
        if not isinstance(foldables, Iterable) or isinstance(foldables, str):
            raise UsageError(f"the reducers are a list, such as [Mine()], not {foldables!r:.80}")
        self._by_key: dict[Hashable, Node] = {}
        self.may_be_more = isinstance(foldables, Defaults)  # than an earlier checkpoint has
        self.roots = [self._add(each, each, ()) for each in load_reducers(foldables)]
        self.nodes = list(self._by_key.values())  # a part comes before its whole
        for node in self.roots:
            node.root, node.place = node.foldable, ""

    def _add(self, foldable: Foldable[Any], root: Foldable[Any], path: tuple[int, ...]) -> Node:
        check_foldable(foldable)
        if len(path) > _MAX_DEPTH:
            raise UsageError(f"the composition {foldable.label()} is a part of itself")
        key = key_of(foldable)
        if key not in self._by_key:
            try:
                parts = list(foldable.parts()) if isinstance(foldable, Composition) else []
            except Exception as error:
                raise reducer_error(foldable.label(), "to name its parts", error) from error
            nodes = [self._add(part, root, (*path, at)) for at, part in enumerate(parts)]
            place = "/".join(map(str, (type(root).__name__, *path)))
            self._by_key[key] = Node(foldable, nodes, root, place)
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
    defined = [hook for hook in hooks_of(reducer) if hook not in ("on_gap", "on_roster")]
    has_events = selection.classes or selection.combat
    idle = [hook for hook in defined if hook in ("on_create", "on_entity", "on_combat")]
    if idle and not has_events:
        raise UsageError(f"{name} has {idle[0]}, but no classes or combat in its selection")
    if defined or defines(type(reducer), "fold"):
        return
    for hook in "on_create", "on_death":
        if defines(type(reducer), hook):
            raise UsageError(f"{hook} of {name} needs a last parameter named game")
    if has_events:
        raise UsageError(f"{name} has a selection, but no fold, on_entity or on_combat to take it")
    if selection.messages or selection.modifiers:
        hook = "on_message" if selection.messages else "on_modifier"
        raise UsageError(f"{name} has a selection, but no fold or {hook} to take it")
