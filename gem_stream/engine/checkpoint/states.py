"""Each reducer's state, saved under its identity, and matched to it again."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gem_stream.engine.checkpoint import version_1
from gem_stream.engine.checkpoint.packing import StatePacker, StateUnpacker
from gem_stream.engine.checkpoint.saved import Checkpoint, SavedReducer
from gem_stream.engine.checkpoint.vocabulary import Vocabulary, field_names
from gem_stream.engine.folding import RunningReducer
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Refold
from gem_stream.errors import ReducerError, UsageError
from gem_stream.tables.rows import Rows

OTHER_CODE = (
    "it goes on from a state that other code may have made, as the source does not hold the "
    "earlier part of the match to fold it again"
)
_ADDED = "it was not in the checkpoint, and starts after it"
# Each reducer's new state and vocabulary, which cost ten times what the rest of a save does.
_MODELS: WeakKeyDictionary[RunningReducer, tuple[Any, Vocabulary]] = WeakKeyDictionary()


def save_state(node: Node, running: RunningReducer) -> SavedReducer:
    reducer, identity = running.reducer, node.identity
    if running not in _MODELS:
        new = RunningReducer(reducer, running.name).state
        _MODELS[running] = new, Vocabulary(reducer, new)
    new, vocabulary = _MODELS[running]
    try:
        _check_layout(running.state, new, "state")
        tree = StatePacker(vocabulary).pack(running.state)
    except (TypeError, ValueError, RecursionError) as error:
        cause = "it holds itself" if isinstance(error, RecursionError) else error
        raise ReducerError(
            f"the state of the reducer {running.name} cannot be saved: {cause}"
        ) from None
    code = identity.code if identity.is_certain and not running.is_doubtful else ""
    told = tuple(running.warnings), tuple(running.lacks)
    return SavedReducer(
        identity.name, identity.parameters, identity.version, tree, code, node.stretch, *told
    )


def restore_states(
    plan: Plan, running: Mapping[Node, RunningReducer], checkpoint: Checkpoint
) -> tuple[bool, str | None]:
    """Gives each reducer its saved state, in whatever order they come.

    Returns whether all are surely the same as before, and why the states cannot serve, if so.
    """
    saved = checkpoint.reducers
    is_same, refusals, left = True, [], list(saved)
    for node, each in running.items():
        namesakes = [s for s in saved if s.name == node.identity.name and s.stretch == node.stretch]
        equal = [each for each in namesakes if _has_parameters_of(node, each)]
        untaken = [s for s in equal if any(s is other for other in left)]
        own = next(iter(untaken or equal), None)
        left = [other for other in left if other is not own]
        is_same &= own is not None and own.code == node.identity.code and not own.lacks
        try:
            if own:
                _restore(node, each, own, checkpoint)
            elif namesakes:
                raise UsageError(f"its {type(node.root).__name__} had other parameters")
            elif node in plan.roots or version_1.predates(checkpoint, node):
                each.warnings, each.is_doubtful = [_ADDED], True
            else:
                raise UsageError(f"it has no state for a part of {node.name}")
        except UsageError as error:
            is_same = False
            refusals.append(str(error))
    refusals += [f"it has a state for {each.name:.40}, which would be lost" for each in left]
    return is_same and not left, next(iter(refusals), None)


def _has_parameters_of(node: Node, saved: SavedReducer) -> bool:
    if saved.code is None:
        return version_1.has_parameters_of(node.foldable, saved)
    return saved.parameters == node.identity.parameters


def _restore(
    node: Node, running: RunningReducer, saved: SavedReducer, checkpoint: Checkpoint
) -> None:
    name, reducer = type(node.root).__name__, running.reducer
    try:
        state = version_1.built_in_state(reducer, saved, checkpoint) if saved.code is None else None
        if state is None:
            state = _unpack(running, saved, name)
        reducer.check(state.fallback if isinstance(state, Refold) else state)
    except UsageError:
        raise
    except Exception as error:  # the reducer's `upgrade` and constructors may raise anything
        raise UsageError(f"the saved state does not fit today's {name}: {error!r}") from None
    is_upgraded = saved.state_version < reducer.state_version
    is_other_code = saved.code != node.identity.code and not is_upgraded
    running.is_doubtful = isinstance(state, Refold) or is_other_code
    running.warnings = [*dict.fromkeys([*saved.warnings, *[OTHER_CODE] * running.is_doubtful])]
    running.lacks = list(saved.lacks)
    running.adopt(state.fallback if isinstance(state, Refold) else state)


def _unpack(running: RunningReducer, saved: SavedReducer, name: str) -> Any:
    reducer, new = running.reducer, running.state
    unpacker = version_1.Unpacker if saved.code is None else StateUnpacker
    if saved.state_version > reducer.state_version:
        raise UsageError(f"its {name} is of a later version")
    if saved.state_version == reducer.state_version:
        state = unpacker(Vocabulary(reducer, new)).unpack(saved.state)
        _check_layout(state, new, "state")
        return state
    state = reducer.upgrade(unpacker(None).unpack(saved.state), saved.state_version)
    if state is None:
        raise UsageError(f"its {name} is of an earlier version, which today's cannot upgrade")
    return state


def _check_layout(value: Any, new: Any, where: str) -> None:
    """Refuse a state of another form than a new one. Arrays may only grow: kernels trust them."""
    if isinstance(new, np.ndarray):
        fits = isinstance(value, np.ndarray) and value.ndim == new.ndim
        fits = fits and all(np.greater_equal(value.shape, new.shape))
        if not fits or not (value.dtype == new.dtype or value.dtype.kind == new.dtype.kind == "U"):
            raise ValueError(f"{where} must stay an array of {new.dtype}, of {new.shape} or more")
    elif type(value) is not type(new):
        if where == "state":
            raise ValueError(f"the state must be a {type(new).__name__}")
    elif isinstance(new, Rows):
        if (value.columns, value.key) != (new.columns, new.key):
            raise ValueError(f"{where} must keep its columns, {list(new.columns)}")
    elif (names := field_names(type(new))) is not None:
        for name in names:
            _check_layout(getattr(value, name), getattr(new, name), f"{where}.{name}")
    elif isinstance(new, Mapping):
        if where == "state.tables" and new.keys() != value.keys():
            raise ValueError(f"it must have the tables {list(new)}")
        for key in new.keys() & value.keys():
            _check_layout(value[key], new[key], f"{where}[{key!r}]")
    elif isinstance(new, list | tuple) and len(new) == len(value):
        for place, pair in enumerate(zip(value, new, strict=True)):
            _check_layout(*pair, f"{where}[{place}]")
