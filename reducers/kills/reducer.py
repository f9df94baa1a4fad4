"""Each death that the scoreboard counts, what it cost, and each buyback."""

from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from ..constants import UNKNOWN_NAME

_KILLS: dict[str, Any] = {
    "time_s": gs.GameTime,
    "victim_slot": int,
    "victim": str,
    "killer_slot": int,
    "killer": str,
    "attacker": str,
    "inflictor": str,
    "assists": list[int],
    "x": float,
    "y": float,
    "net_worth": int,
    "gold_lost": int,
    "dead_s": float,
    "is_first_blood": bool,
    "number": int,
    "victim_side": str,
    "killer_side": str,
    "is_attacker_illusion": bool,
    "timestamp": float,
}
_BUYBACKS: dict[str, Any] = {
    "time_s": gs.GameTime,
    "slot": int,
    "cost": int,
    "hero": str,
    "side": str,
    "timestamp": float,
}
_LOST, _SPENT, _SCORED = _COUNTERS = "gold_lost_to_death", "gold_spent_on_buybacks", "kills"
_NEAR_S = 1.0  # a counter can rise a packet before or after its combat entry

Row = dict[str, Any]


class KillsResult(gs.TableResult, frozen=True, kw_only=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import KillsView

        return [KillsView(self)] if self.by_name else []


class Rise(NamedTuple):
    raw_s: float
    amount: int


class KillsState(msgspec.Struct):
    """The rows have raw times. What the counters tell is filled in for the result."""

    kills: list[Row]
    buybacks: list[Row]
    dead: dict[int, int]  # by slot: the row of a death that no respawn has followed yet
    counters: NDArray[np.float64]  # by slot and counter, after the last step
    rises: dict[tuple[str, int], list[Rise]]  # by counter and slot
    first_blood_s: float | None = None  # when the match's count of kills left 0


class Kills(gs.Reducer[KillsState, KillsResult]):
    """Who died, to whom, where and at what cost, and who bought back."""

    selection = gs.Selection(
        gs.HEROES.classes,
        "m_lifeState",
        combat="BUYBACK",
        must_match=False,
        looks_up=(gs.DEATHS, gs.figures("net_worth", *_COUNTERS)),
        is_optional=True,
    )

    def start(self) -> KillsState:
        return KillsState([], [], {}, np.full((gs.SLOTS, len(_COUNTERS)), np.nan), {})

    def fold(self, state: KillsState, batch: gs.Batch) -> None:
        if batch.gap:
            state.counters[:], state.dead = np.nan, {}
        _note_rises(state, batch)
        deaths, changes = batch.game.deaths(), set(batch.entities.step.tolist())
        for step in sorted(changes.union(death.game.step for death in deaths)):
            if step in changes:  # of a hero's life state
                _note_respawns(state, batch.game.at(step))
            for death in deaths:
                if death.game.step == step:
                    _add_death(state, death)
        for step, buyback in gs.find_entries(batch):
            _add_buyback(state, buyback, batch.game.at(step))

    def result(self, state: KillsState, match: gs.Match) -> KillsResult:
        kills, buybacks = [dict(row) for row in state.kills], [dict(row) for row in state.buybacks]
        for row in kills:
            if row.get("gold_lost") is not None:
                row["gold_lost"] = _risen(state, _LOST, row["victim_slot"], row["time_s"])
        if near := [row for row in kills if _is_near(row["time_s"], state.first_blood_s)]:
            # A death to neutral creeps in the same second is not it.
            min(near, key=lambda row: row["killer_slot"] is None)["is_first_blood"] = True
        for row in buybacks:
            row["cost"] = _risen(state, _SPENT, row["slot"], row["time_s"]) or None
        is_cost_missing = match.end and any(row["cost"] is None for row in buybacks)
        return KillsResult.of(
            match,
            gs.Selection(combat="DEATH"),
            warnings=["a buyback's cost is null: the replay shows no gold spent on it"]
            if is_cost_missing
            else [],
            kills=_rows(_KILLS, "number", kills),
            buybacks=_rows(_BUYBACKS, (), buybacks),
        )


def _add_death(state: KillsState, death: gs.Death) -> None:
    victim, killer, entry, game = death.victim, death.killer, death.entry, death.game
    helpers = entry.details.get("assist_players", ())
    killer_slot = killer and killer.slot
    row = {
        "time_s": game.raw_s,
        "victim": entry.target,
        "killer_slot": killer_slot,
        "killer": death.killer_name,
        "attacker": entry.attacker,
        "inflictor": None if entry.inflictor == UNKNOWN_NAME else entry.inflictor,
        "assists": [slot for slot in _slots(game, helpers) if slot != killer_slot],
        "number": len(state.kills) + 1,
        "killer_side": killer and killer.side,
        "is_attacker_illusion": bool(entry.is_attacker_illusion),
        "timestamp": entry.details.get("timestamp"),
    }
    if victim:
        row |= {"victim_slot": victim.slot, "victim_side": victim.side}
        row |= {"x": victim.x, "y": victim.y, "net_worth": victim.before["net_worth"]}
        row["gold_lost"] = None if victim[_LOST] is None else 0
        row["is_first_blood"] = None if victim[_SCORED] is None else False
        state.dead[victim.slot] = len(state.kills)
    state.kills.append(row)


def _note_respawns(state: KillsState, game: gs.Game) -> None:
    for player in map(game.player, () if game.facts.over else list(state.dead)):
        if player and player.is_alive and player.before.is_alive is False:
            row = state.kills[state.dead.pop(player.slot)]
            if game.raw_s is not None and row["time_s"] is not None:
                row["dead_s"] = round(game.raw_s - row["time_s"], 3)


def _add_buyback(state: KillsState, buyback: gs.CombatEntry, game: gs.Game) -> None:
    player = next(map(game.player, _slots(game, [buyback.value or 0])), None)
    times = {"time_s": game.raw_s, "timestamp": buyback.details.get("timestamp")}
    state.buybacks.append(times | gs.who(player))


def _slots(game: gs.Game, player_ids: Any) -> list[int]:
    return [player.slot for player in game.facts.players if player.row in player_ids]


def _note_rises(state: KillsState, batch: gs.Batch) -> None:
    counters = np.concatenate([state.counters[None], batch.game.figures(_COUNTERS)])
    rises, state.counters = counters[1:] - counters[:-1], counters[-1].copy()
    for place in np.flatnonzero(rises > 0).tolist():  # `argwhere` takes ten times as long
        step, slot, column = map(int, np.unravel_index(place, rises.shape))
        raw_s, counter = float(batch.steps.raw_s[step]), _COUNTERS[column]
        if counter != _SCORED:
            rise = Rise(raw_s, int(rises[step, slot, column]))
            state.rises.setdefault((counter, slot), []).append(rise)
        elif not np.nansum(counters[step, :, column]):
            state.first_blood_s = raw_s


def _is_near(one_s: float | None, other_s: float | None) -> bool:
    return one_s is not None and other_s is not None and abs(one_s - other_s) <= _NEAR_S


def _risen(state: KillsState, counter: str, slot: int, raw_s: float | None) -> int:
    rises = state.rises.get((counter, slot), ())
    return sum(rise.amount for rise in rises if _is_near(rise.raw_s, raw_s))


def _rows(columns: dict[str, Any], key: Any, found: list[Row]) -> gs.Rows:
    rows = gs.Rows(columns, key)
    rows.extend(**{name: [row.get(name) for row in found] for name in columns})
    return rows
