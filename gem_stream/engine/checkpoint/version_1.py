"""Reads the checkpoints of version 1, which the first two releases wrote.

They name no code, so their states serve only where the match cannot be folded again.
"""

import re
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from gem_stream.engine.checkpoint.bookmark import Bookmark
from gem_stream.engine.checkpoint.packing import COLUMN_TYPES, StateUnpacker
from gem_stream.engine.checkpoint.saved import Checkpoint, SavedReducer
from gem_stream.engine.identity import attributes_of, has_default, is_record, name_of, text_of
from gem_stream.engine.plan import Node
from gem_stream.engine.reducer import Foldable, Reducer, Refold
from gem_stream.engine.registry import BUILT_IN
from gem_stream.engine.window import Stretch
from gem_stream.events.facts import Player
from gem_stream.events.selection import Selection
from gem_stream.tables.names import Names
from gem_stream.tables.rows import Rows

_TEXT = "*"  # the one parameter of a converted reducer: the whole of it, as text
_WINDOWED = re.compile(
    r"Windowed\(inner=(.*), stretch=Stretch\(start_s=(.*), stop_s=(.*)\)\)", re.S
)


def converted(checkpoint: Checkpoint) -> Checkpoint:
    """The checkpoint in today's terms.

    In version 1 a window was a reducer around its inner one, and did not keep the match that it
    closed on.
    """
    reducers, mark = tuple(map(_unwrapped, checkpoint.reducers)), checkpoint.bookmark
    if not mark or (horn_s := mark.facts.horn_s) is None or mark.raw_s is None:
        return Checkpoint(mark, reducers)
    stopped = {each.stretch for each in reducers if each.stretch.has_stopped(mark.raw_s - horn_s)}
    return Checkpoint(
        mark, reducers, tuple((each, _closed(mark, horn_s, each)) for each in stopped)
    )


def _unwrapped(saved: SavedReducer) -> SavedReducer:
    text = f"{saved.name}({', '.join(map('='.join, saved.parameters.items()))})"
    state, stretch = saved.state, saved.stretch
    while window := _WINDOWED.fullmatch(text):
        text, *ends = window.groups()
        stretch &= msgspec.convert([None if e == "None" else float(e) for e in ends], Stretch)
        state = state[3][0]
    name = text.partition("(")[0].rpartition(".")[2]
    return replace(
        saved, name=name, parameters={_TEXT: text}, state=state, stretch=stretch, code=None
    )


def _closed(mark: Bookmark, horn_s: float, stretch: Stretch) -> Bookmark:
    stop_s = stretch.stop_s or 0
    if (mark.details.duration_s or np.inf) >= stop_s:
        facts = replace(mark.facts, over=False, winner=None)
        details = replace(mark.details, duration_s=None, radiant_score=None, dire_score=None)
        mark = replace(mark, facts=facts, details=details)
    return replace(mark, raw_s=horn_s + stop_s)


def has_parameters_of(foldable: Foldable[Any], saved: SavedReducer) -> bool:
    then = saved.parameters.get(_TEXT, "").partition("(")[2]
    return re.fullmatch(_arguments(foldable) + r"\)", then) is not None


def _arguments(record: Any) -> str:
    """A pattern for its attributes' text. One that has its default may have been added since."""
    return "".join(
        f"(?:{name}={_pattern(value)}(?:, )?){'?' * _may_be_absent(record, name)}"
        for name, value in attributes_of(record).items()
    )


def _may_be_absent(record: Any, name: str) -> bool:
    newer = ("looks_up", "positions") if isinstance(record, Selection) else ("ends_with_match",)
    return name in newer or has_default(record, name)


def _pattern(value: Any) -> str:
    if is_record(value):
        return rf"{re.escape(type(value).__qualname__)}\({_arguments(value)}\)"
    if isinstance(value, list | tuple):
        return rf"\[{', '.join(map(_pattern, value))}\]"
    if isinstance(value, Mapping):
        return rf"\{{{', '.join(map(_pattern, value.items()))}\}}"
    return re.escape(name_of(value) if callable(value) else text_of(value))


def predates(checkpoint: Checkpoint, part: Node) -> bool:
    """Whether it is a checkpoint of version 1, since when a composition gained this part."""
    names = type(part.root).__name__, part.identity.name
    is_old = any(each.code is None for each in checkpoint.reducers)
    return is_old and names in import_module(f"{BUILT_IN}.version_1").LATER_PARTS


class SavedState(dict[str, Any]):
    """A state's fields, with the raw times of the horn and of the last step, and the players."""

    horn_s: float | None = None
    raw_s: float | None = None
    players: tuple[Player, ...] = ()


def built_in_state(
    reducer: Reducer[Any, Any], saved: SavedReducer, checkpoint: Checkpoint
) -> Refold | None:
    """Today's state for one of our own reducers, or a subclass. None if its layout is the same."""
    ours = [
        kind.__name__ for kind in type(reducer).__mro__ if kind.__module__.startswith("gem_stream.")
    ]
    upgrades = import_module(f"{BUILT_IN}.version_1").UPGRADES
    upgrade = next((upgrades[name] for name in ours if name in upgrades), None)
    if upgrade is None:
        return None
    state = _Plain(None).unpack(saved.state)
    if isinstance(state, dict) and (mark := checkpoint.bookmark):
        state = SavedState(state)
        state.horn_s, state.raw_s = mark.facts.horn_s, mark.raw_s
        state.players = mark.facts.players
    return Refold(upgrade(reducer, state, saved.state_version))


class Unpacker(StateUnpacker):
    """Reads the old form of rows: an array of records, one of nulls, and the distinct texts."""

    def _unpack_object(self, tree: Any) -> Any:
        match tree:
            case ["rows", list(columns), list(values)]:
                key, count, cells, null, distinct = map(self.unpack, values)
                rows, arrays = Rows({name: COLUMN_TYPES[kind] for name, kind in columns}, key), {}
                for place, name in enumerate(rows.columns):
                    own = cells[cells.dtype.names[place]][:count]
                    masked = np.ma.MaskedArray(own, null[:count, place])
                    arrays[name] = Names(own, distinct[name]) if name in distinct else masked
                rows.extend(**arrays)
                return rows
        return super()._unpack_object(tree)


class _Plain(Unpacker):
    """For the built-in reducers: structs come as dicts, and rows as a list of dicts."""

    def _unpack_object(self, tree: Any) -> Any:
        value = super()._unpack_object(tree)
        return value.as_dicts() if isinstance(value, Rows) else value
