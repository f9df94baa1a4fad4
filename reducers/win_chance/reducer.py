"""The game keeps its estimate twice: as it stands now, and as a graph of the match so far."""

import numpy as np

import gem_stream as gs

_NOW = "m_fRadiantWinProbability"
_POINTS = "m_pGraphManager.m_rgRadiantWinChance"  # in per cent, evenly spread between two times
_TIMES = (
    "m_pGraphManager.m_flTotalEarnedGoldStartTime",
    "m_pGraphManager.m_flTotalEarnedGoldEndTime",
)
_SPECTATOR, _GRAPH = "CDOTA_DataSpectator", "CDOTASpectatorGraphManagerProxy"
_ESTIMATES = gs.Selection(
    (_SPECTATOR, _GRAPH), (_NOW, _POINTS, *_TIMES), must_match=False, positions=False
)
_ABOUT = """A row for each time that Valve's estimate changes. It holds until the next.

radiant: Radiant's chance to win, from 0 to 1.

It is read from m_fRadiantWinProbability. Where that stays 0, the rows are the 64 points of the
game's graph, m_rgRadiantWinChance, spread evenly between the graph's two times. The game draws that
graph anew as the match goes on, so in a live match those rows change. A source with neither has no
table.

The project's real replays have only zeros in both fields. Their meaning rests on other programs
that read them from whole replays, and a simulated match's estimate is made up.
"""


class WinChance(gs.Reducer):
    """Radiant's chance to win, by Valve's own estimate."""

    selection = gs.Selection(looks_up=_ESTIMATES)
    ends_with_match = True
    view = ".views:WinChanceView"
    tables = {
        "win_chance": gs.Rows(
            {"time_s": gs.GameTime, "radiant": float}, needs=_ESTIMATES, about=_ABOUT
        )
    }

    class State(gs.State):
        latest: float | None = None
        graph: list[tuple[float, float]] = []  # raw times and chances, while `latest` is None

    def fold(self, state: State, batch: gs.Batch) -> None:
        changes = batch.game.changes(_NOW)
        news = [*zip(changes.step.tolist(), changes.after.tolist(), strict=True)]
        if batch.is_keyframe:
            listed = batch.game.at(0).entities(_SPECTATOR)
            news[:0] = [(0, each.get(_NOW) or 0.0) for each in listed]
        for step, chance in news:
            chance = round(chance, 3)
            # The field is 0 until the game has an estimate.
            if 0 <= chance <= 1 and chance != (state.latest or 0):
                state.latest = chance
                state.win_chance.add(time_s=batch.game.at(step), radiant=chance)
        if state.latest is None:
            state.graph = _graph(batch.game)

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        rows = state.win_chance
        if state.latest is None:
            rows, since_s = rows.empty(), match.window[0]
            for raw_s, chance in state.graph:
                if since_s is None or raw_s - (match.facts.horn_s or 0) >= since_s:
                    rows.add(time_s=raw_s, radiant=chance)
        result = self.tabulate(match, {"win_chance": rows})
        if match.end and state.latest is None and not state.graph:
            return result.without("win_chance", why="the source has no estimate of Valve's")
        return result


def _graph(game: gs.Game) -> list[tuple[float, float]]:
    for graph in game.entities(_GRAPH):
        percents, (first_s, last_s) = graph.array(_POINTS), map(graph.get, _TIMES)
        if any(percents) and first_s is not None and first_s < (last_s or 0):
            times = np.linspace(first_s, last_s, len(percents)).tolist()
            points = zip(times, percents, strict=True)
            return [(raw_s, percent / 100) for raw_s, percent in points if percent in range(101)]
    return []
