"""The pause-aware clock, and the course of the match, from the game rules entity."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.columns import freeze
from gem_stream.events.facts import DIRE, RADIANT
from gem_stream.events.schema import Schema
from gem_stream.limits import LONGEST_MATCH_S
from gem_stream.wire.ids import TICKS_PER_SECOND

RULES_CLASS = "CDOTAGamerulesProxy"
RULES_FIELDS = {
    f"m_pGameRules.{field}": role
    for role, field in {
        "game_time": "m_fGameTime",  # until patch 7.32e
        "paused": "m_bGamePaused",
        "pause_start": "m_nPauseStartTick",
        "paused_ticks": "m_nTotalPausedTicks",
        "horn": "m_flGameStartTime",
        "transition": "m_flStateTransitionTime",
        "state": "m_nGameState",
        "match_id": "m_unMatchID64",
        "mode": "m_iGameMode",
        "winner": "m_nGameWinner",
    }.items()
}
PRE_GAME, PLAYING, POST_GAME, DISCONNECTED = 4, 5, 6, 7

_MOST_DISAGREEMENT_S = 1.0
_UNKNOWN = math.nan, 0.0, 0.0, math.nan  # game time, paused, pause start, paused ticks


def _roles(schema: Schema) -> set[str]:
    return {RULES_FIELDS[name] for name in schema.field_names(RULES_CLASS) & RULES_FIELDS.keys()}


def missing_clock_fields(schema: Schema) -> list[str]:
    roles = _roles(schema)
    if "game_time" in roles or roles >= {"paused", "pause_start", "paused_ticks"}:
        return []
    return [
        "the clock is unknown: the game rules have neither m_fGameTime nor all of "
        "m_bGamePaused, m_nPauseStartTick and m_nTotalPausedTicks"
    ]


def _time(value: float | None) -> float | None:
    return value if value and 0 < value < LONGEST_MATCH_S else None


def find_disagreement(
    raw_s: NDArray[np.float64], timestamps: NDArray[np.float32]
) -> tuple[int, float] | None:
    """The first step whose combat entries state another time than the clock, and by how much."""
    stated = np.flatnonzero((timestamps > 0) & (timestamps < LONGEST_MATCH_S))
    offsets = timestamps[stated] - raw_s[stated]
    off = np.flatnonzero(abs(offsets) > _MOST_DISAGREEMENT_S)
    return (int(stated[off[0]]), float(offsets[off[0]])) if len(off) else None


class Clock:
    def __init__(self, schema: Schema) -> None:
        self._is_readable = not missing_clock_fields(schema)
        self._has_game_time = "game_time" in _roles(schema)
        self._rules: dict[str, Any] | None = None
        self._settings: list[tuple[float, ...]] = [_UNKNOWN]
        self._from_steps = [0]
        self._horn_s: float | None = None
        self._is_over = self._has_horn_entry = False
        self._last_known: dict[str, Any] = {}

    def create(self) -> None:
        self._rules = {}

    def forget(self) -> None:
        self._rules = None

    def write(self, role: str, value: Any) -> None:
        if self._rules is not None:
            self._rules[role] = self._last_known[role] = value
            if role == "horn":
                self._horn_s = self._horn_s or _time(value)

    def note_state(self, state: int, timestamp: float) -> None:
        """A GAME_STATE combat entry. The horn's time is the first that this or the rules give."""
        if state == PLAYING:
            self._horn_s = self._horn_s or _time(timestamp)
            self._has_horn_entry = True
        self._is_over |= state == POST_GAME

    def settle(self, step: int, had_gap: bool) -> dict[str, Any]:
        """Close a step in which something changed, and return the clock's share of the facts."""
        rules, known = self._rules, self._last_known
        self._from_steps.append(step)
        if rules is None or not self._is_readable:
            self._settings.append(_UNKNOWN)
        else:
            roles = "game_time", "paused", "pause_start", "paused_ticks"
            self._settings.append(tuple(rules.get(role, 0) for role in roles))
        state = known.get("state")
        # Some combat logs lack the game's states: one that missed the horn may miss the end too.
        expects_end_entry = self._has_horn_entry and not had_gap
        self._is_over |= not expects_end_entry and state in (POST_GAME, DISCONNECTED)
        awaits_horn = state == PRE_GAME and self._horn_s is None
        return {
            "horn_s": self._horn_s,
            "expected_horn_s": _time(known.get("transition")) if awaits_horn else None,
            "game_state": state,
            "over": self._is_over,
            "match_id": known.get("match_id", 0) % (1 << 64) or None,
            "game_mode": known.get("mode"),
            "winner": known.get("winner") if known.get("winner") in (RADIANT, DIRE) else None,
        }

    def read(self, net_tick: NDArray[np.int64]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The raw time of each step since the last call, and whether the game was paused."""
        in_force = np.searchsorted(self._from_steps, np.arange(len(net_tick)), "right") - 1
        game_time, paused, pause_start, paused_ticks = np.array(self._settings, float)[in_force].T
        self._settings, self._from_steps = self._settings[-1:], [0]
        ticks = np.where(paused, pause_start, net_tick) - paused_ticks
        raw_s = game_time if self._has_game_time else ticks / TICKS_PER_SECOND
        return freeze(np.where(abs(raw_s) < LONGEST_MATCH_S, raw_s, np.nan)), freeze(paused != 0)
