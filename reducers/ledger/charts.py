"""Which side was ahead, minute by minute."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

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
from gem_stream.views import moments_of

from ..view_helpers import SIDE_KEYS, Row, for_radiant

_TITLES = {"net_worth": "Net-worth lead", "xp": "XP lead"}
_MARKS = {  # by kind: its label, its marker, and how far from the plot's edge it lies
    "kill": ("kill", "|", 0.025),
    "tower": ("tower", "^", 0.085),
    "barracks": ("barracks", "s", 0.145),
    "roshan": ("Roshan", "D", 0.145),
    "tormentor": ("Tormentor", "o", 0.145),
}

Taken = dict[tuple[str, str], list[float]]  # the minutes, by kind and by the side that gained


@styled
def lead(*results: HasTables, of: str = "net_worth") -> Chart:
    """Radiant's `net_worth` or `xp` less Dire's, at each minute. Needs `Ledger`.

    A minute that lacks a hero's figure is a break in the line. With the results of `Kills` and
    `Objectives`, what each side took is marked on its half. A denied hero or building counts for
    the enemy, as it is still its own side's loss.
    """
    if of not in _TITLES:
        raise gs.UsageError(f"there is no lead of {of!r}: choose from {', '.join(_TITLES)}")
    by_minute = _leads(rows_of(results, "Ledger", "ledger"), of, len(results[0].match.players))
    if not by_minute:
        return blank_chart(_TITLES[of], "No minute has a figure for every hero.")
    minutes = np.arange(max(by_minute) + 1)
    leads = np.array([by_minute.get(m, np.nan) for m in minutes.tolist()])  # NaN breaks the line
    taken = _taken(results)
    height, bottom, label_y = (2.4, 0.85, 0.76) if taken else (1.6, 0.42, 0.93)
    chart, plot = new_chart(_TITLES[of], height, left=0.45, right=0.12, bottom=bottom)
    for side, is_ahead, y in (RADIANT, leads >= 0, label_y), (DIRE, leads <= 0, 1 - label_y):
        plot.fill_between(minutes, leads, where=is_ahead, interpolate=True, **side.fill)
        label = f"{side.label} ahead"
        plot.text(0.02, y, label, transform=plot.transAxes, va="center", color=side.colour)
    plot.plot(minutes, leads, ".-", color=INK, lw=1.1, ms=3.5, clip_on=False)
    plot.axhline(0, color=FAINT_INK, lw=0.7)
    last = max(minutes[-1], 1, *(max(times) for times in taken.values()))
    plot.set(xlim=(0, last), ylim=_limits(leads, 0.33 if taken else 0.12), xlabel="minute")
    plot.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    label_in_thousands(plot.yaxis, signed=False)
    plot.grid(axis="y")
    if taken:
        _mark(chart, plot, taken)
    return chart


def _limits(leads: NDArray[np.float64], margin: float) -> tuple[float, float]:
    """A side that never led keeps room for its label."""
    least = 0.3 * max(np.nanmax(np.abs(leads)), 100)
    low, high = min(np.nanmin(leads), -least), max(np.nanmax(leads), least)
    return low - margin * (high - low), high + margin * (high - low)


def _taken(results: Iterable[HasTables]) -> Taken:
    taken = defaultdict(list)
    for moment in moments_of(*results):
        kind = moment.kind if moment.kind in _MARKS else moment.group
        if kind in _MARKS and moment.side in SIDE_KEYS and moment.time_s is not None:
            taken[kind, moment.side].append(max(moment.time_s, 0) / 60)
    return taken


def _mark(chart: Chart, plot: Axes, taken: Taken) -> None:
    """Radiant's marks lie along the top, and Dire's along the bottom."""
    keys = []
    for kind, (label, marker, inset) in _MARKS.items():
        style: dict[str, Any] = {"marker": marker, "ms": 5, "mew": 0.8, "lw": 0}
        for side, y in (RADIANT, 1 - inset), (DIRE, inset):
            if minutes := taken.get((kind, side.key)):
                where: dict[str, Any] = {"transform": plot.get_xaxis_transform(), "clip_on": False}
                plot.plot(
                    minutes, [y] * len(minutes), mec=side.colour, mfc=side.tint, **style, **where
                )
        if any(each == kind for each, _ in taken):
            keys.append(Line2D([], [], mec=INK, mfc="white", label=label, **style))
    title = "In favour of Radiant (above) and of Dire (below)"
    chart.legend(
        handles=keys,
        loc="lower center",
        ncols=len(keys),
        title=title,
        title_fontsize=8,
        borderaxespad=0.1,
        columnspacing=0.6,
    )


def _leads(ledger: list[Row], column: str, players: int) -> dict[int, int]:
    """Only minutes with every player's figure: one that is missing would look like a lead."""
    shares = defaultdict(list)
    for row in ledger:
        if row[column] is not None:
            shares[row["minute"]].append(for_radiant(row["slot"], row[column]))
    return {minute: sum(each) for minute, each in shares.items() if len(each) >= players}
