"""Where a side put its wards."""

from gem_stream.drawing import SIDES, Chart, HasTables, new_map, rows_of, styled

from ..view_helpers import side_index

_MARKS = {"observer": ("o", 42), "sentry": ("^", 26)}


@styled
def ward_map(*results: HasTables, side: str = "radiant") -> Chart:
    """A side's observers and sentries, hollow where they were killed. Needs `Wards`."""
    team = SIDES[side_index(side)]
    wards = [row for row in rows_of(results, "Wards", "wards", side=side) if row["x"] is not None]
    chart, plot = new_map(f"{team.label}'s wards", *results, bottom=0.4)
    for kind, (marker, size) in _MARKS.items():
        for is_killed in False, True:
            rows = [r for r in wards if r["kind"] == kind and (r["fate"] == "killed") == is_killed]
            if rows:
                plot.scatter(
                    [row["x"] for row in rows],
                    [row["y"] for row in rows],
                    size,
                    marker=marker,
                    facecolor="white" if is_killed else team.colour,
                    edgecolor=team.colour,
                    alpha=0.85,
                    label=f"{kind}{', killed' * is_killed} ({len(rows)})",
                )
    if wards:
        chart.legend(loc="lower center", ncols=2, borderaxespad=0.1)
    return chart
