"""Which side was ahead, minute by minute."""

from collections import defaultdict

import numpy as np
from matplotlib.ticker import MaxNLocator

import gem_stream as gs
from gem_stream.drawing import (
    DIRE,
    FAINT_INK,
    INK,
    RADIANT,
    Chart,
    HasTables,
    blank_chart,
    label_in_thousands,
    new_chart,
    rows_of,
    styled,
)

from .views import Row, for_radiant

_TITLES = {"net_worth": "Net-worth lead", "xp": "XP lead"}


@styled
def lead(*results: HasTables, of: str = "net_worth") -> Chart:
    """Radiant's `net_worth` or `xp` less Dire's, at each minute. Needs `Ledger`."""
    if of not in _TITLES:
        raise gs.UsageError(f"there is no lead of {of!r}: choose from {', '.join(_TITLES)}")
    by_minute = _leads(rows_of(results, "Ledger", "ledger"), of, len(results[0].match.players))
    if not by_minute:
        return blank_chart(_TITLES[of], "No minute has a figure for every hero.")
    minutes = np.arange(max(by_minute) + 1)
    leads = np.array([by_minute.get(m, np.nan) for m in minutes.tolist()])  # NaN breaks the line
    chart, plot = new_chart(_TITLES[of], 1.6, left=0.45, right=0.12, bottom=0.42)
    for side, is_ahead, y in (RADIANT, leads >= 0, 0.93), (DIRE, leads <= 0, 0.07):
        plot.fill_between(minutes, leads, where=is_ahead, interpolate=True, **side.fill)
        label = f"{side.label} ahead"
        plot.text(0.02, y, label, transform=plot.transAxes, va="center", color=side.colour)
    plot.plot(minutes, leads, ".-", color=INK, lw=1.1, ms=3.5, clip_on=False)
    plot.axhline(0, color=FAINT_INK, lw=0.7)
    reach = 1.25 * max(np.nanmax(np.abs(leads)), 100)
    plot.set(xlim=(0, max(minutes[-1], 1)), ylim=(-reach, reach), xlabel="minute")
    plot.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    label_in_thousands(plot.yaxis, signed=False)
    plot.grid(axis="y")
    return chart


def _leads(ledger: list[Row], column: str, players: int) -> dict[int, int]:
    """Only minutes with every player's figure: one that is missing would look like a lead."""
    shares = defaultdict(list)
    for row in ledger:
        if row[column] is not None:
            shares[row["minute"]].append(for_radiant(row["slot"], row[column]))
    return {minute: sum(each) for minute, each in shares.items() if len(each) >= players}
