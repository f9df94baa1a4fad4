"""Which side Valve expected to win, through the match."""

import numpy as np

from gem_stream.drawing import (
    DIRE,
    FAINT_INK,
    INK,
    RADIANT,
    Chart,
    HasTables,
    blank_chart,
    new_chart,
    rows_of,
    styled,
)

from ..view_helpers import last_s

_TITLE = "Chance to win, by Valve's estimate"


@styled
def win_chance(*results: HasTables) -> Chart:
    """The favourite's chance from the horn on. Needs `WinChance`."""
    rows = [row for row in rows_of(results, "WinChance", "win_chance") if row["time_s"] is not None]
    end_s = last_s(results[0].match) or 0
    if not rows or end_s <= 0:
        return blank_chart(_TITLE, "No estimate after the horn.")
    minutes = np.clip([*(row["time_s"] for row in rows), end_s], 0, end_s) / 60
    chances = np.array([row["radiant"] for row in (*rows, rows[-1])])
    chart, plot = new_chart(_TITLE, 1.6, left=0.45, right=0.12, bottom=0.42)
    for side, bound, y in (RADIANT, np.maximum, 0.93), (DIRE, np.minimum, 0.07):
        plot.fill_between(minutes, 0.5, bound(chances, 0.5), step="post", **side.fill)
        label = f"{side.label} favoured"
        plot.text(0.02, y, label, transform=plot.transAxes, va="center", color=side.colour)
    plot.step(minutes, chances, where="post", color=INK, lw=1.1)
    plot.axhline(0.5, color=FAINT_INK, lw=0.7)
    plot.set(xlim=(0, end_s / 60), ylim=(0, 1), xlabel="minute")
    plot.set_yticks(np.linspace(0, 1, 5), ["100%", "75%", "50%", "75%", "100%"])
    plot.grid(axis="y")
    return chart
