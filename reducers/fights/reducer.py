"""Two ways to find fights, over one record of what the players did around each death."""

import math

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

from . import by_place
from .actions import COMBAT, QUIET_S, RAW_S, SPENT, WIDTH, Actions, actions_of
from .by_place import Fight
from .tables import TABLES
from .teamfights import Teamfights

_SLACK_S = 2  # the second that an entry states can differ a little from its packet's


class Fights(gs.Reducer):
    """Each fight by its time and place, OpenDota's teamfights, and each player's part in them.

    A fight that is over is a moment, fight: major with three or more deaths, and minor with two.
    """

    selection = gs.Selection(combat=COMBAT, looks_up=(gs.DEATHS, gs.figures("xp", SPENT)))
    ends_with_match = True
    view = ".views:FightsView"
    tables = TABLES

    class State(gs.State):
        by_place: list[Fight] = []
        by_time: Teamfights = msgspec.field(default_factory=Teamfights)
        # The actions that a fight may still count.
        actions: Actions = msgspec.field(default_factory=lambda: np.zeros((0, WIDTH)))

    def fold(self, state: State, batch: gs.Batch) -> None:
        for death in batch.game.deaths():
            if death.raw_s is not None:
                by_place.add_death(state.by_place, death, death.raw_s)
                state.by_time.add_death(death, death.raw_s)
        raw_s = batch.steps.raw_s
        now_s = float(np.fmax.reduce(raw_s, initial=-math.inf))
        new = actions_of(batch, _is_in(_stretches(state, batch, now_s), raw_s))
        actions = np.concatenate((state.actions, new))
        is_last = batch.facts.over and self.ends_with_match
        for fight in state.by_place:
            if fight.final is None and (is_last or now_s > fight.last_s + QUIET_S):
                fight.final = fight.figures(actions, state.by_place)
                fight.end_s = min(fight.last_s + QUIET_S, now_s)
        state.by_time.settle(actions, batch, state.teamfights, state.teamfight_players)
        oldest_s = min(start_s for start_s, _ in _stretches(state, batch, now_s))
        state.actions = actions.compress(actions[:, RAW_S] >= oldest_s - _SLACK_S, axis=0)

    def result_basis(self, state: State) -> object:
        if any(fight.final is None for fight in state.by_place):
            return None
        return len(state.by_place), state.teamfights.version, state.teamfight_players.version

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        fights, players = state.fights.empty(), state.fight_players.empty()
        slots = np.array([player.slot for player in match.players], np.int64)
        by_place.write(state.by_place, state.actions, slots, fights, players)
        return self.tabulate(match, state.tables | {"fights": fights, "fight_players": players})


def _stretches(state: Fights.State, batch: gs.Batch, now_s: float) -> list[tuple[float, float]]:
    """The raw times that matter: those of the open fights, and of one that the next death opens."""
    going_on = (fight for fight in state.by_place if fight.final is None)
    return [
        (now_s - QUIET_S, now_s),
        *((fight.first_s - QUIET_S, fight.last_s + QUIET_S) for fight in going_on),
        *((fight.start, fight.end(batch.facts.horn_s)) for fight in state.by_time.open),
    ]


def _is_in(stretches: list[tuple[float, float]], raw_s: NDArray[np.float64]) -> NDArray[np.bool_]:
    starts, ends = np.array(stretches).T[..., None]
    return np.asarray(((raw_s >= starts - _SLACK_S) & (raw_s <= ends + _SLACK_S)).any(axis=0))
