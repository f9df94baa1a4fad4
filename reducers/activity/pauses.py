"""Pauses. The clock stands still in one, so its length is counted in the server's ticks."""

import msgspec
import numpy as np

import gem_stream as gs

_TICKS_PER_S = 30
_COLUMNS = {"time_s": gs.GameTime, "length_s": float, "pause": int}


class Pauses(msgspec.Struct):
    rows: gs.Rows = msgspec.field(default_factory=lambda: gs.Rows(_COLUMNS, "pause"))
    is_paused: bool = False
    since: int | None = None  # the tick at which the present pause began, if that was seen
    tick: int | None = None  # of the last step

    def fold(self, batch: gs.Batch) -> None:
        paused, ticks = batch.steps.paused, batch.steps.net_tick
        if batch.gap:
            self.since = self.tick = None
        for step in np.diff(paused, prepend=self.is_paused).nonzero()[0].tolist():
            tick, before = int(ticks[step]), int(ticks[step - 1]) if step else self.tick
            is_seen = before is not None and tick - before <= gs.Seconds.CLOSE_S * _TICKS_PER_S
            if not is_seen:
                batch.game.warn("some pauses have no length_s: their start or end is not seen")
            if paused[step]:
                self.since = tick if is_seen else None
                self.rows.add(pause=len(self.rows) + 1, time_s=float(batch.steps.raw_s[step]))
            elif is_seen and self.since is not None:
                length_s = round((tick - self.since) / _TICKS_PER_S, 3)
                self.rows.update(pause=len(self.rows), length_s=length_s)
        self.is_paused, self.tick = bool(paused[-1]), int(ticks[-1])
