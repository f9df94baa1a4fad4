"""The heroes' sampled positions as one array, and the words for what it lacks."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

import gem_stream as gs

Points = NDArray[np.float32]  # the last axis is x and y in world units; NaN if unknown

COLUMNS = {"slot": int, "time_s": gs.Second, "x": float, "y": float, "raw_s": float}
_FIELDS = tuple(f"CBodyComponent.m_{name}" for name in ("cellX", "cellY", "vecX", "vecY"))
_NEAR_S = 1.0  # a sample this far from a moment says nothing of it


def add_positions(rows: gs.Rows, due: gs.Due) -> None:
    """Adds a row of COLUMNS for each hero in view."""
    x, y = due.game.positions(due.step).transpose(2, 0, 1)
    due.add(rows, ~np.isnan(x), x=x, y=y, raw_s=due.raw_s[:, None])


class Track:
    """`points` are by reading and slot, and `seconds` by reading. Both are empty until the horn."""

    def __init__(self, rows: gs.Rows, readings: gs.Readings) -> None:
        self.readings, self.seconds = readings, readings.time_s.astype(np.int64)
        self.points: Points = np.full((len(self.seconds), gs.SLOTS, 2), np.nan, np.float32)
        if len(self.seconds):
            seconds = rows.numbers("time_s") - gs.whole_second(readings.match.facts.horn_s or 0)
            where = self.seconds.searchsorted(seconds), rows.numbers("slot").astype(int)
            self.points[where] = np.column_stack((rows.numbers("x"), rows.numbers("y")))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Track) and np.array_equal(self.points, other.points, True)

    def nearest(self, times_s: ArrayLike) -> Points:
        """By time and slot: the nearest sample, or NaN if none is within a second."""
        wanted = np.asarray(times_s, float).ravel()
        seen = np.flatnonzero(~np.isnan(self.points[..., 0]).all(axis=1))
        if not len(seen):
            return np.full((len(wanted), gs.SLOTS, 2), np.nan, np.float32)
        read_s = self.readings.read_s[seen]
        row = np.searchsorted((read_s[:-1] + read_s[1:]) / 2, wanted)
        points: Points = self.points[seen[row]]
        points[~(abs(read_s[row] - wanted) < _NEAR_S)] = np.nan
        return points

    def missed_s(self, until_s: float) -> NDArray[np.int64]:
        """By slot: the seconds from 0:00 through `until_s` that have passed with no position."""
        inside = self.points[(self.seconds >= 0) & (self.seconds <= until_s), :, 0]
        missed: NDArray[np.int64] = self.readings.due(until_s) - (~np.isnan(inside)).sum(axis=0)
        return missed

    def losses(self, effect: str, until_s: float = math.inf) -> list[gs.Miss]:
        """Why positions are missing between the horn and `until_s`, each after its `effect`."""
        match, reached_s = self.readings.match, self.readings.reached_s
        if lacking := [name for name in _FIELDS if name not in match.header.schema.ids_by_name]:
            return [gs.Causes.miss(effect, f"this build has no {', '.join(lacking)}")]
        losses = self._holes(effect, until_s) if reached_s >= 0 else []
        is_short = reached_s < (until_s if math.isfinite(until_s) else 0)
        if is_short and (why := gs.Causes(match).unreached(reached_s)):
            losses.append(gs.Causes.miss(effect, why))
        return losses

    def _holes(self, effect: str, until_s: float) -> list[gs.Miss]:
        players, causes = self.readings.match.players, gs.Causes(self.readings.match)
        if not players:
            return [causes.miss(effect, causes.NO_PLAYERS)]

        def loss(when: str, why: str) -> gs.Miss:
            return gs.Miss(f"{effect}: {when}, {why}", causes.miss(effect, why).cause)

        losses = [
            loss(f"for {sum(map(len, holes))} of {self.readings.due(until_s)} seconds", why)
            for why, holes in self.readings.missing(until_s).items()
        ]
        inside = self.points[(self.seconds >= 0) & (self.seconds <= until_s), :, 0]
        is_lost = np.isnan(inside).sum(axis=0)
        if slots := [player.slot for player in players if is_lost[player.slot]]:
            why = causes.unreadable(*gs.HEROES.classes, "CDOTA_PlayerResource") or (
                "the hero is absent or out of view, or its position is unreadable"
            )
            losses.append(loss(f"at times in slot {causes.spans(slots)}", why))
        return losses
