"""A match's clock, from the whole seconds that posts give."""

import time
from typing import NamedTuple

from gem_stream.events.demand import Reached
from gem_stream.gsi.posts import GameState, Post
from gem_stream.limits import LONGEST_MATCH_S
from gem_stream.wire.ids import TICKS_PER_SECOND

_WAVER_S = 2  # how far `game_time` less `clock_time` strays within one match
_EPOCH_S = 1 << 27  # over four years, whose ticks still fit the 32 bits of a log


class Reading(NamedTuple):
    raw_s: float
    zero_s: float | None  # the raw time of 0:00, from the pre-game on
    has_horn: bool


class Clock:
    """Raw time is `game_time` at first. On the map it follows the clock that the screen shows."""

    def __init__(self, first: Post, reached: Reached | None) -> None:
        self.last: Reading | None = None
        self._net_tick = reached.net_tick + 1 if reached else 0
        self._epoch_s = _wall_s(first) // _EPOCH_S * _EPOCH_S
        if reached and reached.raw_s is not None and reached.facts.match_id == first.match_id:
            horn_s, expected_s = reached.facts.horn_s, reached.facts.expected_horn_s
            self.last = Reading(reached.raw_s, expected_s, horn_s is not None)

    def read(self, post: Post) -> Reading:
        state, game_s, clock_s = post.state, post.map.game_time, post.map.clock_time
        assert state and game_s is not None and clock_s is not None
        zero_s, had_horn = (self.last.zero_s, self.last.has_horn) if self.last else (None, False)
        has_horn = state is GameState.GAME_IN_PROGRESS or (post.is_over and clock_s > 0)
        if not (has_horn or state is GameState.PRE_GAME):
            return Reading(game_s, zero_s, had_horn and post.is_over)
        is_settled = had_horn or post.is_over  # after the end, only `game_time` runs
        if zero_s is None or (not is_settled and abs(game_s - clock_s - zero_s) > _WAVER_S):
            zero_s = game_s - clock_s
        return Reading(zero_s + clock_s, zero_s, has_horn)

    def is_behind(self, reading: Reading) -> bool:
        """Whether the client has gone back, as when its user seeks in a replay."""
        last = self.last
        return bool(last and (reading.raw_s < last.raw_s or reading.has_horn < last.has_horn))

    def net_tick(self, post: Post) -> int:
        """A tick by the client's wall clock, which rises through a pause and across a restart."""
        seconds = min(_wall_s(post) - self._epoch_s, _EPOCH_S + LONGEST_MATCH_S)
        self._net_tick = max(self._net_tick, int(seconds) * TICKS_PER_SECOND)
        return self._net_tick


def _wall_s(post: Post) -> float:
    return post.provider.timestamp or time.time()
