"""What a reducer is, how the default `fold` calls its hooks, and how its faults are told."""

import heapq
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, cast

import msgspec

from gem_stream.engine.rows import Rows
from gem_stream.errors import ReducerError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import ENTITY_KINDS, CombatEntry, EntityEvent, Gap, RosterChange
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection
from gem_stream.game.lookups import DEATHS

State = TypeVar("State")
R = TypeVar("R", covariant=True)

_ENGINE = Path(__file__).parent
_KINDS_OF_HOOK = {
    "on_create": ("created",),
    "on_entity": ENTITY_KINDS,
    "on_combat": ("combat",),
    "on_message": ("message",),
    "on_modifier": ("modifier",),
    "on_death": ("death",),
    "on_gap": ("gap",),
    "on_roster": ("roster",),
}
_NEED_THE_GAME = "on_create", "on_death"  # without it, such a method is the user's own helper
_NEED_A_SELECTION = {"on_message": "messages", "on_modifier": "modifiers"}  # likewise


class Foldable(Generic[R]):
    """A reducer or a composition: whatever `gs.fold` takes."""

    def label(self) -> str:
        """Its name in messages, and the name of its table if it gives only rows."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()


class Refold(NamedTuple):
    """What `upgrade` returns to have the match folded again, up to the checkpoint's place.

    `fallback` is the state to go on from, with a warning, if the source starts too late for that.
    """

    fallback: Any


class Reducer(Foldable[R], Generic[State, R]):
    """A fold over the stream. Its attributes are parameters; all that changes is in the state.

    Define `fold` or some of the `on_` hooks; and `columns`, or else `start` and `result`. A hook
    with a last parameter named `game` gets the game as it is after the event's step.
    """

    selection: Selection = Selection()
    state_version: ClassVar[int] = 1  # raise it when older checkpoints need `upgrade`

    def start(self) -> State:
        """A new state: arrays, msgspec structs and plain containers, so that it can be saved."""
        if not isinstance(columns := getattr(self, "columns", None), Mapping):
            raise NotImplementedError(
                f"{type(self).__name__} needs a method start(self), or a dict of columns"
            )
        return cast(State, Rows(columns, getattr(self, "key", ())))

    def fold(self, state: State, batch: Batch) -> None:
        """Change the state by one batch, which holds the selection and no more."""
        hooks = hooks_of(self)
        for step, kind, event in _events(batch, hooks):
            for name, takes_game in hooks.items():
                if kind in _KINDS_OF_HOOK[name] and not takes_game:
                    getattr(self, name)(state, event)
                elif kind in _KINDS_OF_HOOK[name]:
                    game = batch.game.at(step)
                    subject = game.entity(event) if name == "on_create" else event
                    getattr(self, name)(state, subject, game=game)

    if TYPE_CHECKING:  # a hook may or may not take the game
        on_entity: Callable[..., None]
        on_combat: Callable[..., None]
        on_gap: Callable[..., None]
        on_roster: Callable[..., None]
    else:

        def on_entity(self, state: State, event: EntityEvent) -> None:
            """An entity of a selected class was created, updated or deleted, or left the view."""

        def on_combat(self, state: State, entry: CombatEntry) -> None:
            """A combat entry of a selected type."""

        def on_gap(self, state: State, gap: Gap) -> None:
            """Some of the match is lost. All entities are gone; live ones are created next."""

        def on_roster(self, state: State, roster: RosterChange) -> None:
            """A player, a pick or a real hero's entity changed. It precedes its step's events."""

    def is_done(self, state: State) -> bool:
        """True once no later batch can change the result; the decoder then skips its classes."""
        return False

    def result(self, state: State, match: Match) -> R:
        """The result so far. It may be asked for at any moment, and must not change the state."""
        if not isinstance(state, Rows):
            raise NotImplementedError(
                f"{type(self).__name__} needs a method result(self, state, match)"
            )
        return cast(R, state.table(match))

    def check(self, state: State) -> None:
        """Raise ValueError if a state from a checkpoint would take a kernel out of bounds."""

    def upgrade(self, saved: Any, version: int) -> State | Refold | None:
        """A state made from one of an earlier `state_version`, whose structs come as dicts.

        None refuses the checkpoint.
        """
        return None


class Composition(Foldable[R]):
    """A pure function of other reducers' results. Equal parts are folded once."""

    def parts(self) -> Sequence[Foldable[Any]]:
        raise NotImplementedError(f"{type(self).__name__} needs a method parts(self)")

    def combine(self, results: Sequence[Any], match: Match) -> R:
        """`results` are in the order of `parts`."""
        raise NotImplementedError(
            f"{type(self).__name__} needs a method combine(self, results, match)"
        )


