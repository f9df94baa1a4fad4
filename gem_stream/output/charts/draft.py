"""The draft, read downward."""

from matplotlib.axes import Axes

from gem_stream.output.charts.chart import (
    DIRE,
    FAINT_INK,
    RADIANT,
    RULE,
    SIDES,
    Chart,
    blank_chart,
    new_chart,
    styled,
)
from gem_stream.output.charts.rows import HasTables, Row, hero_label, rows_of

_ROW_IN = 0.185
_GUTTER = 0.08  # on either side of the numbers; a side's column ends at 1
_SIDE_OF_TEAM = {side.team: side for side in SIDES}


@styled
def draft(*results: HasTables) -> Chart:
    """Picks and bans in order, by side. Needs `Draft`."""
    actions = rows_of(results, "draft")
    if not actions:
        return blank_chart("Draft", "The recording shows no pick or ban.")
    chart, plot = new_chart("Draft", _ROW_IN * (len(actions) + 1), top=0.3)
    plot.set(xlim=(-1, 1), ylim=(len(actions) + 0.6, -0.6))
    plot.set_axis_off()
    for side, x, align in (RADIANT, -_GUTTER, "right"), (DIRE, _GUTTER, "left"):
        plot.text(x, -0.1, side.label, ha=align, va="center", color=side.colour, weight="bold")
    for number, action in enumerate(actions, start=1):
        _draw_action(plot, number, action)
    return chart


def _draw_action(plot: Axes, number: int, action: Row) -> None:
    hero = hero_label(action["hero_name"], f"Hero {action['hero_id']}")
    side = _SIDE_OF_TEAM.get(action["team"])
    if side is None:
        label = f"{number}  {'pick' if action['is_pick'] else 'ban'}: {hero} (side unknown)"
        plot.text(0, number, label, ha="center", va="center", color=FAINT_INK, size=8)
        return
    outward, align = (-1, "right") if side is RADIANT else (1, "left")
    plot.text(0, number, str(number), ha="center", va="center", color=FAINT_INK, size=7.5)
    if action["is_pick"]:
        label, text, fill, edge = hero, {"color": "white", "weight": "bold"}, side.colour, "none"
    else:
        label, text, fill, edge = f"ban: {hero}", {"color": FAINT_INK}, "none", RULE
    plot.barh(number, outward * (0.99 - _GUTTER), 0.88, outward * _GUTTER, lw=0.6, fc=fill, ec=edge)
    plot.text(outward * (_GUTTER + 0.03), number, label, text, ha=align, va="center", size=8)
