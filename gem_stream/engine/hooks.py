"""Calls a reducer's hooks. Each hook that a reducer defines is called, or is an error."""

import heapq
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from gem_stream.engine.faults import AT_TICK
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import ENTITY_KINDS
from gem_stream.events.selection import Selection
from gem_stream.game.entity import FigureChange
from gem_stream.game.figures import figures
from gem_stream.game.lookups import DEATHS
from gem_stream.game.view import Game

if TYPE_CHECKING:
    from gem_stream.engine.reducer import Reducer

# For each hook: the kinds of event that it gets, and the part of the selection that brings them.
_HOOKS = {
    "on_create": (("created",), "classes"),
    "on_entity": (ENTITY_KINDS, "classes"),
    "on_combat": (("combat",), "combat"),
    "on_message": (("message",), "messages"),
    "on_modifier": (("modifier",), "modifiers"),
    "on_figure": (("figure",), "figures"),
    "on_death": (("death",), ""),
    "on_gap": (("gap",), ""),
    "on_keyframe": (("keyframe",), ""),
    "on_roster": (("roster",), ""),
}


class _Hook(NamedTuple):
    name: str
    takes_game: bool
    is_by_keyword: bool


@cache
def _hooks_of(kind: type) -> tuple[_Hook, ...]:
    return tuple(_hook(name, getattr(kind, name)) for name in _HOOKS if getattr(kind, name, None))


