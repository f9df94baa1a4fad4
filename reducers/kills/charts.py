"""Where a side's heroes died."""

from gem_stream.drawing import SIDES, Chart, HasTables, blank_chart, new_map, rows_of, styled

from ..view_helpers import side_index

_PHASES = ("before 10:00", 600, "o"), ("to 25:00", 1500, "^"), ("later", float("inf"), "X")


@styled
def death_map(*results: HasTables, side: str = "radiant") -> Chart:
    """A mark for each death of a side's heroes. Needs `Kills`.

    Its shape tells whether the death came before 10:00, before 25:00 or later.
    """
    style = SIDES[side_index(side)]
    deaths = rows_of(results, "Kills", "kills", victim_side=side)
    title = f"Where {style.label}'s heroes died"
    left = [row for row in deaths if row["x"] is not None]
    if not left:
        return blank_chart(title, "No death has a known place." if deaths else "None of them died.")
    chart, plot = new_map(title, *results, bottom=0.3)
    fills = "white", style.tint, style.colour
    for (label, until_s, marker), fill in zip(_PHASES, fills, strict=True):
        now = [row for row in left if (row["time_s"] or 0) < until_s]
        left = [row for row in left if row not in now]
        if now:
            points = [row["x"] for row in now], [row["y"] for row in now]
            name = f"{label} ({len(now)})"
            plot.plot(*points, marker, label=name, mfc=fill, mec=style.colour, mew=0.8, ms=6)
    chart.legend(loc="lower center", ncols=len(_PHASES))
    return chart
