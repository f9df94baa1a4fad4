"""Words for why a result lacks something, for a reducer's warnings."""

import math
from collections.abc import Iterable
from itertools import groupby

from gem_stream.events.lacks import LackKind, Miss
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.events.selection import Selection
from gem_stream.game.seconds import Seconds
from gem_stream.game_time import format_time, whole_second

_PLAYING, _OVER = 5, 6
_NO_PACKET = f"the replay's packets are over {Seconds.CLOSE_S:g} s apart there, or have no clock"


class Causes:
    """Words for why a match's result lacks something, so that all reducers' warnings agree.

    Seconds are counted from the horn. The constants are common causes for a `gs.Miss`: NO_PLAYERS,
    IN_PART (a late start or gaps), FAR_APART (packets) and NO_FIGURE.
    """

    NO_PLAYERS = "no players are known"
    IN_PART = "the recording starts late, or has gaps"
    FAR_APART = "the recording skips seconds at a time"
    NO_FIGURE = "the game did not record some figures"

    def __init__(self, match: Match) -> None:
        self._match = match

    def unreached(self, reached_s: float) -> str | None:
        """Why the seconds after `reached_s` are missing. None while they may still come."""
        match, facts = self._match, self._match.facts
        if match.end is None and not facts.over:
            return None
        if match.raw_s is None:
            return "the clock is unknown"
        if facts.horn_s is None:
            if facts.game_state in (_PLAYING, _OVER):
                return "the time of the horn is unknown"
            if facts.over:
                return "the match ends before the horn"
            return "the replay stops before the horn"
        start_s, stop_s = match.window
        if stop_s is not None and match.is_window_closed and not facts.over:
            return f"the window stops at {format_time(stop_s)}"
        if start_s is not None and not math.isfinite(reached_s):
            return f"no play is seen in the window from {format_time(start_s)}"
        if not math.isfinite(reached_s):
            return "the replay starts after the match is over"
        if facts.over:
            return f"the match ends at {format_time(reached_s)}"
        return f"the replay is read only to {format_time(match.raw_s - facts.horn_s)}"

    def unsampled(self, second: float) -> str:
        """Why a second that the clock has passed has no sample."""
        match, horn_s = self._match, self._match.facts.horn_s
        if horn_s is not None and match.first_raw_s is not None:
            raw_second = second + whole_second(horn_s)
            if raw_second <= whole_second(match.first_raw_s):
                first_s, start_s = match.first_raw_s - horn_s, match.window[0]
                if start_s is not None and first_s <= start_s + CLOCK_ERROR_S:
                    return f"the window starts at {format_time(start_s)}"
                return f"the replay starts late, at {format_time(first_s)}"
            for gap in match.gaps:
                if (gap.from_raw_s or -math.inf) - 1 < raw_second < (gap.raw_s or math.inf) + 1:
                    return f"a gap hides it ({gap.cause})"
        return _NO_PACKET

    @classmethod
    def miss(cls, effect: str, why: str, *what: str) -> Miss:
        """A `gs.Miss` with the warning `effect: why`, for a `why` from one of these methods."""
        return Miss(f"{effect}: {why}", cls.FAR_APART if why == _NO_PACKET else why, what)

    def unreadable(self, *patterns: str) -> str | None:
        """Words for the classes that fit the patterns and could not be read, if there are any."""
        lacks = self._match.lacks(Selection(patterns, must_match=False))
        lost = [lack.subject for lack in lacks if lack.kind is LackKind.UNREADABLE]
        return f"{', '.join(lost)} could not be read" if lost else None

    def lacking(self, *selections: Selection) -> str | None:
        """The words for the first of these that the source lacks altogether, if there is one."""
        return next((lack.cause for lack in self._match.lacks(*selections) if lack.is_total), None)

    @staticmethod
    def spans(numbers: Iterable[int]) -> str:
        """Rising numbers as a short text, such as `0 to 3, 7`."""
        runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
        spelt = ([str(number) for _, number in run] for _, run in runs)
        return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in spelt)
