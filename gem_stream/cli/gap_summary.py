"""The laning summary across matches, which `batch` prints and `report` shows."""

from collections.abc import Mapping, Sequence
from typing import Any

from gem_stream.engine.results import Table
from gem_stream.output.text import words
from gem_stream.output.text.grid import NULL
from gem_stream.reducers import summarize_gaps

_LANES = {name.capitalize(): [lane] for lane, name in words.LANE_NAMES.items()}
_LANES["All"] = list(words.LANE_NAMES)


def gap_summary(rows: Sequence[Mapping[str, Any]], first_s: int = 360, last_s: int = 600) -> Table:
    """From rows of `lane_gaps`: a table of text, whose headings may have two lines."""
    first, last = words.clock(first_s), words.clock(last_s)
    headings = (
        "Lane",
        "With both\nreadings",
        f"A side led\nat {first}",
        f"Still led\nat {last}",
        f"Median gap\nat {first}",
        f"Median gap\nat {last}",
    )
    lines = []
    for name, lanes in _LANES.items():
        found = summarize_gaps((row for row in rows if row["lane"] in lanes), first_s, last_s)
        share = found.still_ahead_share
        stayed = NULL if share is None else f"{found.still_ahead:,} ({share:.0%})"
        medians = found.median_first_gap, found.median_second_gap
        gaps = [NULL if median is None else f"{median:,.0f}" for median in medians]
        lines.append([name, f"{found.lanes:,}", f"{found.led:,}", stayed, *gaps])
    return Table(dict.fromkeys(headings, str), lines)
