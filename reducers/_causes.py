"""Says why a result lacks something."""

import math
from collections.abc import Iterable
from itertools import groupby

import gem_stream as gs

from ._seconds import CLOSE_S, whole

NO_PLAYERS = "no players are known"


def why_unreached(match: gs.Match, reached_s: float) -> str | None:
    """Why the seconds after `reached_s` are missing. None while they may still come."""
    if match.end is None and not match.facts.over:
        return None
    if match.raw_s is None:
        return "the clock is unknown"
    if match.facts.horn_s is None:
        if match.facts.game_state in (5, 6):
            return "the time of the horn is unknown"
        return "the replay stops before the horn"
    if not math.isfinite(reached_s):
        return "the replay starts after the match is over"
    if match.facts.over:
        return f"the match ends at {gs.format_time(reached_s)}"
    return f"the replay is read only to {gs.format_time(match.raw_s - match.facts.horn_s)}"


def why_unseen(match: gs.Match, second: int) -> str | None:
    """The late start or the gap that hid a second, if one did."""
    horn_s = match.facts.horn_s
    if horn_s is None or match.first_raw_s is None:
        return None
    raw_second = second + whole(horn_s)
    if raw_second <= whole(match.first_raw_s):
        return f"the replay starts late, at {gs.format_time(match.first_raw_s - horn_s)}"
    for gap in match.gaps:
        start, stop = gap.from_raw_s or -math.inf, gap.raw_s or math.inf
        if start - 1 < raw_second < stop + 1:
            return f"a gap hides it ({gap.cause})"
    return None


def why_unsampled(match: gs.Match, second: int) -> str:
    return why_unseen(match, second) or (
        f"the replay's packets are over {CLOSE_S:g} s apart there, or have no clock"
    )


def why_unreadable(match: gs.Match, class_prefix: str | tuple[str, ...]) -> str | None:
    names = (each.class_name for each in match.facts.set_aside)
    lost = [name for name in names if name.startswith(class_prefix)]
    return f"{', '.join(lost)} could not be read" if lost else None


def spans(numbers: Iterable[int]) -> str:
    """Such as `0 to 3, 7`, of numbers in rising order."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    spelt = ([str(number) for _, number in run] for _, run in runs)
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in spelt)
