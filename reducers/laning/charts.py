"""A lane's charts: both sides' figures, their gold, what happened, and gaps across matches."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MultipleLocator

import gem_stream as gs
from gem_stream.drawing import (
    DIRE,
    FAINT_INK,
    INK,
    RADIANT,
    RULE,
    SIDES,
    Chart,
    HasTables,
    Side,
    blank_chart,
    label_in_thousands,
    new_chart,
    rows_of,
    styled,
)
from gem_stream.views import clock, hero

from ..view_helpers import Row
from .views import LANING_S, events_in, gap_readings, lane_title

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
_MARKS = {"death": "X", "teleport": "v", "stack": "s", "pull": "o"}
_CAMP_MARKS = {"stack": "stacked", "pull": "pulled"}
_HOLLOW: dict[str, Any] = {"mfc": "white", "mec": INK}
_UNKNOWN_SIDE = Side("?", 0, FAINT_INK, RULE, "")

Readings = dict[float, dict[str, Row]]  # by time, then by side


def _readings(results: tuple[HasTables, ...], lane: str) -> Readings:
    readings: Readings = {}
    for row in rows_of(results, "Laning", "lane_table", lane=lane):
        if any(row[column] is not None for column in (*_FIGURES, *_SOURCES)):
            readings.setdefault(row["reading_s"], {})[row["side"]] = row
    return dict(sorted(readings.items()))


@styled
def lane_sides(*results: HasTables, lane: str) -> Chart:
    """Both sides' net worth, XP, last hits and denies at each reading. Needs `Laning`."""
    title, readings = f"{lane_title(lane)}: both sides", _readings(results, lane)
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
        plot.text(0, top, clock(time_s), ha="center", va="center", weight="bold")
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
    """The gold that each side of a lane had earned by each reading. Needs `Laning`.

    It is split into lane creeps, hero kills, neutrals and the rest.
    """
    title, readings = f"{lane_title(lane)}: gold by source", _readings(results, lane)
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
        label = f"{side.label} {clock(time_s)}"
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


def lane_timeline(*results: HasTables, lane: str) -> Chart:
    """Who died in a lane, teleported to it or visited it, and when. Needs `Laning`.

    With `Camps`, it also shows who stacked and pulled. It starts before 0:00 if a death does.
    """
    lane_title(lane)  # a wrong lane is named before a missing table
    rows_of(results, "Laning", "lane_events")
    tables = {name: table for each in reversed(results) for name, table in each.tables().items()}
    return timeline(results[0].match, lane, events_in(lane, tables))


@styled
def timeline(match: gs.Match, lane: str, events: list[Row]) -> Chart:
    title = f"{lane_title(lane)}: what happened"
    if not events:
        has_log = match.facts.has_combat_log
        reason = "No death, teleport or visit seen." if has_log else "No visit seen; no combat log."
        return blank_chart(title, reason)
    rows: dict[tuple[Side, str | None], list[Row]] = {}
    for side, key in (RADIANT, "radiant"), (DIRE, "dire"), (_UNKNOWN_SIDE, None):
        for event in (each for each in events if each["side"] == key):
            rows.setdefault((side, event["hero"]), []).append(event)
    camps = [kind for kind in _CAMP_MARKS if any(event["kind"] == kind for event in events)]
    bottom = 0.75 if camps else 0.55
    chart, plot = new_chart(title, 0.23 * len(rows) + 0.1, left=1.38, right=0.2, bottom=bottom)
    _draw_clock(plot, events, match.time_s)
    plot.set_ylim(len(rows) - 0.4, -0.6)
    plot.set_yticks(
        range(len(rows)), [f"{hero(h, 'Unknown hero')} ({s.label[0]})" for s, h in rows]
    )
    for y, ((side, name), label) in enumerate(zip(rows, plot.get_yticklabels(), strict=True)):
        label.set(color=side.colour, size=7.5)
        for event in rows[side, name]:
            _draw_event(plot, y, side, event)
    _add_key(chart, camps, has_combat_log=match.facts.has_combat_log)
    return chart


def _draw_clock(plot: Axes, events: list[Row], recorded_s: float | None) -> None:
    """From the horn, or from the minute of an event before it."""
    start_s = min(0, *(each["time_s"] // 60 * 60 for each in events))
    end_s = max(LANING_S, *(each["end_s"] or each["time_s"] for each in events))
    plot.set_xlim(start_s, end_s)
    plot.xaxis.set_major_locator(MultipleLocator(60 * max(round(end_s / 300), 1)))
    plot.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: clock(time_s)))
    plot.grid()
    if recorded_s is not None and recorded_s < end_s:
        plot.axvspan(recorded_s, end_s, color=RULE, alpha=0.6, lw=0)
        plot.set_title("grey: not recorded", loc="right", size=7, color=FAINT_INK, pad=2)


def _draw_event(plot: Axes, y: int, side: Side, event: Row) -> None:
    time_s = event["time_s"]
    if event["kind"] in _CAMP_MARKS:
        plot.plot(time_s, y, _MARKS[event["kind"]], ms=5, clip_on=False, **_HOLLOW)
    elif event["kind"] in _MARKS:
        mark = _MARKS[event["kind"]]
        plot.plot(time_s, y, mark, color=INK, ms=8, mec="white", mew=0.6, clip_on=False)
    elif event["end_s"] is None:  # the recording loses the hero before the visit ends
        plot.text(time_s, y, "visit \N{RIGHTWARDS ARROW}", va="center", size=7, color=side.colour)
    else:
        plot.barh(y, event["end_s"] - time_s, 0.55, time_s, **side.fill)


def _add_key(chart: Chart, camps: list[str], *, has_combat_log: bool) -> None:
    keys: list[Line2D | Patch] = [Patch(facecolor=RULE, edgecolor=FAINT_INK, label="visited")]
    if has_combat_log:
        for kind, label in ("teleport", "teleported in"), ("death", "died"):
            keys.insert(0, Line2D([], [], marker=_MARKS[kind], color=INK, lw=0, label=label))
    else:
        keys.append(Line2D([], [], lw=0, label="no combat log: no deaths or teleports"))
    columns = len(keys)
    keys += [Line2D([], [], marker=_MARKS[k], lw=0, label=_CAMP_MARKS[k], **_HOLLOW) for k in camps]
    chart.legend(handles=keys, loc="lower center", ncols=columns, borderaxespad=0.2)


def lane_gaps(*matches: HasTables, lane: str) -> Chart:
    """A lane's net-worth gap at 6:00 against 10:00, and how often the leader stayed ahead.

    Give it one result of `Laning`, or one analysis, for each match.
    """
    lane_title(lane)  # a wrong lane is named before a missing table
    rows = [row for match in matches for row in rows_of([match], "Laning", "lane_gaps")]
    return gap_scatter(rows, lane)


@styled
def gap_scatter(gaps: list[Row], lane: str) -> Chart:
    """From the rows of `lane_gaps` of any matches."""
    title, rows = f"{lane_title(lane)}: net-worth gap", [r for r in gaps if r["lane"] == lane]
    times = gap_readings(rows)
    pairs = [(row.get(f"gap_{times[0]}"), row.get(f"gap_{times[-1]}")) for row in rows]
    points = [(early, late) for early, late in pairs if early is not None and late is not None]
    if len(times) < 2 or not points:
        return blank_chart(title, "No match has both readings.")
    first, last = clock(times[0]), clock(times[-1])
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
