"""Each side's score, whenever it changes. It can exceed the players' kills: a tower's count too."""

import gem_stream as gs

from ..constants import SIDE_OF_TEAM


class Score(gs.Reducer):
    """The score of both sides, from each moment at which one changes."""

    selection = gs.Selection("CDOTATeam", "m_iHeroKills", must_match=False, positions=False)
    ends_with_match = True
    view = ".views:ScoreView"
    tables = {
        "score_changes": gs.Rows(
            {"time_s": gs.GameTime, "radiant": int, "dire": int}, needs=selection
        )
    }

    class State(gs.State):
        score: dict[str, int] = {}  # by side

    def on_entity(self, state: State, event: gs.EntityEvent, game: gs.Game) -> None:
        team = game.entity(event)
        if team and (side := SIDE_OF_TEAM.get(team.team)):
            score = team.get("m_iHeroKills")
            if score is not None and score != state.score.get(side):
                state.score[side] = score
                state.score_changes.add(time_s=game, **state.score)
