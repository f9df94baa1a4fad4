"""What a reducer is."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from gem_stream.events.batch import Batch
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection

State = TypeVar("State")
R = TypeVar("R", covariant=True)


class Reducer(Generic[State, R]):
    """A fold over the stream. Its attributes are parameters; all that changes is in the state."""

    selection: Selection = Selection()

    def start(self) -> State:
        """A new state: arrays, msgspec structs and plain containers, so that it can be saved."""
        raise NotImplementedError

    def fold(self, state: State, batch: Batch) -> None:
        """Change the state by one batch, which holds the selection and no more."""
        raise NotImplementedError

    def is_done(self, state: State) -> bool:
        """True once no later batch can change the result; the decoder then skips its classes."""
        return False

    def result(self, state: State, match: Match) -> R:
        """The result so far. It may be asked for at any moment, and must not change the state."""
        raise NotImplementedError


class Composition(Generic[R]):
    """A pure function of other reducers' results. Equal parts are folded once."""

    def parts(self) -> Sequence["Reducer[Any, Any] | Composition[Any]"]:
        raise NotImplementedError

    def combine(self, results: Sequence[Any], match: Match) -> R:
        """`results` are in the order of `parts`."""
        raise NotImplementedError
