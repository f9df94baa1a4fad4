"""Each reducer's state, saved under its name and parameters, and matched to it again."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.checkpoint.packing import StatePacker, StateUnpacker
from gem_stream.engine.checkpoint.parameters import changed_parameters, parameters_of
from gem_stream.engine.checkpoint.vocabulary import Vocabulary, field_names
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Foldable, Refold, reducer_error
from gem_stream.engine.running_reducer import Doubt, RunningReducer
from gem_stream.errors import ReducerError, UsageError


class Described(msgspec.Struct, frozen=True):
    name: str  # of its class
    parameters: dict[str, str]


class SavedReducer(Described, frozen=True):
    state_version: int
    state: Any
    place: str = ""  # of a part in what the user passed, such as `EarlyGame/1/0`
    fingerprint: str | msgspec.UnsetType | None = msgspec.UNSET
    warnings: tuple[str, ...] = ()  # the game view's
    doubt: Doubt = Doubt.NONE


def describe_passed(plan: Plan) -> tuple[Described, ...]:
    passed = (node.foldable for node in dict.fromkeys(plan.roots))
    return tuple(Described(type(each).__name__, parameters_of(each)) for each in passed)


def save_state(node: Node, running: RunningReducer) -> SavedReducer:
    reducer = running.reducer
    new = RunningReducer(reducer, running.name).state
    try:
        _check_layout(running.state, new, "state")
        tree = StatePacker(Vocabulary(reducer, new)).pack(running.state)
    except (TypeError, ValueError, RecursionError) as error:
        cause = "it holds itself" if isinstance(error, RecursionError) else error
        raise ReducerError(
            f"the state of the reducer {running.name} cannot be saved: {cause}"
        ) from None
    return SavedReducer(
        type(reducer).__name__,
        parameters_of(reducer),
        reducer.state_version,
        tree,
        node.place,
        node.fingerprint,
        tuple(running.view_warnings),
        running.doubt,
    )


def restore_states(
    plan: Plan,
    running: Mapping[Node, RunningReducer],
    saved: Sequence[SavedReducer],
    passed: Sequence[Described] | None,
) -> None:
    """The order of the reducers does not matter. A UsageError says how they differ.

    If the user passes what was passed then, its parts may have changed since: a renamed one is
    known by its place, and a new one is folded from the start.
    """
    left = list(saved)
    found = {node: _take_equal(node, left) for node in running}
    is_only_more = (
        plan.may_be_more and not left and (passed is None or len(passed) < len(plan.roots))
    )
    if (left or not all(found.values())) and not is_only_more:
        _check_passed(plan, passed, [node for node, own in found.items() if not own], left)
    for node, own in found.items():
        renamed = (each for each in left if each.place == node.place and _fits(node.foldable, each))
        if own := own or next(renamed, None):
            _restore(node, running[node], own)
        else:
            running[node].doubt = Doubt.ADDED if is_only_more else Doubt.UNPROVEN


def _fits(foldable: Foldable[Any], saved: Described) -> bool:
    return not changed_parameters(foldable, saved.parameters)


def _take_equal(node: Node, left: list[SavedReducer]) -> SavedReducer | None:
    name = type(node.foldable).__name__
    equal = [each for each in left if each.name == name and _fits(node.foldable, each)]
    if not equal:
        return None
    own = next((each for each in equal if each.fingerprint == node.fingerprint), equal[0])
    left[:] = [each for each in left if each is not own]
    return own


def _check_passed(
    plan: Plan, passed: Sequence[Described] | None, lacking: list[Node], left: list[SavedReducer]
) -> None:
    """Raises in the user's terms, unless the reducers are those that were passed then."""
    roots = [node.foldable for node in dict.fromkeys(plan.roots)]
    names = sorted(type(each).__name__ for each in roots)
    if passed is None:  # the first checkpoints name only what is folded, private parts too
        for node in (each for each in lacking if not each.place):
            _check_parameters(node.foldable, left)
        without = sorted({node.name for node in lacking})
        how = f"has no state for {', '.join(without)}" if without else "has states for more"
        raise UsageError(f"it is of other reducers or parameters than {names}: it {how}")
    if names != (saved_names := sorted(each.name for each in passed)):
        raise UsageError(f"it is of other reducers: {saved_names!r:.200}, not {names}")
    for root in roots:
        _check_parameters(root, passed)


