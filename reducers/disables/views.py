"""For how long each side's heroes were disabled."""

import math
from collections.abc import Iterator

from gem_stream.views import Section, View, clock, listing, side

from ..view_helpers import SIDE_KEYS, Row

_TITLES = {"stun": "Stunned", "root": "Rooted", "silence": "Silenced", "slow": "Slowed"}


class DisablesView(View):
    place = 29
    is_quiet = True
    for_tables = long_tables = ("disables",)

    def text(self) -> Iterator[Section]:
        if rows := [row for row in self.rows("disables") if row["end_s"] is not None]:
            lines = (listing(_totals(rows, key), f"{side(key):9}") for key in SIDE_KEYS)
            yield Section("Time disabled", *lines)

    def report(self) -> Iterator[Section]:
        return iter(())


def _totals(rows: list[Row], key: str) -> list[str]:
    """A side's time under each kind of disable, in which two stuns at once count once."""
    totals, until_s = dict.fromkeys(_TITLES, 0.0), dict[tuple[int, str], float]()
    for row in (each for each in rows if each["side"] == key):
        start_s = max(row["start_s"], until_s.get((row["slot"], row["kind"]), -math.inf))
        end_s = until_s[row["slot"], row["kind"]] = max(row["end_s"], start_s)
        totals[row["kind"]] += end_s - start_s
    return [f"{_TITLES[kind]} {clock(s)}" for kind, s in totals.items() if s] or ["never"]
