"""What a reducer is."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from gem_stream.events.batch import Batch
from gem_stream.events.event_types import ENTITY_KINDS, CombatEntry, EntityEvent, Gap, RosterChange
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection

State = TypeVar("State")
R = TypeVar("R", covariant=True)

_HOOKS = {
    **dict.fromkeys(ENTITY_KINDS, "on_entity"),
    "combat": "on_combat",
    "gap": "on_gap",
    "roster": "on_roster",
}


class Foldable(Generic[R]):
    """A reducer or a composition: whatever `gs.fold` takes."""

    def label(self) -> str:
        """Its name in messages, and the name of its table if it gives only rows."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()


class Reducer(Foldable[R], Generic[State, R]):
    """A fold over the stream. Its attributes are parameters; all that changes is in the state.

    Define `start`, `result`, and either `fold` or some of the `on_` hooks.
    """

    selection: Selection = Selection()
    state_version: ClassVar[int] = 1  # raise it when older checkpoints need `upgrade`

    def start(self) -> State:
        """A new state: arrays, msgspec structs and plain containers, so that it can be saved."""
        raise NotImplementedError(f"{type(self).__name__} needs a method start(self)")

    def fold(self, state: State, batch: Batch) -> None:
        """Change the state by one batch, which holds the selection and no more."""
        hooks = {kind: getattr(self, name) for kind, name in _HOOKS.items() if defines(self, name)}
        for event in batch.events(hooks):
            hooks[event.kind](state, event)

    def on_entity(self, state: State, event: EntityEvent) -> None:
        """An entity of a selected class was created or updated, left the view, or was deleted."""

    def on_combat(self, state: State, entry: CombatEntry) -> None:
        """A combat entry of a selected type."""

    def on_gap(self, state: State, gap: Gap) -> None:
        """Some of the match is lost. All entities are gone; those that live are created next."""

    def on_roster(self, state: State, roster: RosterChange) -> None:
        """A player, a pick or a real hero's entity changed. It comes before its tick's events."""

    def is_done(self, state: State) -> bool:
        """True once no later batch can change the result; the decoder then skips its classes."""
        return False

    def result(self, state: State, match: Match) -> R:
        """The result so far. It may be asked for at any moment, and must not change the state."""
        raise NotImplementedError(
            f"{type(self).__name__} needs a method result(self, state, match)"
        )

    def check(self, state: State) -> None:
        """Raise ValueError if a state from a checkpoint would take a kernel out of bounds."""

    def upgrade(self, saved: Any, version: int) -> State | None:
        """A state made from one of an earlier `state_version`, whose structs come as dicts.

        None refuses the checkpoint.
        """
        return None


def defines(reducer: Reducer[Any, Any], method: str) -> bool:
    return getattr(type(reducer), method) is not getattr(Reducer, method)


class Composition(Foldable[R]):
    """A pure function of other reducers' results. Equal parts are folded once."""

    def parts(self) -> Sequence[Foldable[Any]]:
        raise NotImplementedError(f"{type(self).__name__} needs a method parts(self)")

    def combine(self, results: Sequence[Any], match: Match) -> R:
        """`results` are in the order of `parts`."""
        raise NotImplementedError(
            f"{type(self).__name__} needs a method combine(self, results, match)"
        )
