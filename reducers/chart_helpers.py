"""Charts that several topics draw. Unlike `view_helpers.py`, it needs the extra `charts`."""

from typing import Any

from gem_stream.drawing import Chart, Side, new_map

from .view_helpers import Row

_MARKS = {"observer": ("o", 42), "sentry": ("^", 26)}
_MANY = 60


def chart_of_wards(title: str, wards: list[Row], team: Side, *results: Any) -> Chart:
    """On the map of `results`. Many wards get smaller and paler marks, so that heaps show."""
    wards = [row for row in wards if row["x"] is not None]
    scale, alpha = (0.5, 0.55) if len(wards) > _MANY else (1, 0.85)
    chart, plot = new_map(title, *results, bottom=0.4)
    for kind, (marker, size) in _MARKS.items():
        for is_killed in False, True:
            rows = [r for r in wards if r["kind"] == kind and (r["fate"] == "killed") == is_killed]
            if rows:
                plot.scatter(
                    [row["x"] for row in rows],
                    [row["y"] for row in rows],
                    size * scale,
                    marker=marker,
                    facecolor="white" if is_killed else team.colour,
                    edgecolor=team.colour,
                    alpha=alpha,
                    label=f"{kind}{', killed' * is_killed} ({len(rows)})",
                )
    if wards:
        chart.legend(loc="lower center", ncols=2, borderaxespad=0.1)
    return chart
