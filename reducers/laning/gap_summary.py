"""What the lanes' gaps say over many matches."""

import math
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Any

import msgspec

import gem_stream as gs


class GapSummary(msgspec.Struct, frozen=True):
    """What `summarize_gaps` gives.

    lanes: how many have both readings. The rest count nowhere.
    led: those in which a side was ahead at the first reading.
    still_ahead: those in which that side was ahead at the second too.
    median_first_gap, median_second_gap: of the gaps' sizes, whichever side led.
    """

    lanes: int
    led: int
    still_ahead: int
    median_first_gap: float | None
    median_second_gap: float | None

    @property
    def still_ahead_share(self) -> float | None:
        """`still_ahead` over `led`, or None if no side led."""
        return self.still_ahead / self.led if self.led else None


def summarize_gaps(
    rows: Iterable[Mapping[str, Any]], first_s: int = 360, second_s: int = 600
) -> GapSummary:
    """How often a lane's leader at `first_s` still led at `second_s`, over any number of matches.

    rows: those of `lane_gaps`: a table itself, or dicts that are read back from a file, as by
        `pyarrow.parquet.read_table(...).to_pylist()`.
    """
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
