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

    To remember more, subclass it inside the reducer, under the name `State`. Each field needs a
    type and a default, of which each run gets its own copy:

        class State(gs.State):
            died_s: dict[int, float] = {}

    Only fields and tables are saved in a checkpoint. `gs.Run` lists what a field may hold.
    """

    tables: dict[str, Rows] = {}

    def __init_subclass__(cls) -> None:
        """Refuse a value with no type: all runs would share it, and no checkpoint hold it."""
        for name, value in vars(cls).items():
            is_data = not (name.startswith("__") or callable(value) or hasattr(value, "__get__"))
            if is_data and name not in inspect.get_annotations(cls):
                example = f"{name}: {type(value).__name__} = ..."
                raise TypeError(f"a field of {cls.__qualname__} needs a type, as in `{example}`")

    def __post_init__(self) -> None:
        """Copy each default, such as an array or a Counter, so that runs do not share it."""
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
        """Its name in messages, and of its only table. By default the class's, in snake case."""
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
        """A `gs.TableResult` of the declared tables, less those whose needs the source lacks.

        Call it in a `result` or a `combine` that works a table out at the end.

        tables: the `gs.Rows` or `gs.Table` for each declared name.
        warnings: texts or `gs.Miss` values about the rows. They are dropped if no table stands.
        kind, fields: a subclass of `gs.TableResult` and its fields, to give more than tables.
        """
        own = [full_selection(self)] if isinstance(self, Reducer) else []
        wanted = [
            Wanted(name, tables[name], each.needs or (), each.without, own * (each.needs is None))
            for name, each in self.tables.items()
            if name in tables
        ]
        return sifted(kind, match, wanted, warnings, view=view_of(self), **fields)


def view_of(foldable: Foldable[Any]) -> Any:
    """The view's class or its full place. A leading dot means the package that names it."""
    if not (isinstance(view := foldable.view, str) and ":" in view):
        return view if isinstance(view, type) else None
    owner = next((kind for kind in type(foldable).__mro__ if "view" in vars(kind)), type(foldable))
    return owner.__module__.rpartition(".")[0] + view if view.startswith(".") else view


class Refold(NamedTuple):
    """What `upgrade` returns for a state that can be used, but that today's rules would not make.

    The run goes on from the state `fallback`, with a warning, if it cannot fold the match again.
    """

    fallback: Any


