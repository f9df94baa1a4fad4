"""Each side's score, whenever it changes. It can exceed the players' kills: a tower's count too."""

from typing import Any

import msgspec

import gem_stream as gs

_SIDES: dict[int | None, str] = {gs.RADIANT: "radiant", gs.DIRE: "dire"}


class ScoreResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import ScoreView

        return [ScoreView(self)] if self.by_name else []


class ScoreState(msgspec.Struct):
    rows: gs.Rows
    score: dict[str, int] = {}


class Score(gs.Reducer[ScoreState, ScoreResult]):
    selection = gs.Selection("CDOTATeam", "m_iHeroKills", must_match=False, is_optional=True)

    def start(self) -> ScoreState:
        return ScoreState(gs.Rows({"time_s": gs.GameTime, "radiant": int, "dire": int}))

    def on_entity(self, state: ScoreState, event: Any, game: gs.Game) -> None:
        team = game.entity(event)
        if team and (side := _SIDES.get(team.team)):
            score = team.get("m_iHeroKills")
            if score is not None and score != state.score.get(side):
                state.score[side] = score
                state.rows.add(time_s=game, **state.score)

    def result(self, state: ScoreState, match: gs.Match) -> ScoreResult:
        return ScoreResult.of(match, self.selection, score_changes=state.rows)
