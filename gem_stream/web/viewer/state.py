"""The state at one moment. The API, the viewer and the overlays all show what this gives.

A state holds nothing that happened after its moment. Kills, deaths, levels, items and the score
change with their packet. Places, health, farm, gold, buyback and net worth are sampled each second,
so at a whole minute they are the ledger's. What is unknown is null.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import UsageError
from gem_stream.events.facts import DIRE, RADIANT
from gem_stream.events.match import CLOCK_ERROR_S, Match
from gem_stream.game_time import format_time
from gem_stream.web.viewer.clock import Clock, Floats
from gem_stream.web.viewer.scene import Json, Plot, Scene

_TRAIL_S = 45
_DWELL_CELL = 384  # world units
_POINT_S, _MOST_POINTS = 5, 360  # of a curve


class Recording(NamedTuple):
    """All that has been read of a match. It never changes, so any thread may ask it."""

    match: Match
    clock: Clock
    scene: Scene
    warnings: list[str]

    def moment_of(self, time_s: float, edge_s: float) -> float:
        """The elapsed time of a game time, which must lie between the start and `edge_s`."""
        clock = self.clock
        first, last = (clock.game_time(clock.raw_at(each)) for each in (0, edge_s))
        if clock.zero_s is None or last is None:
            raise UsageError("the match has no game time yet, as the time of its horn is unknown")
        first = -math.inf if first is None else first
        if time_s < first - CLOCK_ERROR_S:
            raise UsageError(f"the recording starts at {format_time(math.ceil(first))}")
        if time_s > last + CLOCK_ERROR_S:
            raise UsageError(f"the match is known only up to {format_time(math.floor(last))}")
        return min(clock.moment_of(clock.zero_s + time_s), edge_s)

    @property
    def end_raw_s(self) -> float:
        """Where the match's clock stops. The recording runs on for minutes after that."""
        clock, duration_s = self.clock, self.match.details.duration_s
        if duration_s is not None and clock.zero_s is not None:
            return clock.zero_s + duration_s
        over_s = (max(since_s, 0) for since_s, facts in clock.facts if facts.over)
        return next((float(clock.raw_at(since_s)) for since_s in over_s), math.inf)


def empty_state() -> Json:
    """The state before the first packet."""
    unknown = "time_s", "elapsed_s", "score", "lead", "winner", "gap", "match", "map", "chosen"
    lists: Json = {key: [] for key in ("players", "marks", "feed", "spans", "curves")}
    return dict.fromkeys(unknown) | {"paused": False, "over": False} | lists


def state_at(recording: Recording, elapsed_s: float, slot: int | None = None) -> Json:
    match, clock, scene, _ = recording
    passed_s, facts = float(clock.passed_at(elapsed_s)), clock.facts_at(elapsed_s)
    holes = [hole for hole in clock.holes if hole.start_s < elapsed_s]
    end_raw_s, state = recording.end_raw_s, empty_state()
    state |= {
        "time_s": clock.game_time(min(clock.raw_at(elapsed_s), end_raw_s)),
        "elapsed_s": round(elapsed_s, 3),
        "paused": clock.is_paused(elapsed_s),
        "over": facts.over,
        "map": scene.map,
        "winner": {RADIANT: "radiant", DIRE: "dire"}.get(facts.winner or 0),
        "gap": next((hole.cause for hole in holes if elapsed_s < hole.end_s), None),
        "match": {
            "match_id": match.match_id,
            "simulated": match.header.simulated,
            "radiant_team": match.details.radiant_team,
            "dire_team": match.details.dire_team,
        },
    }
    players = {p.slot: {"slot": p.slot, "side": p.side, "name": p.name} for p in facts.players}
    for track in scene.tracks:
        if (owner := state if track.slot is None else players.get(track.slot)) is not None:
            owner |= _row(track.columns, int(track.raw_s.searchsorted(passed_s, "right")) - 1)
    keys = dict.fromkeys(key for player in players.values() for key in player)
    state["players"] = [keys | player for player in players.values()]
    for plot in scene.plots:
        state["curves"].append(curve := _curve(plot, clock, elapsed_s, end_raw_s))
        state[plot.key] = curve["points"][-1][-1]
    for item in scene.items:
        if item.start_s > passed_s:
            break
        if passed_s < item.end_s:
            state.setdefault(item.key, []).append(item.json)
    for start_s, end_s, cause in holes:
        when = {"from_s": round(start_s, 3), "to_s": round(min(end_s, elapsed_s), 3)}
        state["spans"].append({"kind": "gap", "text": f"Gap: {cause}", "side": None} | when)
    if slot is not None:
        state["chosen"] = _whereabouts(scene, slot, facts.horn_s, passed_s)
    return state


