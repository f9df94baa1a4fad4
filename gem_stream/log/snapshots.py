"""Follows the world as a log is written, to add the keyframes that seeking needs."""

from gem_stream.events.batch import Batch
from gem_stream.events.world import World
from gem_stream.wire.ids import TICKS_PER_SECOND

_SNAPSHOT_TICKS = 3 * 60 * TICKS_PER_SECOND


class Snapshots:
    def __init__(self) -> None:
        self._world = World()
        self._ticks_since = 0  # the server's, since the last place where a reader can start
        self._last_tick: int | None = None

    def apply(self, batch: Batch) -> None:
        """Give it each batch of the log, snapshots too."""
        first, last = batch.steps.net_tick[[0, -1]].tolist()
        if batch.is_keyframe or self._last_tick is None:
            self._ticks_since, self._last_tick = 0, first
        self._ticks_since += max(last - self._last_tick, 0)
        self._last_tick = last
        self._world.apply(batch)

    def take_before(self, batch: Batch) -> Batch | None:
        """The snapshot to store before this batch, if one is due. A log never ends with one."""
        if self._ticks_since < _SNAPSHOT_TICKS or batch.is_keyframe:
            return None
        self._ticks_since = 0
        return self._world.keyframe()
