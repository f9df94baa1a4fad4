"""Where each real hero is, once a second."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

import gem_stream as gs

from .track import COLUMNS, Points, Track, add_positions

_ABOUT = """A row for each real hero and second, from its spawn on.

time_s: the sample's second, negative before the horn. Null until the horn has sounded.
x, y: world units: m_cellX * 128 + m_vecX, and so for y. The map's centre is 16,384.
raw_s: the raw clock when the sample was taken.

There is no row for a hero out of the recorder's view, nor for the seconds between packets that are
over 2 s apart.
"""


class PositionsResult(gs.TableResult, frozen=True, kw_only=True):
    """The result of `Positions`, which also finds where a hero was at an exact time."""

    track: Track

    @property
    def seconds(self) -> NDArray[np.int64]:
        """Each sample's second from the horn."""
        return self.track.seconds

    @property
    def points(self) -> Points:
        """The positions, as an array by sample, slot and axis, with NaN where one is unknown."""
        return self.track.points

    def at(self, slot: int, time_s: float) -> tuple[float, float] | None:
        """The slot's x and y in the sample nearest to a time. None if none is within a second."""
        if slot not in range(gs.SLOTS):
            raise gs.UsageError(f"a slot is 0 to {gs.SLOTS - 1}, not {slot!r}")
        x, y = self.nearest([time_s])[0, int(slot)].tolist()
        return None if math.isnan(x) else (x, y)

    def nearest(self, times_s: ArrayLike) -> Points:
        """`at` for many times at once: an array by time, slot and axis, with NaN for None."""
        return self.track.nearest(times_s)


class Positions(gs.Sampler[PositionsResult]):
    """Each real hero once a second, from its spawn to the match's end or to second `until_s`."""

    selection = gs.Selection(looks_up=gs.HEROES)
    has_pre_game = True
    view = ".views:PositionsView"
    tables = {"positions": gs.Rows(COLUMNS, key=("slot", "time_s"), needs=gs.HEROES, about=_ABOUT)}

    def __init__(self, until_s: int | None = None) -> None:
        if until_s is not None and not (isinstance(until_s, int) and until_s >= 0):
            raise gs.UsageError(f"until_s is whole seconds after the horn, not {until_s!r}")
        self.until_s = until_s

    def sample(self, state: gs.Sampler.State, due: gs.Due, game: gs.Game) -> None:
        add_positions(state.positions, due)

    def result(self, state: gs.Sampler.State, match: gs.Match) -> PositionsResult:
        track = Track(state.positions, self.readings(state, match))
        until_s = math.inf if self.until_s is None else self.until_s
        warnings = track.losses("positions are incomplete", until_s)
        tables = self.tables_so_far(state, match)
        return self.tabulate(match, tables, warnings, PositionsResult, track=track)
