"""Shows a reducer only a stretch of game time."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import msgspec
import numpy as np

from gem_stream.engine.loading import load_reducer
from gem_stream.engine.plan import check_foldable
from gem_stream.engine.reducer import Composition, Foldable, R, Reducer, Refold, full_selection
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import Horn, Keyframe, RosterChange, moment
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.world import World, with_state_of
from gem_stream.game_time import Time, parse_time


class Stretch(msgspec.Struct, frozen=True):
    start_s: float | None
    stop_s: float | None

    def clip(self, match: Match) -> Match:
        """The match as far as it lies inside."""
        horn_s, first, last = match.facts.horn_s, match.first_raw_s, match.raw_s
        if horn_s is None or first is None or last is None:
            return match
        last = last if self.stop_s is None else min(last, horn_s + self.stop_s)
        first = first if self.start_s is None else max(first, horn_s + self.start_s)
        ends = self.start_s, self.stop_s
        return msgspec.structs.replace(match, first_raw_s=min(first, last), raw_s=last, window=ends)


class Window(Composition[R]):
    """What `inner` makes of the game time from `start_s` up to, but not including, `stop_s`.

    None leaves that end open. The first step that `inner` sees creates every live entity.
    """

    def __init__(
        self, inner: Foldable[R] | str, start_s: Time | None = None, stop_s: Time | None = None
    ) -> None:
        self.inner: Foldable[R] = load_reducer(inner) if isinstance(inner, str) else inner
        check_foldable(self.inner)
        ends = [parse_time(each) if isinstance(each, str) else each for each in (start_s, stop_s)]
        given: list[Any] = [each for each in ends if each is not None]
        if not all(isinstance(each, Real) and float(each) >= 0 for each in given):
            raise UsageError(f"a window's ends are seconds from the horn, 0 or more, not {given}")
        if len(given) == 2 and given[0] >= given[1]:
            raise UsageError(f"a window must start before it stops, not at {start_s} and {stop_s}")
        self.stretch = Stretch(*(None if each is None else float(each) for each in ends))

    def label(self) -> str:
        start, stop = self.stretch.start_s, self.stretch.stop_s
        label = self.inner.label() + ("" if start is None else f"_from_{start:g}")
        return label + ("" if stop is None else f"_to_{stop:g}")

    def parts(self) -> Sequence[Foldable[Any]]:
        if isinstance(self.inner, Composition):
            return [
                Window(part, self.stretch.start_s, self.stretch.stop_s)
                for part in self.inner.parts()
            ]
        assert isinstance(self.inner, Reducer)
        return [Windowed(self.inner, self.stretch)]

    def combine(self, results: Sequence[Any], match: Match) -> R:
        if isinstance(self.inner, Composition):
            return self.inner.combine(results, self.stretch.clip(match))  # type: ignore[no-any-return]
        return results[0]  # type: ignore[no-any-return]


class WindowState(msgspec.Struct, dict=True):
    inner: Any
    is_open: bool  # whether its start has come
    is_closed: bool = False

    @cached_property
    def world(self) -> World:
        """The entities until it opens. It is no field: a run that resumes rebuilds it."""
        return World()


class Windowed(Reducer[WindowState, R]):
    def __init__(self, inner: Reducer[Any, R], stretch: Stretch) -> None:
        self.inner, self.stretch = inner, stretch

    @property
    def selection(self) -> Any:  # type: ignore[override]
        return full_selection(self.inner)

    @property
    def state_version(self) -> int:  # type: ignore[override]
        return self.inner.state_version

    def label(self) -> str:
        return self.inner.label()

    def start(self) -> WindowState:
        return WindowState(self.inner.start(), is_open=self.stretch.start_s is None)

    def fold(self, state: WindowState, batch: Batch) -> None:
        start, stop = 0, _first_step_at(batch, self.stretch.stop_s)
        state.is_closed = stop < len(batch)
        if not state.is_open:
            start = min(_first_step_at(batch, self.stretch.start_s), stop)
            if start:
                state.world.apply(batch.cut(0, start))
            if start < stop:
                self.inner.fold(state.inner, _opening(state.world, batch.cut(start, start + 1)))
                state.is_open, start = True, start + 1
        if start < stop and not self.inner.is_done(state.inner):
            self.inner.fold(state.inner, batch.cut(start, stop))

    def pass_over(self, state: WindowState, batch: Batch) -> None:
        """Take steps that were folded before the checkpoint."""
        if not state.is_open:
            state.world.apply(batch)
        elif isinstance(self.inner, Windowed):
            self.inner.pass_over(state.inner, batch)

    def check(self, state: WindowState) -> None:
        self.inner.check(state.inner)

    def upgrade(self, saved: Any, version: int) -> WindowState | Refold | None:
        inner = self.inner.upgrade(saved["inner"], version)
        if isinstance(inner, Refold):
            return Refold(WindowState(inner.fallback, saved["is_open"], saved["is_closed"]))
        return None if inner is None else WindowState(inner, saved["is_open"], saved["is_closed"])

    def is_done(self, state: WindowState) -> bool:
        return state.is_closed or self.inner.is_done(state.inner)

    def result(self, state: WindowState, match: Match) -> R:
        return self.inner.result(state.inner, self.stretch.clip(match))


def _first_step_at(batch: Batch, time_s: float | None) -> int:
    """The batch's length if it does not get that far."""
    if time_s is None:
        return len(batch)
    reached = np.flatnonzero(batch.time_s >= time_s - CLOCK_ERROR_S)
    return int(reached[0]) if len(reached) else len(batch)


def _opening(before: World, step: Batch) -> Batch:
    """The step as the first of a stream: with the whole world, the horn and the roster."""
    horn_s = step.facts.horn_s
    assert horn_s is not None
    when = moment(int(step.steps.tick[0]), float(step.steps.raw_s[0]), horn_s)
    notices = Keyframe(*when), Horn(*when, horn_s), RosterChange(*when, step.facts.players)
    before.apply(step)
    keyframe = before.keyframe()
    assert keyframe
    opening = with_state_of(step, keyframe)
    return msgspec.structs.replace(opening, notices=(step.gap, *notices) if step.gap else notices)