def _check_parameters(foldable: Foldable[Any], saved: Sequence[Described]) -> None:
    name, now = type(foldable).__name__, parameters_of(foldable)
    namesakes = (each.parameters for each in saved if each.name == name)
    then = min(namesakes, key=lambda each: len(changed_parameters(foldable, each)), default=now)
    if changed := changed_parameters(foldable, then):
        how = (f"{n!r:.40} was {then.get(n)!r:.200} and is {now.get(n)!r:.200}" for n in changed)
        raise UsageError(f"its {name} had other parameters: {'; '.join(how)}")


def _restore(node: Node, running: RunningReducer, saved: SavedReducer) -> None:
    running.view_warnings, running.doubt = list(saved.warnings), saved.doubt
    if saved.fingerprint is msgspec.UNSET:
        running.doubt = Doubt.NONE if node.fingerprint == "" else Doubt.OLDER
    elif None in (saved.fingerprint, node.fingerprint):
        running.doubt = Doubt.UNPROVEN
    elif saved.fingerprint != node.fingerprint:
        raise UsageError(
            f"its {node.passed} had other parameters: a function or an object among them has "
            "other code, or holds other values"
        )
    try:
        state = _unpack(node, running, saved)
    except _Misfit as misfit:
        if saved.fingerprint is not msgspec.UNSET:
            raise UsageError(
                f"the saved state does not fit today's {node.passed}: {misfit}"
            ) from None
        # A user's state from the first release may hold a built-in reducer's, in its old form.
        running.doubt = Doubt.UNPROVEN
        return
    if isinstance(state, Refold):
        state, running.doubt = state.fallback, running.doubt or Doubt.OLDER
    running.adopt(state)


class _Misfit(Exception):
    """A saved state has a form that today's reducer cannot take."""


def _unpack(node: Node, running: RunningReducer, saved: SavedReducer) -> Any:
    reducer, new = running.reducer, running.state
    if saved.state_version > reducer.state_version:
        raise UsageError(f"its {node.passed} is of a later version; upgrade the reducer")
    is_current = saved.state_version == reducer.state_version
    vocabulary = Vocabulary(reducer, new) if is_current else None
    try:
        state = StateUnpacker(vocabulary).unpack(_without_held_worlds(saved.state))
        if is_current:
            _check_layout(state, new, "state")
            reducer.check(state)
            return state
    except Exception as error:  # the constructors of the reducer's types may raise anything
        raise _Misfit(error) from None
    try:
        state = reducer.upgrade(state, saved.state_version)
    except Exception as error:
        if "upgrade" not in vars(type(reducer)):  # it was written for the state of a base class
            raise _Misfit(repr(error)) from None
        raise reducer_error(running.name, "to upgrade its state", error) from error
    if state is None:
        raise UsageError(
            f"its {node.passed} is of an earlier version, which today's cannot upgrade"
        )
    try:
        reducer.check(state.fallback if isinstance(state, Refold) else state)
    except ValueError as error:
        raise _Misfit(error) from None
    return state


def _without_held_worlds(tree: Any) -> Any:
    """The first checkpoints hold the entities for a window that has yet to open."""
    match tree:
        case ["record", str(name), ["inner", "before", "is_closed"], [inner, before, is_closed]]:
            if name.rstrip("'") == "WindowState":
                values = [_without_held_worlds(inner), before is None, is_closed]
                return ["record", name, ["inner", "is_open", "is_closed"], values]
    return tree


def _check_layout(value: Any, new: Any, where: str) -> None:
    """Kernels check no bounds, so an array of a new state may grow, but not change otherwise."""
    if isinstance(new, np.ndarray):
        fits = isinstance(value, np.ndarray) and value.ndim == new.ndim
        fits = fits and all(np.greater_equal(value.shape, new.shape))
        if not fits or not (value.dtype == new.dtype or value.dtype.kind == new.dtype.kind == "U"):
            raise ValueError(f"{where} must stay an array of {new.dtype}, of {new.shape} or more")
    elif type(value) is not type(new):
        if where == "state":
            raise ValueError(f"the state must be a {type(new).__name__}")
    elif (names := field_names(type(new))) is not None:
        for name in names:
            _check_layout(getattr(value, name), getattr(new, name), f"{where}.{name}")
    elif isinstance(new, Mapping):
        for key in new.keys() & value.keys():
            _check_layout(value[key], new[key], f"{where}[{key!r}]")
    elif isinstance(new, list | tuple) and len(new) == len(value):
        for place, pair in enumerate(zip(value, new, strict=True)):
            _check_layout(*pair, f"{where}[{place}]")
