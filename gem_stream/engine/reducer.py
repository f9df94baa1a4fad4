"""What a reducer is: a selection, its tables, and hooks or a fold that fill them."""

import copy
import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, cast

import msgspec

from gem_stream.engine.hooks import call_hooks, check_hooks, full_selection
from gem_stream.engine.results import TableResult, Wanted, sifted
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.lacks import Miss
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

if TYPE_CHECKING:  # with defaults, `class Mine(gs.Reducer)` needs no type arguments
    import typing_extensions

    S = typing_extensions.TypeVar("S", default=Any)
    R = typing_extensions.TypeVar("R", covariant=True, default=Any)
    Typed = typing_extensions.TypeVar("Typed", bound=TableResult, default=TableResult)
else:
    S, R, Typed = TypeVar("S"), TypeVar("R", covariant=True), TypeVar("Typed")


class State(msgspec.Struct, dict=True, kw_only=True):
    """The state of a reducer that declares `tables`. Each table is an attribute of its name.

    To remember more, subclass it inside the reducer, as `State`, with a default for each field.
    """

    tables: dict[str, Rows] = {}

    def __init_subclass__(cls) -> None:
        """A value with no type is no field: all runs would share it, and no checkpoint hold it."""
        for name, value in vars(cls).items():
            is_data = not (name.startswith("__") or callable(value) or hasattr(value, "__get__"))
            if is_data and name not in inspect.get_annotations(cls):
                example = f"{name}: {type(value).__name__} = ..."
                raise TypeError(f"a field of {cls.__qualname__} needs a type, as in `{example}`")

    def __post_init__(self) -> None:
        """A default such as an array or a Counter is copied, or else all runs would share it."""
        defaults = zip(self.__struct_fields__[::-1], self.__struct_defaults__[::-1], strict=False)
        for name, default in defaults:
            if getattr(self, name) is default:
                setattr(self, name, copy.deepcopy(default))
        vars(self).update(self.tables)

    if TYPE_CHECKING:

        def __getattr__(self, table: str) -> Rows: ...