class Reducer(Foldable[R], Generic[S, R]):
    """A question about a match: it selects events, folds them into a state, and gives a result.

        class Deaths(gs.Reducer):
            columns = {"time_s": gs.GameTime, "slot": gs.Slot}

            def on_death(self, rows, death, game):
                rows.add(time_s=game, slot=death.victim)

    Its attributes are parameters. Keep all that changes in the state, so that one reducer serves
    any number of matches. For annotations, write `gs.Reducer[State, Result]`.

    selection: a `gs.Selection` of the events that it gets, and of what it looks up in the game. A
        class that a narrowed log did not record is an error, unless the reducer has `tables` or the
        selection `is_optional`.
    ends_with_match: whether the step in which the Ancient falls is its last. A replay runs on for
        minutes after that, and has the post-game summary then.
    view: the `gem_stream.views.View` class that shows its tables, or a place such as
        ".views:MineView", which is imported when it is needed. With one, a result that is no
        `gs.Result` comes as a `gs.TableResult`.
    state_version: raise it when the state of an older checkpoint needs `upgrade`.

    Say what the state and the result are in one of three ways:

    columns, key: the arguments of one `gs.Rows`. That is the state, and the result is a `gs.Table`.
    tables, State: a `gs.Rows` or `gs.Sums` for each name, and a `gs.State` for whatever else it
        remembers. The result is a `gs.TableResult`.
    start, result: methods, for any other state and result.

    Then define hooks for rare events, or `fold` for frequent ones. A hook takes the state, its
    event and, if it has a third parameter, the `gs.Game` as it is after the event's step. Within a
    step, the hooks are called in this order:

    on_gap: with a `gs.Gap`. All since its `from_raw_s` is lost, so forget what you know of
        entities.
    on_keyframe: all entities are about to be created anew, as after a gap. Those that are gone get
        no event.
    on_roster: with a `gs.RosterChange`, when a player, a pick or a real hero's entity has changed.
    on_create: with a `gs.Entity` of a selected class that was created, or that a keyframe lists.
        Its `is_spawn` tells which.
    on_entity: with a `gs.Created`, `gs.Updated`, `gs.Left` or `gs.Deleted` of a selected class.
    on_combat, on_message, on_modifier: with a selected `gs.CombatEntry`, `gs.Message` or
        `gs.Modifier`.
    on_figure: with a `gs.FigureChange` of one of the selection's `figures`.
    on_death: with a `gs.Death` of a player's hero, as the scoreboard counts. It needs no selection.

    A hook that no selected event can reach is an error. So is any other method `on_...` that no
    method of the class calls.
    """

    selection: Selection = Selection()
    ends_with_match: bool = False
    state_version: ClassVar[int] = 1

    def start(self) -> S:
        """A new state, which the hooks change in place. `gs.Run` lists what it may hold."""
        if (rows := _single_table(self)) is not None:
            return cast(S, rows)
        if not self.tables:
            raise NotImplementedError(
                f"{type(self).__name__} needs tables, a dict of columns, or a method start(self)"
            )
        return cast(S, new_state(getattr(self, "State", State), self.tables))

    def fold(self, state: S, batch: Batch) -> None:
        """Change the state by one `gs.Batch`, which holds the selection and no more.

        By default it calls the hooks. To have both a fold and hooks, call `super().fold(state,
        batch)`. Where batches are cut is arbitrary, so the result must not depend on that.
        """
        call_hooks(self, state, batch)

    def is_done(self, state: S) -> bool:
        """True once no later batch can change the result; the decoder then skips its classes."""
        return False

    def result(self, state: S, match: Match) -> R:
        """The result so far. It may be asked for at any moment, and must not change the state.

        `match` is the `gs.Match` as far as it was read. `gs.tables_of` lists what may be returned.
        Only a `gs.Result` can carry warnings.
        """
        if isinstance(state, Rows):
            return cast(R, state.table(match))
        if not isinstance(state, State):
            raise NotImplementedError(
                f"{type(self).__name__} needs a method result(self, state, match)"
            )
        return cast(R, self.tabulate(match, state.tables))

    def result_basis(self, state: S) -> object:
        """For a costly result that the clock does not alter: a value that changes when it does.

        A live match does not call `result` again while this value and the match's facts stay the
        same. The `version` of a `gs.Rows` is such a value. With None, it is always called.
        """
        return None

    def check(self, state: S) -> None:
        """Raise ValueError if a state from a checkpoint would take a kernel out of bounds.

        A checkpoint can be forged, and kernels check no index. Define this if a kernel indexes by a
        value in the state, or by the shape of an array that is made after `start`.
        """

    def upgrade(self, saved: Any, version: int) -> S | Refold | None:
        """Today's state, made from one that a checkpoint saved under an earlier `state_version`.

        In `saved`, structs are dicts and enums are their values. The answer is used only where the
        source starts too late to fold the match again. Wrap it in `gs.Refold` to add a warning, or
        return None to refuse the checkpoint then.
        """
        return None


class Composition(Foldable[R]):
    """A result that is computed from the results of other reducers. Define `parts` and `combine`.

    Reducers never read each other, so this is how a question uses several. Parts of one class with
    equal attributes are folded once, however many compositions name them. It may declare `tables`
    and a `view` as a `gs.Reducer` does, and fill them with `tabulate`.
    """

    def parts(self) -> Sequence[Foldable[Any]]:
        """The reducers, windows and compositions whose results it needs."""
        raise NotImplementedError(f"{type(self).__name__} needs a method parts(self)")

    def combine(self, results: Sequence[Any], match: Match) -> R:
        """The result, from those of `parts` in their order. It must not change them.

        Pass on those of their warnings that concern it. `gs.analyze` lists all of them anyway.
        """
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
    """The tables that it will give, with no match at hand. None if only a result can tell."""
    if isinstance(tables := foldable.tables, Mapping) and tables:
        return tables if all(isinstance(each, Rows) for each in tables.values()) else None
    is_plain = isinstance(foldable, Reducer) and type(foldable).result is Reducer.result
    rows = _single_table(foldable) if is_plain else None
    return None if rows is None else {foldable.label(): rows}