def _hook(name: str, method: Callable[..., None]) -> _Hook:
    """Finds the parameter for the game: one after the event, unless it has some other default."""
    later = list(inspect.signature(method).parameters.values())[3:]
    plain = [each for each in later if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    game = next((each for each in plain if each.default is each.empty or each.name == "game"), None)
    by_keyword = game is not None and (game.kind is game.KEYWORD_ONLY or game is not later[0])
    return _Hook(name, game is not None, by_keyword)


def full_selection(reducer: "Reducer[Any, Any]") -> Selection:
    """A reducer's selection, with the lookups that its hooks imply."""
    kind: type = type(reducer)
    selection, hooks = reducer.selection, _hooks_of(kind)
    implied = [DEATHS] * any(hook.name == "on_death" for hook in hooks)
    implied += [figures(*selection.figures)] * bool(selection.figures)
    implied += [Selection()] * any(hook.takes_game or hook.name == "on_create" for hook in hooks)
    if not implied:
        return selection
    return msgspec.structs.replace(selection, looks_up=(*selection.parts()[1:], *implied))


def check_hooks(reducer: "Reducer[Any, Any]") -> None:
    """Refuse a hook that no event reaches, and events that no hook takes: both would be silent."""
    kind: type = type(reducer)
    name, selection, hooks = kind.__name__, reducer.selection, [h.name for h in _hooks_of(kind)]
    if not isinstance(selection, Selection):
        raise UsageError(f"the selection of {name} must be a gs.Selection")
    # A reducer that builds its selection from its arguments may leave entities or combat out.
    may_idle = ("classes", "combat") if "selection" in vars(reducer) else ()
    for hook in hooks:
        part = _HOOKS[hook][1]
        is_chosen = part in may_idle and (selection.classes or selection.combat)
        if part and not getattr(selection, part) and not is_chosen:
            raise UsageError(f"{name} has {hook}, but no {part} in its selection")
    if stray := _stray_hooks(kind):
        raise UsageError(f"{name} has {stray[0]}, but the hooks are {', '.join(_HOOKS)}")
    if skipped := _skipped_hooks(kind):
        raise UsageError(
            f"{name} has {skipped[0]}, but its fold never calls the hooks. "
            "Add super().fold(state, batch) to it."
        )
    if _own_folds(kind) or set(hooks) - {"on_gap", "on_keyframe", "on_roster"}:
        return
    for hook, (_, part) in reversed(_HOOKS.items()):
        if part and getattr(selection, part):
            raise UsageError(f"{name} selects {part}, but has no fold or {hook} to take them")


@cache
def _stray_hooks(kind: type) -> list[str]:
    """The methods that are named like hooks, but that are none and that no method mentions."""
    alike = [name for name in dir(kind) if name.startswith("on_") and name not in _HOOKS]
    methods = (method for base in kind.__mro__ for method in vars(base).values() if alike)
    words = {word for method in methods for word in _words_in(method)}
    starts = tuple(word for word in words if word.endswith("_"))  # as in f"on_{entry.type}"
    unused = (name for name in alike if name not in words and not name.startswith(starts))
    return [name for name in unused if callable(getattr(kind, name))]


@cache
def _skipped_hooks(kind: type) -> list[str]:
    """The hooks that a `fold` neither calls nor hands on to. It may replace those of its bases.

    A fold may skip any batch, so no run could show this in time. The code's names have to tell.
    """
    bases = {"super", *(base.__name__ for base in kind.__mro__)}
    for base in _own_folds(kind):
        reached, called = [_words_in(vars(base)["fold"])], {"fold"}
        for words in reached:  # it grows by each helper that the fold calls
            reached += [_words_in(getattr(kind, name, None)) for name in words - called]
            called |= words
        if not any("fold" in words and words & bases for words in reached):
            newer = kind.__mro__[: kind.__mro__.index(base) + 1]
            own = {name for each in newer for name in vars(each)}
            return [hook.name for hook in _hooks_of(kind) if hook.name in own - called]
    return []


def _own_folds(kind: type) -> list[type]:
    """The classes that replace `Reducer.fold`, from the newest."""
    return [base for base in kind.__mro__ if "fold" in vars(base)][:-1]


def _words_in(method: Any) -> set[str]:
    """The names and the texts in a method's code. Any other value has none."""
    method = inspect.unwrap(method) if callable(method) else None
    codes, words = [method.__code__] if inspect.isfunction(method) else [], set[str]()
    for code in codes:  # it grows by each comprehension and inner function
        codes += filter(inspect.iscode, code.co_consts)
        words.update(code.co_names, (each for each in code.co_consts if isinstance(each, str)))
    return words


def call_hooks(reducer: "Reducer[Any, Any]", state: Any, batch: Batch) -> None:
    kind: type = type(reducer)
    by_kind: dict[str, list[tuple[Callable[..., None], _Hook]]] = {}
    for hook in _hooks_of(kind):
        for event_kind in _HOOKS[hook.name][0]:
            by_kind.setdefault(event_kind, []).append((getattr(reducer, hook.name), hook))
    step = game_step = -1
    try:
        for step, event in _events(batch, by_kind, reducer.selection):
            for method, (name, takes_game, is_by_keyword) in by_kind[event.kind]:
                if not takes_game and name != "on_create":
                    method(state, event)
                    continue
                if step != game_step:
                    game, game_step = batch.game.at(step), step
                subject = game.entity(event) if name == "on_create" else event
                if is_by_keyword:
                    method(state, subject, game=game)
                elif takes_game:
                    method(state, subject, game)
                else:
                    method(state, subject)
    except Exception as error:
        if step >= 0:
            vars(error).setdefault(AT_TICK, int(batch.steps.tick[step]))
        raise


def _events(batch: Batch, kinds: Iterable[str], selection: Selection) -> Iterable[tuple[int, Any]]:
    """The step and the event, for each that a hook takes."""
    kinds = set(kinds)
    streams: list[Iterable[tuple[int, Any]]] = [batch.events_by_step(kinds)]
    if "figure" in kinds:
        streams += (_figure_changes(batch.game, name) for name in selection.figures)
    if "death" in kinds:
        streams.append((death.game.step, death) for death in batch.game.deaths())
    return heapq.merge(*streams, key=itemgetter(0)) if len(streams) > 1 else streams[0]


def _figure_changes(game: Game, name: str) -> Iterator[tuple[int, FigureChange]]:
    changes = game.figure_changes(name)
    columns = changes.step, changes.slot, changes.before, changes.after
    for step, slot, before, after in zip(*(each.tolist() for each in columns), strict=True):
        then = game.at(step)
        if after == after and (player := then.player(slot)):
            known = before if before == before else None
            yield step, FigureChange(name, player, known, after, then.raw_s)