class Foldable(Generic[R]):
    """A reducer or a composition: whatever `gs.fold` takes.

    tables: a `gs.Rows` or `gs.Sums` for each table that it gives, by name.
    view: the class that shows them, or its place (`.views:MineView`) to import when needed.
    """

    tables: Mapping[str, Rows] = {}
    view: Any = None

    def label(self) -> str:
        """Its name in messages, and the name of its table if it gives only rows."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__).lower()

    def tabulate(
        self,
        match: Match,
        tables: Mapping[str, Rows | Table],
        warnings: Iterable[str | Miss] = (),
        kind: type[Typed] = TableResult,  # type: ignore[assignment]
        /,
        **fields: Any,
    ) -> Typed:
        """A result of the declared tables, less those whose needs the source lacks.

        `kind` is a subclass of `gs.TableResult`, if there are `fields` to give beside the tables.
        """
        own = [full_selection(self)] if isinstance(self, Reducer) else []
        wanted = [
            Wanted(name, tables[name], each.needs or (), each.without, own * (each.needs is None))
            for name, each in self.tables.items()
            if name in tables
        ]
        return sifted(kind, match, wanted, warnings, view=_view_of(self), **fields)


def _view_of(foldable: Foldable[Any]) -> Any:
    """A place that starts with a dot lies beside the class that names it."""
    if not isinstance(view := foldable.view, str):
        return view
    owner = next((kind for kind in type(foldable).__mro__ if "view" in vars(kind)), type(foldable))
    return owner.__module__.rpartition(".")[0] + view if view.startswith(".") else view


class Refold(NamedTuple):
    """What `upgrade` returns for a state that is usable, but that a corrected rule did not make.

    The run goes on from `fallback`, with a warning, if it cannot fold the match again.
    """

    fallback: Any


class Reducer(Foldable[R], Generic[S, R]):
    """A fold over the stream. Its attributes are parameters; all that changes is in the state.

    Declare `tables`, or `columns` and `key` for a single one, or else define `start` and `result`.
    Then define hooks for rare events, or `fold` for frequent ones. Each hook takes the state, its
    event and, if it wants, the game as it is after the event's step. Within a step they come in
    this order:

    on_gap: some of the match is lost.
    on_keyframe: all entities are created anew, as after a gap. Those that are gone get no event.
    on_roster: a player, a pick or a real hero changed.
    on_create, on_entity: an entity of a selected class was created; any event of such an entity.
    on_combat, on_message, on_modifier: a selected entry, message or modifier.
    on_figure: one of the selection's `figures` changed for a player.
    on_death: a player's hero died, as the scoreboard counts.

    ends_with_match: a replay runs on for minutes after the Ancient falls. If this is set, the step
        in which it falls is the reducer's last.
    """

    selection: Selection = Selection()
    ends_with_match: bool = False
    state_version: ClassVar[int] = 1  # raise it when older checkpoints need `upgrade`

    def start(self) -> S:
        """A new state: arrays, msgspec structs and plain containers, so that it can be saved."""
        if (rows := _single_table(self)) is not None:
            return cast(S, rows)
        if not self.tables:
            raise NotImplementedError(
                f"{type(self).__name__} needs tables, a dict of columns, or a method start(self)"
            )
        return cast(S, new_state(getattr(self, "State", State), self.tables))

    def fold(self, state: S, batch: Batch) -> None:
        """Change the state by one batch, which holds the selection and no more."""
        call_hooks(self, state, batch)

    def is_done(self, state: S) -> bool:
        """True once no later batch can change the result; the decoder then skips its classes."""
        return False

    def result(self, state: S, match: Match) -> R:
        """The result so far. It may be asked for at any moment, and must not change the state."""
        if isinstance(state, Rows):
            return cast(R, state.table(match))
        if not isinstance(state, State):
            raise NotImplementedError(
                f"{type(self).__name__} needs a method result(self, state, match)"
            )
        return cast(R, self.tabulate(match, state.tables))

    def result_basis(self, state: S) -> object:
        """For a costly result that the clock does not alter: a value that changes when it does.

        `result` is not called again while this value and the match's facts stay the same. With
        None it always is.
        """
        return None

    def check(self, state: S) -> None:
        """Raise ValueError if a state from a checkpoint would take a kernel out of bounds."""

    def upgrade(self, saved: Any, version: int) -> S | Refold | None:
        """A state made from one of an earlier `state_version`, whose structs come as dicts.

        It is used only where the match cannot be folded again. None refuses the checkpoint then.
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


def check_foldable(given: Any) -> None:
    if isinstance(given, type) and issubclass(given, Foldable):
        raise UsageError(f"{given.__name__} is a class. Pass an instance: {given.__name__}()")
    if not isinstance(given, Reducer | Composition):
        raise UsageError(f"{given!r:.80} is not a gs.Reducer or a gs.Composition")
    if isinstance(given, Reducer):
        check_hooks(given)


def new_state(kind: Any, tables: Any) -> State:
    """A state of this kind, with an empty table for each one that is declared."""
    if not (isinstance(tables, Mapping) and all(isinstance(t, Rows) for t in tables.values())):
        raise TypeError("tables must be a dict with a gs.Rows or a gs.Sums for each name")
    if not (isinstance(kind, type) and issubclass(kind, State)):
        raise TypeError("State must be a subclass of gs.State")
    if taken := tables.keys() & kind.__struct_fields__:
        raise TypeError(f"{min(taken)} names both a table and a field of the state")
    return kind(tables={name: each.empty() for name, each in tables.items()})


def _single_table(foldable: Foldable[Any]) -> Rows | None:
    columns = getattr(foldable, "columns", None)
    return Rows(columns, getattr(foldable, "key", ())) if isinstance(columns, Mapping) else None


def declared_tables(foldable: Foldable[Any]) -> Mapping[str, Rows] | None:
    """Its tables, with no match at hand. None if only a result can tell them."""
    if isinstance(tables := foldable.tables, Mapping) and tables:
        return tables if all(isinstance(each, Rows) for each in tables.values()) else None
    is_plain = isinstance(foldable, Reducer) and type(foldable).result is Reducer.result
    rows = _single_table(foldable) if is_plain else None
    return None if rows is None else {foldable.label(): rows}
