"""Each player through the match: what drifts is sampled each second, and what counts is exact."""

import math
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

Floats = NDArray[np.float64]  # NaN where unknown

_FIGURES = "net_worth", "last_hits", "denies"
SAMPLED = "x", "y", "health", "max_health", *_FIGURES
_COUNTS = "level", "kills", "deaths", "assists"
_VITALS = "m_iHealth", "m_iMaxHealth", "m_lifeState"
_ENTITIES = 1 << 14
_FAR_APART = (
    f"the replay's packets are over {gs.Seconds.CLOSE_S:g} s apart: heroes and their figures "
    "change only when one comes"
)


class Change(NamedTuple):
    """A player from `time_s` on. In the state, that is raw time."""

    time_s: float | None
    slot: int
    hero: str | None
    level: int | None
    kills: int | None
    deaths: int | None
    assists: int | None
    alive: bool | None


class TimelineResult(gs.Result, frozen=True, kw_only=True, eq=False):
    times_s: Floats  # of each second's sample, and of the last step; NaN until the horn
    samples: NDArray[np.float32]  # by time, slot and column of SAMPLED
    changes: list[Change]

    def tables(self) -> dict[str, gs.Table]:
        columns: dict[str, Any] = {"time_s": float, "slot": int} | dict.fromkeys(SAMPLED, float)
        keys = self.times_s.repeat(gs.SLOTS), np.tile(np.arange(gs.SLOTS), len(self.times_s))
        values = zip(columns, (*keys, *self.samples.reshape(-1, len(SAMPLED)).T), strict=True)
        return {
            "hero_samples": gs.Table.from_columns(columns, dict(values)),
            "hero_changes": gs.Table.of(Change, self.changes),
        }

    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import TimelineView

        return [TimelineView(self)]


class TimelineState(msgspec.Struct):
    seconds: gs.Seconds
    raw_s: Floats
    samples: NDArray[np.float32]
    has_spare: bool = False  # whether the last sample is only the last step's, and no second's
    changes: list[Change] = []
    latest: dict[int, Change] = {}  # by slot
    is_sparse: bool = False
    is_over: bool = False


class Timeline(gs.Reducer[TimelineState, TimelineResult]):
    """The seconds are the ledger's and those of `Positions`, so their figures are equal."""

    selection = gs.Selection(
        gs.HEROES.classes,
        _VITALS,
        must_match=False,
        looks_up=(gs.HEROES, gs.figures(*_FIGURES, *_COUNTS)),
        is_optional=True,
    )

    def start(self) -> TimelineState:
        nothing = np.zeros((0, gs.SLOTS, len(SAMPLED)), np.float32)
        return TimelineState(gs.Seconds(), np.zeros(0), nothing)

    def fold(self, state: TimelineState, batch: gs.Batch) -> None:
        if not state.is_over:
            state.is_over = batch.facts.over
            batch = batch.cut(0, 1) if state.is_over else batch
            vitals = _vitals(batch)
            _sample(state, batch, vitals[..., :2])
            _note_changes(state, batch, vitals[..., 2:])

    def is_done(self, state: TimelineState) -> bool:
        return state.is_over

    def result(self, state: TimelineState, match: gs.Match) -> TimelineResult:
        horn_s = math.nan if match.facts.horn_s is None else match.facts.horn_s
        changes = [Change(round((c[0] or 0) - horn_s, 3), *c[1:]) for c in state.changes]
        times_s = np.round(state.raw_s - horn_s, 3)
        warnings = (_FAR_APART,) * state.is_sparse
        if match.facts.horn_s is None and (why := gs.Causes(match).unreached(-math.inf)):
            warnings += (f"there is nothing after 0:00: {why}",)
        return TimelineResult(
            match=match, warnings=warnings, times_s=times_s, samples=state.samples, changes=changes
        )


def _vitals(batch: gs.Batch) -> Floats:
    """By step, slot and field. The real heroes are the same entities throughout a batch."""
    found = np.full((len(batch), gs.SLOTS, len(_VITALS)), np.nan)
    slot_of_index = np.full(_ENTITIES, -1)
    for player in batch.game.at(0).players:
        if hero := player.entity:
            slot_of_index[hero.index] = player.slot
            found[0, player.slot] = [hero.get(field) for field in _VITALS]
    entities, writes = batch.entities, batch.writes
    event = np.arange(len(entities.step)).repeat(np.diff(entities.first_write))
    step, slot = entities.step[event], slot_of_index[entities.index[event]]
    column = batch.schema.columns(_VITALS)[writes.field]
    is_kept = (step > 0) & (slot >= 0) & (column >= 0)
    found[step[is_kept], slot[is_kept], column[is_kept]] = writes.value[is_kept]
    last_written = np.where(np.isnan(found), 0, np.arange(len(batch))[:, None, None])
    return np.take_along_axis(found, np.maximum.accumulate(last_written), axis=0)


def _sample(state: TimelineState, batch: gs.Batch, health: Floats) -> None:
    seconds, _, _, wait_s = state.seconds.advance(batch)
    state.is_sparse |= bool((np.isfinite(wait_s) & (wait_s > gs.Seconds.CLOSE_S)).any())
    steps = np.union1d(seconds, np.flatnonzero(~np.isnan(batch.steps.raw_s))[-1:])
    if len(steps):
        parts = batch.game.positions(steps), health[steps], batch.game.figures(_FIGURES, steps)
        new, kept = np.concatenate(parts, axis=-1), len(state.raw_s) - state.has_spare
        state.samples = np.concatenate((state.samples[:kept], new), dtype=np.float32)
        state.raw_s = np.concatenate((state.raw_s[:kept], batch.steps.raw_s[steps]))
        state.has_spare = bool(steps[-1] not in seconds)


def _note_changes(state: TimelineState, batch: gs.Batch, life: Floats) -> None:
    steps = np.flatnonzero(~np.isnan(batch.steps.raw_s))
    counts = np.concatenate((batch.game.figures(_COUNTS, steps), life[steps]), axis=-1)
    counts = np.nan_to_num(counts, nan=-1).astype(np.int64)
    may_differ = np.ones(counts.shape[:2], bool)
    may_differ[1:] = (counts[1:] != counts[:-1]).any(axis=-1)
    heroes = {player.slot: player.hero for player in batch.facts.players}
    for at, slot in np.argwhere(may_differ).tolist():
        level, kills, deaths, assists, life_state = (
            None if count < 0 else count for count in counts[at, slot].tolist()
        )
        alive = None if life_state is None else not life_state
        raw_s = float(batch.steps.raw_s[steps[at]])
        change = Change(raw_s, slot, heroes.get(slot), level, kills, deaths, assists, alive)
        if slot in heroes and change[1:] != state.latest.get(slot, ())[1:]:
            state.changes.append(change)
            state.latest[slot] = change
