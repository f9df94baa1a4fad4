"""Pairs each kill in the combat log with its gold entry, and with the neutral that died."""

import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import SAME_EVENT_S

_MOST_DEAD = 32  # neutrals of one moment that are weighed for a kill
_TICK_S = 1 / 30
_REACH = 2000  # from a hero to the camp of a neutral that it kills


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
) -> tuple[gs.Names, int]:
    """By kill: the camp whose neutral died closest in time. Also how many had several to choose.

    Of several camps, it is the only one in reach of a hero who struck the blow, or else none.
    """
    codes, (own,) = np.full(len(kills), -1), is_neutral.nonzero()
    if not (len(own) and len(homes)):
        return gs.Names(codes, []), 0
    died_s, is_home = dead.numbers("raw_s"), dead.numbers("home")[:, None] == homes.numbers("home")
    camps = np.where(is_home.any(1), is_home.argmax(1), -1)  # a neutral's own summon has none
    raw_s, x, y, by_hero = (kills.numbers(n)[own, None] for n in ("raw_s", "x", "y", "by_hero"))
    near = died_s.searchsorted(raw_s - SAME_EVENT_S) + np.arange(_MOST_DEAD)
    near = near.clip(max=len(camps) - 1)
    apart_s, camps = abs(died_s[near] - raw_s), camps[near]
    ticks = (apart_s / _TICK_S).round()
    fits = (ticks == ticks.min(1, keepdims=True)) & (apart_s <= SAME_EVENT_S)
    distances = np.hypot(homes.numbers("x")[camps] - x, homes.numbers("y")[camps] - y)
    in_reach = fits & ~((distances > _REACH) & (camps >= 0) & (by_hero == 1))
    fits = np.where(in_reach.any(1, keepdims=True), in_reach, fits)
    first = camps[np.arange(len(own)), fits.argmax(1)]
    is_untold = (fits & (camps != first[:, None])).any(1)
    codes[own] = np.where(fits.any(1) & ~is_untold, first, -1)
    return gs.Names(codes, homes.names("name").tolist()), int(is_untold.sum())
