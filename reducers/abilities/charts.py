"""The order in which a side's heroes spent their skill points."""

import textwrap
from collections import defaultdict
from typing import Any

import gem_stream as gs
from gem_stream.drawing import FAINT_INK, RULE, Chart, HasTables, Side, new_chart, rows_of, styled
from gem_stream.views import hero

_ROW_IN = 0.145
_NAME_LETTERS = 24
_TALENTS = "Talents"


@styled
def skill_chart(result: HasTables, side: Side) -> Chart:
    """A row for each ability, with a mark at the first point spent on it, the second, and so on."""
    builds = defaultdict(list)
    for row in rows_of([result], "Abilities", "ability_build", side=side.key):
        builds[row["slot"]].append(row)
    lines: list[tuple[str, list[int] | None]] = []  # a hero's own line has no points
    for _, build in sorted(builds.items()):
        lines += [(hero(build[-1]["hero"]), None), *_points(build)]
    title = f"{side.label}'s skills, point by point"
    chart, plot = new_chart(title, _ROW_IN * len(lines), left=1.45, right=0.08, top=0.45)
    most = max(10, *map(len, builds.values()))
    for y, (name, points) in enumerate(lines):
        place: dict[str, Any] = {"transform": plot.get_yaxis_transform(), "va": "center"}
        if points is None:
            plot.text(-0.565, y, name, color=side.colour, weight="bold", size=8, **place)
            continue
        plot.text(-0.54, y, textwrap.shorten(name, _NAME_LETTERS, placeholder="…"), size=7, **place)
        plot.axhline(y, color=RULE, lw=0.5)
        marker, fill = ("D", "white") if name == _TALENTS else ("s", side.colour)
        plot.plot(points, [y] * len(points), marker, ms=4.5, mew=0.8, mec=side.colour, mfc=fill)
    plot.set(xlim=(0.4, most + 0.6), ylim=(len(lines) - 0.4, -0.5), yticks=[], frame_on=False)
    plot.set_xticks([1, *range(5, most + 1, 5)])
    plot.tick_params(length=0, labeltop=True, labelbottom=False, labelcolor=FAINT_INK)
    plot.grid(axis="x")
    return chart


def _points(build: list[dict[str, Any]]) -> list[tuple[str, list[int]]]:
    """Abilities in the order of their first point, and then the talents."""
    points = defaultdict(list)
    for point, row in enumerate(build, 1):
        name = _TALENTS if row["is_talent"] else gs.display_name(row["ability"] or "unknown")
        points[name].append(point)
    return sorted(points.items(), key=lambda each: each[0] == _TALENTS)
