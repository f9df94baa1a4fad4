"""When the enemy saw each hero, as the game itself recorded it."""

import numpy as np

import gem_stream as gs

from .sight import SIGHT, sight, sight_field

_FAR_APART = gs.Miss("its times are rough: the replay's packets are far apart", gs.Causes.FAR_APART)


class Vision(gs.Reducer):
    """Each stretch of time in which the enemy saw a hero."""

    selection = gs.Selection(looks_up=SIGHT)
    ends_with_match = True
    view = ".views:VisionView"
    tables = {
        "vision": gs.Rows(
            {
                "slot": gs.Slot,
                "start_s": gs.GameTime,
                "end_s": gs.GameTime,
                "hero": str,
                "side": str,
                "span": gs.RowNumber,
            },
            needs=SIGHT,
        )
    }

    class State(gs.State):
        open: dict[int, int] = {}  # by slot: the row of each hero that is seen now

    def fold(self, state: State, batch: gs.Batch) -> None:
        if not (field := sight_field(batch.schema)):
            return
        while batch.gap and state.open:
            state.vision.update(span=state.open.popitem()[1], end_s=batch.gap.from_raw_s)
        steps = np.union1d(0, batch.game.changes(field).step)
        was_seen = [slot in state.open for slot in range(gs.SLOTS)]
        is_seen = np.vstack((was_seen, sight(batch.game, steps) == 1))
        for at, slot in np.argwhere(is_seen[1:] != is_seen[:-1]).tolist():
            game = batch.game.at(int(steps[at]))
            if game.before.raw_s is not None and game.follows_long_wait:
                game.warn(_FAR_APART)
            if slot in state.open:
                state.vision.update(span=state.open.pop(slot), end_s=game)
            else:
                state.open[slot] = state.vision.add(start_s=game, slot=game.player(slot))

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        result = self.tabulate(match, state.tables)
        if match.tick is not None and not sight_field(match.header.schema):
            return result.without("vision", why="the source does not say what each side sees")
        return result
