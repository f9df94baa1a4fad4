"""Both sides of one lane at each reading: their figures, and where their gold came from."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from gem_stream.game_time import format_time
from gem_stream.output.charts.chart import (
    DIRE,
    FAINT_INK,
    INK,
    RADIANT,
    SIDES,
    Chart,
    Side,
    blank_chart,
    new_chart,
    styled,
)
from gem_stream.output.charts.rows import HasTables, Row, lane_name, rows_of

_FIGURES = {"net_worth": "Net worth", "xp": "XP", "last_hits": "Last hits", "denies": "Denies"}
_SOURCES = {  # column: label, fill, ink
    "lane_creep_gold": ("Lane creeps", "#f2cf5b", INK),
    "hero_kill_gold": ("Hero kills", "#6f3d8f", "white"),
    "neutral_gold": ("Neutrals", "#2a8a7a", "white"),
    "other_gold": ("Other", "#d3d7de", INK),
}
_NO_READING = "No reading for this lane."
_LABEL_ROOM, _BAR_ROOM = 0.2, 0.56  # shares of half the chart's width
_WIDTH_FOR_A_NUMBER = 0.11  # of the longest bar

Readings = dict[float, dict[str, Row]]  # by time, then by side


def _readings(results: tuple[HasTables, ...], lane: str) -> Readings:
    readings: Readings = {}
    for row in rows_of(results, "lane_table", lane=lane):
        if any(row[column] is not None for column in (*_FIGURES, *_SOURCES)):
            readings.setdefault(row["reading_s"], {})[row["side"]] = row
    return dict(sorted(readings.items()))


@styled
def lane_sides(*results: HasTables, lane: str) -> Chart:
    """Both sides' net worth, XP, last hits and denies at each reading. Needs `Laning`."""
    title, readings = f"{lane_name(lane)}: both sides", _readings(results, lane)
    if not readings:
        return blank_chart(title, _NO_READING)
    block = len(_FIGURES) + 1.5
    chart, plot = new_chart(title, 0.2 * block * len(readings))
    plot.set(xlim=(-1, 1), ylim=(block * len(readings) - 1, -0.6))
    plot.set_axis_off()
    rows = [row for sides in readings.values() for row in sides.values()]
    longest = {column: max(row[column] or 0 for row in rows) or 1 for column in _FIGURES}
    for number, (time_s, sides) in enumerate(readings.items()):
        top = number * block
        plot.text(0, top, format_time(time_s), ha="center", va="center", weight="bold")
        for y, label in enumerate(_FIGURES.values(), start=1):
            plot.text(0, top + y, label, ha="center", va="center", size=8, color=FAINT_INK)
        for side in SIDES:
            _draw_side(plot, top, side, sides, longest)
    return chart


def _draw_side(
    plot: Axes, top: float, side: Side, sides: dict[str, Row], longest: dict[str, int]
) -> None:
    outward, align = (-1, "right") if side is RADIANT else (1, "left")
    row, rival = sides.get(side.key, {}), sides.get((DIRE if side is RADIANT else RADIANT).key, {})
    heading = side.label
    ours, theirs = row.get("net_worth"), rival.get("net_worth")
    if ours is not None and theirs is not None and ours > theirs:
        heading += f", {ours - theirs:,} ahead"
    start = outward * _LABEL_ROOM
    plot.text(start, top, heading, ha=align, va="center", color=side.colour, weight="bold")
    for y, column in enumerate(_FIGURES, start=1):
        value = row.get(column)
        length = outward * _BAR_ROOM * (value or 0) / longest[column]
        if length:
            plot.barh(top + y, length, 0.68, start, **side.fill)
        label = "no data" if value is None else f"{value:,}"
        plot.text(start + length + outward * 0.02, top + y, label, ha=align, va="center", size=8)


@styled
def gold_by_source(*results: HasTables, lane: str) -> Chart:
    """The gold that each side of a lane had earned by each reading. Needs `Laning`."""
    title, readings = f"{lane_name(lane)}: gold by source", _readings(results, lane)
    if not readings:
        return blank_chart(title, _NO_READING)
    bars = [
        (2.5 * number + place, time_s, side, sides.get(side.key, {}))
        for number, (time_s, sides) in enumerate(readings.items())
        for place, side in enumerate(SIDES)
    ]
    chart, plot = new_chart(title, 0.85 * len(readings), left=0.95, right=0.5, bottom=0.5)
    longest = max(sum(row.get(column) or 0 for column in _SOURCES) for *_, row in bars) or 1
    plot.set(xlim=(0, longest), ylim=(bars[-1][0] + 0.6, -0.6))
    plot.set_axis_off()
    for y, time_s, side, row in bars:
        label = f"{side.label} {format_time(time_s)}"
        plot.text(-0.02 * longest, y, label, ha="right", va="center", size=8, color=side.colour)
        _draw_stack(plot, y, row, longest)
    known = [column for column in _SOURCES if any(row.get(column) is not None for *_, row in bars)]
    keys = [Patch(color=_SOURCES[column][1], label=_SOURCES[column][0]) for column in known]
    chart.legend(handles=keys, loc="lower center", ncols=len(_SOURCES), borderaxespad=1.4)
    if unknown := [label.lower() for each, (label, *_) in _SOURCES.items() if each not in known]:
        note = f"Not known, and left out: {', '.join(unknown)}."
        chart.text(0.5, 0.02, note, ha="center", size=7.5, color=FAINT_INK, style="italic")
    return chart


def _draw_stack(plot: Axes, y: float, row: Row, longest: int) -> None:
    total = 0
    for column, (_, fill, ink) in _SOURCES.items():
        if gold := row.get(column):
            plot.barh(y, gold, 0.8, total, color=fill, edgecolor="white", lw=0.5)
            if gold >= _WIDTH_FOR_A_NUMBER * longest * len(f"{gold}") / 3:
                middle = total + gold / 2
                plot.text(middle, y, f"{gold:,}", ha="center", va="center", size=7, color=ink)
            total += gold
    amounts = [row.get(column) for column in _SOURCES]
    if None not in amounts or not any(amounts):  # a sum of some sources would pass for the whole
        label = "no data" if None in amounts else f"{total:,}"
        plot.text(total + 0.015 * longest, y, label, va="center", size=8)
