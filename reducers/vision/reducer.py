"""When the enemy saw each hero, as the game itself recorded it."""

import numpy as np

import gem_stream as gs

from .sight import SIGHT, sight, sight_field

_FAR_APART = gs.Miss("its times are rough: the replay's packets are far apart", gs.Causes.FAR_APART)
_UNSEEN_EDGE = gs.Miss(
    "some stretches of vision have no start_s or end_s: that was before the start, or in a gap",
    gs.Causes.IN_PART,
)
_ABOUT = """A row for each stretch of time in which the enemy saw a player's real hero.

slot, hero, side: who was seen.
start_s: from when. Null if that was before the source's start, or in a gap.
end_s: until when. Null while it lasts, if it lasted to the match's end, or if a gap came first.

This is the game's own record, so trees, cliffs and invisibility are allowed for. Recent builds keep
it in each side's m_bNPCVisibleState, and older ones in each hero's m_iTaggedAsVisibleByTeam.
"""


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
            about=_ABOUT,
        )
    }

    class State(gs.State):
        open: dict[int, int] = {}  # by slot: the row of each hero that is seen now
        has_begun: bool = False

    def fold(self, state: State, batch: gs.Batch) -> None:
        if not (field := sight_field(batch.schema)):
            return
        if batch.gap and state.open:
            state.open.clear()
            batch.game.warn(_UNSEEN_EDGE)
        steps = np.union1d(0, batch.game.changes(field).step)
        was_seen = [slot in state.open for slot in range(gs.SLOTS)]
        seen = sight(batch.game, steps)
        is_seen = np.vstack((was_seen, seen == 1))
        for at, slot in np.argwhere(is_seen[1:] != is_seen[:-1]).tolist():
            game = batch.game.at(int(steps[at]))
            if game.before.raw_s is not None and game.follows_long_wait:
                game.warn(_FAR_APART)
            if slot not in state.open:
                state.open[slot] = _start(state.vision, slot, game, state.has_begun or at > 0)
            elif np.isnan(seen[at, slot]) and game.facts.set_aside:  # it can no longer be read
                del state.open[slot]
            else:
                state.vision.update(span=state.open.pop(slot), end_s=game)
        state.has_begun = True

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        result = self.tabulate(match, state.tables)
        if match.tick is not None and not sight_field(match.header.schema):
            return result.without("vision", why="the source does not say what each side sees")
        return result


def _start(rows: gs.Rows, slot: int, game: gs.Game, has_begun: bool) -> int:
    """Its time is known if the hero has just spawned, or was watched in the step before."""
    player = game.player(slot)
    hero = player.entity if player else None
    is_known = hero is not None and (hero.is_spawn or (has_begun and hero.before is not None))
    if not is_known:
        game.warn(_UNSEEN_EDGE)
    return rows.add(start_s=game if is_known else None, slot=player)
