"""What the lanes' gaps say over many matches."""

import math
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Any

import msgspec

import gem_stream as gs


class GapSummary(msgspec.Struct, frozen=True):
    lanes: int  # that have both readings; the rest count nowhere
    led: int  # those in which a side was ahead at the first reading
    still_ahead: int  # those in which that side was ahead at the second too
    median_first_gap: float | None  # of the gaps' sizes, whichever side led
    median_second_gap: float | None

    @property
    def still_ahead_share(self) -> float | None:
        return self.still_ahead / self.led if self.led else None


def summarize_gaps(
    rows: Iterable[Mapping[str, Any]], first_s: int = 360, second_s: int = 600
) -> GapSummary:
    """Sums up `lane_gaps` rows of any matches: a table's own, or dicts read back from a file."""
    columns = f"gap_{first_s}", f"gap_{second_s}"
    pairs = []
    for row in rows:
        if lacking := [name for name in columns if name not in row]:
            raise gs.UsageError(f"a row of lane_gaps has no {lacking[0]}, only {', '.join(row)}")
        gaps = [row[name] for name in columns]
        if not any(gap is None or math.isnan(gap) for gap in gaps):
            pairs.append((float(gaps[0]), float(gaps[1])))
    return GapSummary(
        len(pairs),
        sum(first != 0 for first, _ in pairs),
        sum(first * second > 0 for first, second in pairs),
        median(abs(first) for first, _ in pairs) if pairs else None,
        median(abs(second) for _, second in pairs) if pairs else None,
    )
