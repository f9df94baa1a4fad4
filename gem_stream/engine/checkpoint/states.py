"""One reducer's state, saved under the reducer's name and parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.blame import blame
from gem_stream.engine.checkpoint.packing import Packer, Unpacker
from gem_stream.engine.checkpoint.vocabulary import Vocabulary, field_names
from gem_stream.engine.folding import Folding
from gem_stream.engine.identity import changed_parameters, parameters_of
from gem_stream.engine.reducer import Reducer
from gem_stream.errors import ReducerError, UsageError


class SavedReducer(msgspec.Struct, frozen=True):
    name: str  # of its class
    parameters: dict[str, str]
    state_version: int
    state: Any


def save_state(folding: Folding) -> SavedReducer:
    reducer = folding.reducer
    new = Folding(reducer).state
    try:
        _check_layout(folding.state, new, "state")
        tree = Packer(Vocabulary(reducer, new)).pack(folding.state)
    except (TypeError, ValueError, RecursionError) as error:
        cause = "it holds itself" if isinstance(error, RecursionError) else error
        raise ReducerError(
            f"the state of the reducer {reducer.label()} cannot be saved: {cause}"
        ) from None
    return SavedReducer(type(reducer).__name__, parameters_of(reducer), reducer.state_version, tree)


def restore_states(foldings: Sequence[Folding], saved: Sequence[SavedReducer]) -> None:
    """The order of the reducers does not matter. A UsageError says how they differ."""
    names = sorted(type(folding.reducer).__name__ for folding in foldings)
    if names != (saved_names := sorted(each.name for each in saved)):
        raise UsageError(f"it is of other reducers: {saved_names!r:.200}, not {names}")
    left = list(saved)
    for folding in foldings:
        reducer = folding.reducer
        namesakes = [each for each in left if each.name == type(reducer).__name__]
        own = min(namesakes, key=lambda each: len(_differences(reducer, each)))
        if differences := _differences(reducer, own):
            raise UsageError(f"its {own.name} had other parameters: {'; '.join(differences)}")
        left = [each for each in left if each is not own]
        folding.adopt(_restore(reducer, folding.state, own))


def _differences(reducer: Reducer[Any, Any], saved: SavedReducer) -> list[str]:
    now, then = parameters_of(reducer), saved.parameters
    return [
        f"{name!r:.40} was {then.get(name)!r:.200} and is {now.get(name)!r:.200}"
        for name in changed_parameters(reducer, then)
    ]


def _restore(reducer: Reducer[Any, Any], new: Any, saved: SavedReducer) -> Any:
    if saved.state_version > reducer.state_version:
        raise UsageError(f"its {saved.name} is of a later version; upgrade the reducer")
    is_current = saved.state_version == reducer.state_version
    vocabulary = Vocabulary(reducer, new) if is_current else None
    try:
        state = Unpacker(vocabulary).unpack(saved.state)
        if is_current:
            _check_layout(state, new, "state")
            reducer.check(state)
            return state
    except Exception as error:  # the constructors of the reducer's types may raise anything
        raise UsageError(f"the saved state does not fit today's {saved.name}: {error}") from None
    try:
        state = reducer.upgrade(state, saved.state_version)
    except Exception as error:
        raise blame(reducer.label(), "to upgrade its state", error) from error
    if state is None:
        raise UsageError(f"its {saved.name} is of an earlier version, which today's cannot upgrade")
    return state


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
