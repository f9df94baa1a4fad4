"""When `fetch` and `art` try a request again.

A 429 is tried again after 2, 10 and 50 s. A 5xx, a lost connection, a damaged download and a stall
(under 16 KiB in 30 s) are tried again after 1 and 4 s. A server's `Retry-After` of up to two
minutes takes the place of those waits, and a longer one ends the tries.
"""

import time
from collections.abc import Callable
from http import HTTPStatus
from itertools import count
from typing import TypeVar

from gem_stream.errors import SourceError
from gem_stream.sources.http import Blocked, Unavailable

T = TypeVar("T")

STALL_S = 30.0
LATER = "try again later"
_WAITS_S = 1.0, 4.0  # before each further try
_RATE_WAITS_S = 2.0, 10.0, 50.0  # together they outlast the minute that OpenDota counts in
_LONGEST_RETRY_AFTER_S = 120


def retrying(attempt: Callable[[], T], on_wait: Callable[[str], None]) -> T:
    """Gives passing trouble a few more tries. Trouble that stays raises SourceError."""
    for tries in count():
        try:
            return attempt()
        except Blocked as trouble:
            raise SourceError(str(trouble)) from None
        except Unavailable as trouble:
            cause, is_busy = str(trouble), trouble.status == HTTPStatus.TOO_MANY_REQUESTS
            waits_s = _RATE_WAITS_S if is_busy else _WAITS_S
            if tries >= len(waits_s) or trouble.retry_after_s > _LONGEST_RETRY_AFTER_S:
                break
            wait_s = trouble.retry_after_s or waits_s[tries]
            on_wait(f"{cause}; trying again in {wait_s:g} s")
            time.sleep(wait_s)
    raise SourceError(f"{cause}: {LATER}")
