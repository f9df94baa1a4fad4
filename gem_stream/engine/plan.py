"""Takes compositions and windows apart into the reducers that must be folded, each once."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gem_stream.engine.faults import reducer_error
from gem_stream.engine.identity import Identity, identity_of, key_of
from gem_stream.engine.loading import load_reducers
from gem_stream.engine.reducer import Composition, Foldable, check_foldable
from gem_stream.engine.window import WHOLE, Stretch, Window
from gem_stream.errors import UsageError

_MAX_DEPTH = 50


@dataclass(eq=False)
class Node:
    """A reducer or a composition, with the stretch of time that it sees."""

    foldable: Foldable[Any]
    stretch: Stretch  # of all the windows around it
    parts: list["Node"]  # of a composition
    root: Foldable[Any]  # what the user passed: this, or else the first that has it as a part

    @property
    def name(self) -> str:
        """For messages, which name only what the user knows."""
        return self.root.label()

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.foldable)

    def with_parts(self) -> Iterator["Node"]:
        """Its parts at any depth, and then itself."""
        for part in self.parts:
            yield from part.with_parts()
        yield self


class Plan:
    """`roots` has a node for each reducer that was passed, and `nodes` has each distinct one."""

    def __init__(self, foldables: Iterable[Foldable[Any] | str]) -> None:
        if not isinstance(foldables, Iterable) or isinstance(foldables, str):
            raise UsageError(f"the reducers are a list, such as [Mine()], not {foldables!r:.80}")
        self._by_key: dict[Hashable, Node] = {}
        self.roots = [self._add(each, WHOLE, each, 0) for each in load_reducers(foldables)]
        self.nodes = list(self._by_key.values())  # a part comes before its whole
        for node in self.roots:
            node.root = node.foldable

    def _add(
        self, foldable: Foldable[Any], stretch: Stretch, root: Foldable[Any], depth: int
    ) -> Node:
        check_foldable(foldable)
        if depth > _MAX_DEPTH:
            raise UsageError(f"the composition {foldable.label()} is a part of itself")
        stretch &= foldable.stretch if isinstance(foldable, Window) else WHOLE
        key = key_of(foldable), stretch
        if key not in self._by_key:
            try:
                parts = list(foldable.parts()) if isinstance(foldable, Composition) else []
            except Exception as error:
                raise reducer_error(foldable.label(), "to name its parts", error) from error
            nodes = [self._add(part, stretch, root, depth + 1) for part in parts]
            self._by_key[key] = Node(foldable, stretch, nodes, root)
        return self._by_key[key]
