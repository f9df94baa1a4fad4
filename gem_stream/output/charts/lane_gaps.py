"""Across matches: did the side that led a lane at the first reading still lead at the last?"""

from gem_stream.game_time import format_time
from gem_stream.output.charts.chart import (
    DIRE,
    FAINT_INK,
    INK,
    RADIANT,
    Chart,
    blank_chart,
    label_in_thousands,
    new_chart,
    styled,
)
from gem_stream.output.charts.rows import HasTables, lane_name, rows_of

_GAP = "gap_"  # a column's name goes on with its reading, in seconds


@styled
def lane_gaps(*matches: HasTables, lane: str) -> Chart:
    """A lane's gap at 6:00 against its gap at 10:00. Give it one `Laning` result a match."""
    title = f"{lane_name(lane)}: net-worth gap"
    rows = [row for match in matches for row in rows_of([match], "lane_gaps", lane=lane)]
    times = sorted({int(c.removeprefix(_GAP)) for r in rows for c in r if c.startswith(_GAP)})
    pairs = [(row.get(f"{_GAP}{times[0]}"), row.get(f"{_GAP}{times[-1]}")) for row in rows]
    points = [(early, late) for early, late in pairs if early is not None and late is not None]
    if len(times) < 2 or not points:
        return blank_chart(title, "No match has both readings.")
    first, last = format_time(times[0]), format_time(times[-1])
    chart, plot = new_chart(title, 2.9, left=0.62, right=0.12, top=0.55, bottom=0.45)
    reach = 1.25 * max(100, *(abs(gap) for point in points for gap in point))
    for side, corner, align in (RADIANT, reach, "right"), (DIRE, -reach, "left"):
        plot.fill_between([0, corner], 0, corner, color=side.tint, alpha=0.35, lw=0)
        label = f"{side.label} stayed ahead"
        plot.text(0.97 * corner, 0.92 * corner, label, ha=align, va="center", color=side.colour)
    stayed = [(early, late) for early, late in points if early * late > 0]
    others = [(early, late) for early, late in points if early * late <= 0]
    for group, fill in (stayed, INK), (others, "white"):
        xs, ys = [early for early, _ in group], [late for _, late in group]
        plot.plot(xs, ys, "o", ms=5 if len(points) < 100 else 2.5, mfc=fill, mec=INK, alpha=0.75)
    plot.axhline(0, color=FAINT_INK, lw=0.7)
    plot.axvline(0, color=FAINT_INK, lw=0.7)
    plot.set(xlim=(-reach, reach), xlabel=f"Radiant less Dire at {first}")
    plot.set(ylim=(-reach, reach), ylabel=f"Radiant less Dire at {last}")
    label_in_thousands(plot.xaxis)
    label_in_thousands(plot.yaxis)
    with_leader = sum(early != 0 for early, _ in points)
    verdict = f"The leader at {first} still led at {last} in {len(stayed)} of {with_leader}."
    chart.text(0.0125, 0.895, verdict)
    return chart
