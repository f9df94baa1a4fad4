"""Each player through the match: places and gold once a second, and kills when they happen."""

import copy
import math
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

Floats = NDArray[np.float64]  # NaN where unknown

_FIGURES = "net_worth", "last_hits", "denies"
_COUNTS = "level", "kills", "deaths", "assists"
_HEALTH, _LIFE = ("m_iHealth", "m_iMaxHealth"), "m_lifeState"
_VITALS = gs.Selection(gs.HEROES.classes, (*_HEALTH, _LIFE), must_match=False)
_SAMPLES = {"time_s": gs.GameTime, "slot": int}
_SAMPLES |= dict.fromkeys(("x", "y", "health", "max_health", *_FIGURES), float)
_CHANGING = {"hero": str, **dict.fromkeys(_COUNTS, int), "alive": bool}
_WHAT = "the heroes' places and figures"
_FAR_APART = gs.Miss(
    f"the replay's packets are over {gs.Seconds.CLOSE_S:g} s apart: heroes and their figures "
    "change only when one comes",
    gs.Causes.FAR_APART,
    (_WHAT,),
)


class Timeline(gs.Reducer):
    """For the viewer: all ten slots at each sampled second and at the last step, and each change.

    The seconds are the ledger's and those of `Positions`, so their figures are equal.
    """

    selection = gs.Selection(looks_up=(_VITALS, gs.figures(*_FIGURES, *_COUNTS)))
    ends_with_match = True
    view = ".views:TimelineView"
    tables = {
        "hero_samples": gs.Rows(_SAMPLES, needs=()),
        "hero_changes": gs.Rows({"time_s": gs.GameTime, "slot": int} | _CHANGING, needs=()),
    }

    class State(gs.State):
        seconds: gs.Seconds = msgspec.field(default_factory=gs.Seconds)
        last_step: Floats | None = None  # its samples, unless it is a second's step too
        latest: dict[int, dict[str, Any]] = {}  # by slot: what its last change says
        is_sparse: bool = False

    def fold(self, state: State, batch: gs.Batch) -> None:
        due, _, _, wait_s = state.seconds.advance(batch)
        state.is_sparse |= bool((np.isfinite(wait_s) & (wait_s > gs.Seconds.CLOSE_S)).any())
        if len(timed := np.flatnonzero(~np.isnan(batch.steps.raw_s))):
            samples = _read_samples(batch, np.append(due, timed[-1]))
            add_samples(state.hero_samples, samples[:-1])
            state.last_step = None if timed[-1] in due else samples[-1:].copy()
            _add_changes(state, batch, timed)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        samples = state.hero_samples
        if state.last_step is not None:
            add_samples(samples := copy.deepcopy(samples), state.last_step)
        warnings = [_FAR_APART] * state.is_sparse
        if match.facts.horn_s is None and (why := gs.Causes(match).unreached(-math.inf)):
            warnings.append(gs.Causes.miss("there is nothing after 0:00", why, _WHAT))
        return self.tabulate(match, state.tables | {"hero_samples": samples}, warnings)


def add_samples(rows: gs.Rows, samples: Floats) -> None:
    """`samples` are by step, slot and column."""
    rows.extend(**dict(zip(_SAMPLES, samples.reshape(-1, len(_SAMPLES)).T, strict=True)))


def _read_samples(batch: gs.Batch, steps: NDArray[np.intp]) -> Floats:
    game, keys = batch.game, np.broadcast_arrays(batch.steps.raw_s[steps, None], range(gs.SLOTS))
    health = game.read(_HEALTH, steps[:, None], game.hero_indexes())
    return np.dstack((*keys, game.positions(steps), health, game.figures(_FIGURES, steps)))


def _add_changes(state: Timeline.State, batch: gs.Batch, timed: NDArray[np.intp]) -> None:
    """`timed` are the steps that have a time. A change in another shows at the next of them."""
    game, heroes = batch.game, {player.slot: player.hero for player in batch.facts.players}
    changes = game.changes(_LIFE), *map(game.figure_changes, _COUNTS)
    may_differ = np.zeros((len(timed) + 1, gs.SLOTS + 1), bool)  # with a rim for no step or slot
    may_differ[0] = True
    for each in changes:
        may_differ[timed.searchsorted(each.step), each.slot] = True
    places, slots = may_differ[:-1, :-1].nonzero()
    steps = timed[places]
    counts = game.figures(_COUNTS, steps)[np.arange(len(steps)), slots]
    values = np.hstack((counts, game.read(_LIFE, steps, game.hero_indexes(slots))))
    for raw_s, slot, own in zip(
        batch.steps.raw_s[steps].tolist(), slots.tolist(), values.tolist(), strict=True
    ):
        *figures, life = (int(each) if 0 <= each < 1 << 53 else None for each in own)
        alive = None if life is None else not life
        now = dict(zip(_CHANGING, (heroes.get(slot), *figures, alive), strict=True))
        if slot in heroes and now != state.latest.get(slot):
            state.latest[slot] = now
            state.hero_changes.add(time_s=raw_s, slot=slot, **now)
