"""Pairs each kill in the combat log with its gold entry, and with the neutral that died."""

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import SAME_EVENT_S

_MOST_DEAD = 32  # neutrals of one moment that are weighed for a kill
_TICK_S = 1 / 30


def bounties(kills: gs.Rows, is_paid: NDArray[np.bool_], pay: gs.Rows) -> NDArray[np.float64]:
    """By kill: a player's kills of one timestamp take that player's bounties of it, in order.

    If their counts differ, none can be told, and it is NaN.
    """
    paid, gold = is_paid.nonzero()[0], np.full(len(kills), np.nan)
    # A complex number sorts by two keys at once.
    own, entries = (
        rows.numbers("timestamp") + 1j * rows.numbers("player") for rows in (kills, pay)
    )
    paid, order = paid[own[paid].argsort(kind="stable")], entries.argsort(kind="stable")
    own, entries = own[paid], entries[order]
    start, first = own.searchsorted(own), entries.searchsorted(own)
    is_told = own.searchsorted(own, "right") - start == entries.searchsorted(own, "right") - first
    places = first + np.arange(len(own)) - start
    gold[paid[is_told]] = pay.numbers("gold")[order[places[is_told]]]
    return gold


def camps_of(
    kills: gs.Rows, is_neutral: NDArray[np.bool_], dead: gs.Rows, homes: gs.Rows
) -> gs.Names:
    """By kill: the camp whose neutral died closest in time; of equals, the nearest."""
    codes, (own,) = np.full(len(kills), -1), is_neutral.nonzero()
    died_s, is_home = dead.numbers("raw_s"), dead.numbers("home")[:, None] == homes.numbers("home")
    died_s, camps = died_s[is_home.any(1)], is_home.nonzero()[1]
    if len(own) and len(camps):
        raw_s, x, y = (kills.numbers(name)[own, None] for name in ("raw_s", "x", "y"))
        near = (died_s.searchsorted(raw_s - SAME_EVENT_S) + np.arange(_MOST_DEAD)).clip(
            max=len(camps) - 1
        )
        apart_s, camps = abs(died_s[near] - raw_s), camps[near]
        distances = np.hypot(homes.numbers("x")[camps] - x, homes.numbers("y")[camps] - y)
        best = np.arange(len(own)), np.lexsort((distances, (apart_s / _TICK_S).round()))[:, 0]
        codes[own] = np.where(apart_s[best] <= SAME_EVENT_S, camps[best], -1)
    return gs.Names(codes, homes.names("name").tolist())
