"""The draft, read downward."""

import textwrap

from matplotlib.axes import Axes

from gem_stream.drawing import (
    DIRE,
    FAINT_INK,
    RADIANT,
    RULE,
    SIDES,
    Chart,
    HasTables,
    blank_chart,
    new_chart,
    rows_of,
    styled,
)
from gem_stream.views import hero

from ..view_helpers import Row

_ROW_IN = 0.185
_GUTTER = 0.08  # on either side of the numbers; a side's column ends at 1
_NOTE_LETTERS = 66
_SIDE_OF_TEAM = {side.team: side for side in SIDES}


@styled
def draft(*results: HasTables) -> Chart:
    """Picks and bans in order, by side. Needs `Draft`.

    Those with no side, such as All Pick's bans, are listed below.
    """
    actions = rows_of(results, "Draft", "draft")
    if not actions:
        return blank_chart("Draft", "The recording shows no pick or ban.")
    numbered = enumerate(actions, start=1)
    sided = [(number, each) for number, each in numbered if each["team"] in _SIDE_OF_TEAM]
    notes = _notes(actions)
    lines = len(sided) + len(notes)
    chart, plot = new_chart("Draft", _ROW_IN * (lines + 1), top=0.3)
    plot.set(xlim=(-1, 1), ylim=(lines + 0.6, -0.6))
    plot.set_axis_off()
    for side, x, align in (RADIANT, -_GUTTER, "right"), (DIRE, _GUTTER, "left"):
        plot.text(x, -0.1, side.label, ha=align, va="center", color=side.colour, weight="bold")
    for y, (number, action) in enumerate(sided, start=1):
        plot.text(0, y, str(number), ha="center", va="center", color=FAINT_INK, size=7.5)
        _draw_action(plot, y, action)
    for y, note in enumerate(notes, start=len(sided) + 1):
        plot.text(-0.99, y + 0.2, note, va="center", color=FAINT_INK, size=7.5)
    return chart


def _hero(action: Row) -> str:
    return hero(action["hero_name"], f"Hero {action['hero_id']}")


def _notes(actions: list[Row]) -> list[str]:
    """All Pick has many bans, and they belong to neither side."""
    notes = []
    for is_pick, label in (False, "Banned"), (True, "Picked"):
        found = [a for a in actions if a["team"] not in _SIDE_OF_TEAM and a["is_pick"] == is_pick]
        if found:
            notes.append(f"{label}, side unknown: {', '.join(map(_hero, found))}.")
    if len({action["tick"] for action in actions}) < len(actions):
        notes.append("Some were first seen together, so their order is not known.")
    return [line for note in notes for line in textwrap.wrap(note, _NOTE_LETTERS)]


def _draw_action(plot: Axes, y: int, action: Row) -> None:
    name, side = _hero(action), _SIDE_OF_TEAM[action["team"]]
    outward, align = (-1, "right") if side is RADIANT else (1, "left")
    if action["is_pick"]:
        label, text, fill, edge = name, {"color": "white", "weight": "bold"}, side.colour, "none"
    else:
        label, text, fill, edge = f"ban: {name}", {"color": FAINT_INK}, "none", RULE
    plot.barh(y, outward * (0.99 - _GUTTER), 0.88, outward * _GUTTER, lw=0.6, fc=fill, ec=edge)
    plot.text(outward * (_GUTTER + 0.03), y, label, text, ha=align, va="center", size=8)
