"""Game time as people write it: `6:00`, `360` or `-1:30`, counted from the horn."""

import math
import re
from numbers import Real

from gem_stream.errors import UsageError

Time = float | str

_TIME = re.compile(r"(-?)(\d{1,9}(?::[0-5]\d){0,2})(\.\d+)?", re.ASCII)
_ROUNDING_S = 1e-3  # the game's clock is a float32: 359.9999 is 6:00


def parse_time(time: Time) -> float:
    """Seconds from the horn."""
    if isinstance(time, Real) and math.isfinite(time):
        return float(time)
    if isinstance(time, str) and (parts := _TIME.fullmatch(time.strip())):
        places = enumerate(reversed(parts[2].split(":")))
        seconds: float = sum(int(digits) * 60**place for place, digits in places)
        seconds += float(parts[3] or 0)
        return -seconds if parts[1] else seconds
    raise UsageError(f"{time!r} is not a game time. Write it as 6:00, 360 or -1:30.")


def whole_second(seconds: float) -> int:
    """The nearest whole second, with a half rounded up.

    OpenDota's second of an event is `whole_second(raw_s) - whole_second(horn_s)`.
    """
    return math.floor(seconds + 0.5)


def format_time(time_s: float) -> str:
    """Seconds from the horn as the game's clock shows them: `6:00`, `-1:30` or `75:00`."""
    minutes, seconds = divmod(int(abs(time_s) + _ROUNDING_S), 60)
    return f"{'-' if time_s < 0 and (minutes or seconds) else ''}{minutes}:{seconds:02}"
