"""Where the fights were, and who won them."""

from typing import Any

from matplotlib.lines import Line2D

from gem_stream.drawing import (
    DIRE,
    FAINT_INK,
    RADIANT,
    RULE,
    Chart,
    HasTables,
    new_map,
    rows_of,
    styled,
)

from .views import LARGE, deaths, winner_of

_MARKS: dict[str | None, tuple[str, dict[str, Any]]] = {  # by the winner
    "radiant": ("Radiant won", {"marker": "o", "mfc": RADIANT.tint, "mec": RADIANT.colour}),
    "dire": ("Dire won", {"marker": "s", "mfc": DIRE.tint, "mec": DIRE.colour}),
    None: ("even", {"marker": "D", "mfc": RULE, "mec": FAINT_INK}),
}


@styled
def fight_map(*results: HasTables) -> Chart:
    """A mark for each fight, whose area grows with its deaths. Needs `Fights`."""
    chart, plot = new_map("Fights: the larger ones by their number", *results, bottom=0.3)
    fights = [row for row in rows_of(results, "Fights", "fights") if row["x"] is not None]
    for fight in fights:
        count, (_, mark) = deaths(fight), _MARKS[winner_of(fight)]
        layer = 2 + 1 / count if count >= LARGE else 1  # a mark hides the number of one under it
        x, y = fight["x"], fight["y"]
        plot.plot(x, y, ms=6.5 * count**0.5, zorder=layer, **mark)
        if count >= LARGE:
            plot.text(
                x, y, str(fight["fight"]), ha="center", va="center", size=7, zorder=layer + 0.001
            )
    keys = [Line2D([], [], lw=0, label=label, **mark) for label, mark in _MARKS.values()]
    chart.legend(handles=keys, loc="lower center", ncols=3, borderaxespad=0.1)
    return chart