def _row(columns: Mapping[str, Any], at: int) -> Json:
    """The columns' values in row `at`. They are null for -1, which is before the first."""
    return {
        key: _row(column, at) if isinstance(column, Mapping) else _cell(column, at)
        for key, column in columns.items()
    }


def _cell(column: Any, at: int) -> Any:
    value = None if at < 0 or column[at] is np.ma.masked else column[at]
    return _plain(value.item() if isinstance(value, np.generic) else value)


def _plain(value: Any) -> Any:
    """The value for JSON. An array with nulls holds floats: a whole one becomes an int again."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    return value


def _curve(plot: Plot, clock: Clock, elapsed_s: float, end_raw_s: float) -> Json:
    """Rows of elapsed time, game time and value, evenly spaced. The last is of this moment."""
    every_s = _POINT_S * max(math.ceil(elapsed_s / _POINT_S / _MOST_POINTS), 1)
    moments = np.append(np.arange(0, elapsed_s, every_s), elapsed_s)
    values = np.append(np.nan, plot.values)[
        plot.raw_s.searchsorted(clock.passed_at(moments), "right")
    ]
    for start_s, end_s, _ in clock.holes:
        values[:-1][(start_s < moments[:-1]) & (moments[:-1] < end_s)] = np.nan
    raw_s = np.minimum(clock.raw_at(moments), end_raw_s)
    times_s = raw_s - (math.nan if clock.zero_s is None else clock.zero_s)
    times = np.round((moments, times_s), 3).tolist()  # NaN is written as null
    points = list(zip(*times, map(_plain, values.tolist()), strict=True))
    return {"key": plot.key, "title": plot.title, "points": points}


def _whereabouts(scene: Scene, slot: int, horn_s: float | None, passed_s: float) -> Json:
    """A hero's trail, its marks that have ended, and by cell its samples alive since the horn."""
    ended = (item.json for item in scene.items if item.key == "marks" and item.end_s <= passed_s)
    gone = [mark for mark in ended if mark["slot"] == slot]
    found: Json = {"slot": slot, "trail": [], "dwell": [], "cell": _DWELL_CELL, "gone": gone}
    for raw_s, columns, own_slot in scene.tracks:
        if own_slot == slot and {"x", "y"} <= columns.keys():
            points = np.array((columns["x"], columns["y"]), float).T
            is_known = (raw_s <= passed_s) & ~np.isnan(points[:, 0]) & ~_is_dead(scene, slot, raw_s)
            found["trail"] = points[is_known & (raw_s > passed_s - _TRAIL_S)].round().tolist()
            played = points[is_known & (raw_s >= (math.inf if horn_s is None else horn_s))]
            cells, counts = np.unique(played // _DWELL_CELL @ (1, 1j), return_counts=True)
            corners = cells.real * _DWELL_CELL, cells.imag * _DWELL_CELL
            found["dwell"] = np.column_stack((*corners, counts)).astype(int).tolist()
    return found


def _is_dead(scene: Scene, slot: int, raw_s: Floats) -> NDArray[np.bool_]:
    for track in scene.tracks:
        if track.slot == slot and "alive" in track.columns:
            is_dead = np.append(False, np.array(track.columns["alive"], float) == 0)
            return is_dead[track.raw_s.searchsorted(raw_s + CLOCK_ERROR_S, "right")]
    return np.zeros(len(raw_s), bool)
