"""Shows a reducer only a stretch of game time."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, cast

import msgspec
import numpy as np

from gem_stream.engine.loading import load_reducer
from gem_stream.engine.reducer import Composition, Foldable, R, check_foldable
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import Horn, Keyframe, RosterChange, moment
from gem_stream.events.header_and_end import End
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.world import World, with_state_of
from gem_stream.game_time import Time, parse_time


class Stretch(msgspec.Struct, frozen=True, array_like=True):
    """From `start_s` up to, but not including, `stop_s`. None leaves that end open."""

    start_s: float | None = None
    stop_s: float | None = None

    def __and__(self, other: "Stretch") -> "Stretch":
        starts = [each for each in (self.start_s, other.start_s) if each is not None]
        stops = [each for each in (self.stop_s, other.stop_s) if each is not None]
        return Stretch(max(starts, default=None), min(stops, default=None))

    def has_started(self, time_s: float | None) -> bool:
        return self.start_s is None or _has_reached(time_s, self.start_s)

    def has_stopped(self, time_s: float | None) -> bool:
        return self.stop_s is not None and _has_reached(time_s, self.stop_s)

    def cuts(self, batch: Batch, was_started: bool) -> list[int]:
        """Where to cut a batch: at the start, after the first step inside, and at the stop."""
        starts = [] if was_started else _first_step_at(batch, self.start_s)
        return [*starts, *(step + 1 for step in starts), *_first_step_at(batch, self.stop_s)]

    def clip(self, match: Match) -> Match:
        """The match without what lies before the start."""
        first_raw_s, gaps, horn_s = match.first_raw_s, match.gaps, match.facts.horn_s
        if None not in (self.start_s, horn_s, first_raw_s, match.raw_s):
            start_raw_s = cast(float, horn_s) + cast(float, self.start_s)
            first_raw_s = min(max(cast(float, first_raw_s), start_raw_s), cast(float, match.raw_s))
            gaps = tuple(gap for gap in gaps if gap.raw_s is None or gap.raw_s >= start_raw_s)
        window = self.start_s, self.stop_s
        return msgspec.structs.replace(match, first_raw_s=first_raw_s, gaps=gaps, window=window)

    def end_before(self, batch: Batch) -> End:
        """The end of a window that closes before a batch. It is partial if that lies in a gap."""
        gap, horn_s = batch.gap, batch.facts.horn_s
        if gap is None or self.has_stopped(gap.from_raw_s and horn_s and gap.from_raw_s - horn_s):
            return End()
        return End(f"the window's end is lost in a gap before tick {gap.tick}: {gap.cause}")


WHOLE = Stretch()


class Window(Composition[R]):
    """What a reducer makes of the game time from `start_s` up to, but not including, `stop_s`.

    inner: a reducer, a composition or a reducer's name. The window's result is its result.
    start_s, stop_s: seconds from the horn, 0 or more, or text such as "6:00". None leaves that end
        open.

    The first step inside is a keyframe: it creates every live entity, as it is after that step. The
    result's `match` is the match as it stood when the window closed, so a rate divides by the time
    up to then. If every reducer of `gs.fold` is in a window, a stored source is read only from
    about the first start to the last stop.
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
        """The inner reducer's label with the window's ends, such as `deaths_from_0_to_600`."""
        start, stop = self.stretch.start_s, self.stretch.stop_s
        label = self.inner.label() + ("" if start is None else f"_from_{start:g}")
        return label + ("" if stop is None else f"_to_{stop:g}")

    def parts(self) -> Sequence[Foldable[Any]]:
        return [self.inner]

    def combine(self, results: Sequence[Any], match: Match) -> R:
        return cast(R, results[0])


def opening(before: World, step: Batch) -> Batch:
    """The step as the first of a stream: with the whole world, the horn and the roster."""
    horn_s = step.facts.horn_s
    assert horn_s is not None
    when = moment(int(step.steps.tick[0]), float(step.steps.raw_s[0]), horn_s)
    notices = Keyframe(*when), Horn(*when, horn_s), RosterChange(*when, step.facts.players)
    before.apply(step)
    keyframe = before.keyframe()
    assert keyframe
    first = with_state_of(step, keyframe)
    return msgspec.structs.replace(first, notices=(step.gap, *notices) if step.gap else notices)


def _has_reached(time_s: float | None, edge_s: float) -> bool:
    return time_s is not None and time_s >= edge_s - CLOCK_ERROR_S


def _first_step_at(batch: Batch, time_s: float | None) -> list[int]:
    """A list of the first step at that time or later. It is empty if there is none."""
    reached = () if time_s is None else batch.time_s >= time_s - CLOCK_ERROR_S
    steps: list[int] = np.flatnonzero(reached)[:1].tolist()
    return steps
