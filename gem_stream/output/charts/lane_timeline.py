"""What happened in one lane: a row for each hero who died there, teleported there or visited."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MultipleLocator

from gem_stream.game_time import format_time
from gem_stream.output.charts.chart import (
    FAINT_INK,
    INK,
    RULE,
    SIDES,
    Chart,
    Side,
    blank_chart,
    new_chart,
    styled,
)
from gem_stream.output.charts.rows import HasTables, Row, hero_label, lane_name, rows_of

_LANING_S = 600
_MARKS = {"death": "X", "teleport": "v"}


@styled
def lane_timeline(*results: HasTables, lane: str) -> Chart:
    """Deaths, teleports and visits in a lane. Needs `Laning`."""
    title = f"{lane_name(lane)}: what happened"
    events, match = rows_of(results, "lane_events", lane=lane), results[0].match
    if not events:
        has_log = match.facts.has_combat_log
        reason = "No death, teleport or visit seen." if has_log else "No visit seen; no combat log."
        return blank_chart(title, reason)
    heroes = [
        (side, hero)
        for side in SIDES
        for hero in dict.fromkeys(each["hero"] for each in events if each["side"] == side.key)
    ]
    chart, plot = new_chart(title, 0.23 * len(heroes) + 0.1, left=1.38, right=0.2, bottom=0.55)
    end_s = max(_LANING_S, *(each["end_s"] or each["time_s"] for each in events))
    _draw_clock(plot, end_s, match.time_s)
    plot.set_ylim(len(heroes) - 0.4, -0.6)
    plot.set_yticks(range(len(heroes)), [f"{hero_label(h)} ({s.label[0]})" for s, h in heroes])
    for y, ((side, hero), label) in enumerate(zip(heroes, plot.get_yticklabels(), strict=True)):
        label.set(color=side.colour, size=7.5)
        for event in events:
            if (event["side"], event["hero"]) == (side.key, hero):
                _draw_event(plot, y, side, event)
    _add_key(chart, has_combat_log=match.facts.has_combat_log)
    return chart


def _draw_clock(plot: Axes, end_s: float, recorded_s: float | None) -> None:
    plot.set_xlim(0, end_s)
    plot.xaxis.set_major_locator(MultipleLocator(60 * max(round(end_s / 300), 1)))
    plot.xaxis.set_major_formatter(FuncFormatter(lambda time_s, _: format_time(time_s)))
    plot.grid()
    if recorded_s is not None and recorded_s < end_s:
        plot.axvspan(recorded_s, end_s, color=RULE, alpha=0.6, lw=0)
        plot.set_title("grey: not recorded", loc="right", size=7, color=FAINT_INK, pad=2)


def _draw_event(plot: Axes, y: int, side: Side, event: Row) -> None:
    time_s = event["time_s"]
    if event["kind"] in _MARKS:
        mark = _MARKS[event["kind"]]
        plot.plot(time_s, y, mark, color=INK, ms=8, mec="white", mew=0.6, clip_on=False)
    elif event["end_s"] is None:  # the recording loses the hero before the visit ends
        plot.text(time_s, y, "visit \N{RIGHTWARDS ARROW}", va="center", size=7, color=side.colour)
    else:
        plot.barh(y, event["end_s"] - time_s, 0.55, time_s, **side.fill)


def _add_key(chart: Chart, *, has_combat_log: bool) -> None:
    keys: list[Line2D | Patch] = [Patch(facecolor=RULE, edgecolor=FAINT_INK, label="visited")]
    if has_combat_log:
        for kind, label in ("teleport", "teleported in"), ("death", "died"):
            keys.insert(0, Line2D([], [], marker=_MARKS[kind], color=INK, lw=0, label=label))
    else:
        keys.append(Line2D([], [], lw=0, label="no combat log: no deaths or teleports"))
    chart.legend(handles=keys, loc="lower center", ncols=len(keys), borderaxespad=0.2)