def defines(kind: type, method: str) -> bool:
    return getattr(kind, method, None) is not getattr(Reducer, method, None)


def hooks_of(reducer: Reducer[Any, Any]) -> dict[str, bool]:
    """The hooks that it defines, and whether each takes the game."""
    kind = type(reducer)
    hooks = {n: _takes_game(getattr(kind, n)) for n in _KINDS_OF_HOOK if defines(kind, n)}
    helpers = [name for name in _NEED_THE_GAME if not hooks.get(name)]
    helpers += [n for n, part in _NEED_A_SELECTION.items() if not getattr(reducer.selection, part)]
    return {name: takes_game for name, takes_game in hooks.items() if name not in helpers}


@cache
def _takes_game(hook: Any) -> bool:
    """A hook may call its state `game`, so the parameter must not be among the first two."""
    later = list(inspect.signature(hook).parameters.values())[2:] if callable(hook) else []
    return any(each.name == "game" and each.default is each.empty for each in later)


def full_selection(reducer: Reducer[Any, Any]) -> Selection:
    """Its selection, with the lookups that its hooks imply."""
    selection, hooks = _with_borrowed_lookups(reducer), hooks_of(reducer)
    if not any(hooks.values()):
        return selection
    implied = DEATHS if "on_death" in hooks else Selection()
    return msgspec.structs.replace(selection, looks_up=(*selection.parts()[1:], implied))


def _with_borrowed_lookups(reducer: Reducer[Any, Any]) -> Selection:
    """A subclass or a wrapper that names no lookups runs the fold of one that may need some."""
    if reducer.selection.looks_up:
        return reducer.selection
    bases = (vars(base).get("selection") for base in type(reducer).__mro__)
    held = (each.selection for each in vars(reducer).values() if isinstance(each, Reducer))
    lenders = (each for each in (*bases, *held) if isinstance(each, Selection))
    lookups = tuple(part for each in lenders for part in each.parts()[1:])
    return msgspec.structs.replace(reducer.selection, looks_up=lookups)


def _events(batch: Batch, hooks: Mapping[str, bool]) -> Iterator[tuple[int, str, Any]]:
    """The step, the kind and the struct of each event that a hook takes. Deaths end their step."""
    kinds = {kind for name in hooks for kind in _KINDS_OF_HOOK[name]}
    events = ((step, event.kind, event) for step, event in batch.events_by_step(kinds))
    if "death" not in kinds:
        return events
    deaths = ((death.game.step, "death", death) for death in batch.game.deaths())
    return heapq.merge(events, deaths, key=itemgetter(0))


def reducer_error(who: str, when: str, error: BaseException) -> ReducerError:
    """Keeps a fault in a reducer's code apart from trouble with the data.

    Raise it `from error`, whose traceback now starts in the reducer's own code.
    """
    link: TracebackType | None = error.__traceback__
    while link and Path(link.tb_frame.f_code.co_filename).parent == _ENGINE:
        frame = link.tb_frame
        if frame.f_code is Reducer.fold.__code__ and "event" in frame.f_locals:
            event = getattr(frame.f_locals["event"], "entry", frame.f_locals["event"])
            when = f"at tick {event.tick}"  # a hook: we know the very event
        link = link.tb_next
    error.with_traceback(link)
    summary = f"{type(error).__name__}: {error}".strip(": \n").splitlines()[0]
    return ReducerError(f"the reducer {who} failed {when}: {summary}")
