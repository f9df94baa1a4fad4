"""Two ways to find fights, over one record of what the players did lately."""

import math

import msgspec
import numpy as np

import gem_stream as gs

from .actions import COMBAT, QUIET_S, RAW_S, WIDTH, Actions, actions_of
from .by_place import ByPlace
from .teamfights import Teamfights

_SLACK_S = 2  # an entry's own second can differ a little from its step's


class FightsState(msgspec.Struct):
    by_place: ByPlace
    teamfights: Teamfights
    actions: Actions  # those that a fight may still count


class FightsResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import FightsView

        return [FightsView(self)]


class Fights(gs.Reducer[FightsState, FightsResult]):
    selection = gs.Selection(
        combat=COMBAT, looks_up=(gs.DEATHS, gs.figures("xp")), is_optional=True
    )

    def start(self) -> FightsState:
        return FightsState(ByPlace(), Teamfights(), np.zeros((0, WIDTH)))

    def fold(self, state: FightsState, batch: gs.Batch) -> None:
        for death in batch.game.deaths():
            if death.raw_s is not None:
                state.by_place.add(death, death.raw_s)
                state.teamfights.add(death, death.raw_s)
        actions = np.concatenate([state.actions, actions_of(batch)])
        raw_s = float(np.fmax.reduce(batch.steps.raw_s, initial=-math.inf))
        state.by_place.settle(actions, batch.facts, raw_s)
        state.teamfights.settle(actions, batch)
        starts = [fight.first_s - QUIET_S for fight in state.by_place.open]
        starts += [fight.start for fight in state.teamfights.open]
        state.actions = actions[actions[:, RAW_S] >= min([raw_s - QUIET_S, *starts]) - _SLACK_S]

    def result(self, state: FightsState, match: gs.Match) -> FightsResult:
        return FightsResult.of(
            match,
            gs.Selection(combat=COMBAT),
            fights=state.by_place.fights,
            fight_players=state.by_place.players,
            teamfights=state.teamfights.fights,
            teamfight_players=state.teamfights.players,
        )
