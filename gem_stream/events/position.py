"""How far a stream has been taken, and how to go on from there when it is read again."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import notices_of
from gem_stream.events.facts import Facts


class Position(msgspec.Struct, frozen=True, order=True):
    """It counts by the server's tick, which every source of a match shares."""

    net_tick: int = -1  # the highest so far
    ordinal: int = 0  # the steps since it was reached, that one included: ticks can repeat

    def after(self, batch: Batch) -> "Position":
        return self.after_ticks(batch.steps.net_tick)

    def after_ticks(self, net_ticks: NDArray[np.int64]) -> "Position":
        highest = int(net_ticks.argmax())
        if net_ticks[highest] > self.net_tick:
            return Position(int(net_ticks[highest]), len(net_ticks) - highest)
        return Position(self.net_tick, self.ordinal + len(net_ticks))


START = Position()  # before the first step


class Skipper:
    """Call it on each batch of a stream that is read again. It returns what is new, or None.

    `raw_s` and `facts` are those at `position`. If the stream starts later than `position`, its
    first batch gets a gap and a keyframe notice.
    """

    def __init__(self, position: Position, raw_s: float | None, facts: Facts) -> None:
        self._target, self._before = position, (facts, raw_s)
        self._passed = START
        self.has_caught_up = position == START

    @property
    def is_behind(self) -> bool:
        """Whether the stream has yet to reach the position's tick."""
        return not self.has_caught_up and self._passed.net_tick < self._target.net_tick

    def __call__(self, batch: Batch) -> Batch | None:
        if self.has_caught_up:
            return batch
        old = self._count_old(batch.steps.net_tick)
        if old:
            self._passed = self._passed.after_ticks(batch.steps.net_tick[:old])
        if old == len(batch):
            return None
        self.has_caught_up = True
        new = batch.cut(old, len(batch))
        if self._passed.net_tick == self._target.net_tick:
            return new
        if self._passed != START and not new.is_keyframe:
            raise UsageError(
                f"the source has no packet at server tick {self._target.net_tick}, where the "
                "earlier run stopped, so it is not the source that was read then"
            )
        cause = new.gap.cause if new.gap else "the source starts after the earlier run stopped"
        notices = notices_of(new.steps, new.facts, self._before, True, cause)
        return msgspec.structs.replace(new, notices=notices)

    def _count_old(self, net_ticks: NDArray[np.int64]) -> int:
        target, passed = self._target, self._passed
        highest = np.maximum(np.maximum.accumulate(net_ticks), passed.net_tick)
        first, stop = np.searchsorted(highest, (target.net_tick, target.net_tick + 1)).tolist()
        repeats = target.ordinal - (passed.ordinal if passed.net_tick == target.net_tick else 0)
        return int(min(stop, first + repeats))
