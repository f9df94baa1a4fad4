"""When the enemy saw each hero, as the game itself recorded it."""

import numpy as np

import gem_stream as gs

# Newer builds keep a bit for each entity in each side's data; older ones a bit for each side
# in each entity.
_BY_SIDE, _BY_UNIT = "m_bNPCVisibleState.*", "m_iTaggedAsVisibleByTeam"
_DATA = {gs.RADIANT: "CDOTA_DataRadiant", gs.DIRE: "CDOTA_DataDire"}
_WORD_BITS = 64
_SIGHT = gs.Selection(
    (*_DATA.values(), *gs.PLAYERS.classes), (_BY_SIDE, _BY_UNIT), must_match=False, positions=False
)


class Vision(gs.Reducer):
    """Each stretch of time in which the enemy saw a hero."""

    selection = gs.Selection(looks_up=_SIGHT)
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
            needs=_SIGHT,
        )
    }

    class State(gs.State):
        open: dict[int, int] = {}  # by slot: the row of each hero that is seen now

    def fold(self, state: State, batch: gs.Batch) -> None:
        if not (field := _field(batch.schema)):
            return
        while batch.gap and state.open:
            state.vision.update(span=state.open.popitem()[1], end_s=batch.gap.from_raw_s)
        changes, first = batch.game.changes(field), batch.game.at(0)
        turns = [
            (step, slot)
            for slot in range(gs.SLOTS)
            for step in _turns(first, slot, field, changes, was_seen=slot in state.open)
        ]
        for step, slot in sorted(turns):
            game = batch.game.at(step)
            if game.before.raw_s is not None and game.follows_long_wait:
                game.warn("its times are rough: the replay's packets are far apart")
            if slot in state.open:
                state.vision.update(span=state.open.pop(slot), end_s=game)
            else:
                state.open[slot] = state.vision.add(start_s=game, slot=game.player(slot))

    def result(self, state: State, match: gs.Match) -> gs.TableResult:
        result = self.tabulate(match, state.tables)
        if match.tick is not None and not _field(match.header.schema):
            return result.without("vision", why="the source does not say what each side sees")
        return result


def _field(schema: gs.Schema) -> str | None:
    return next((name for name in (_BY_SIDE, _BY_UNIT) if name in schema.ids_by_name), None)


def _turns(first: gs.Game, slot: int, field: str, changes: gs.Changes, was_seen: bool) -> list[int]:
    """The steps at which a hero comes into sight or leaves it. `first` is the batch's first."""
    if not (player := first.player(slot)) or not (hero := player.entity):
        return [0] * was_seen
    enemy = gs.RADIANT + gs.DIRE - player.team
    holders, element, bit = [hero], 0, enemy
    if field == _BY_SIDE:
        holders, (element, bit) = first.entities(_DATA[enemy]), divmod(hero.index, _WORD_BITS)
    if not holders:
        first.warn(f"{player.side} heroes have no rows: what the enemy sees is missing")
        return [0] * was_seen
    word = holders[0].get(field.replace("*", f"{element:04}")) or 0
    own = (changes.index == holders[0].index) & (changes.element == element)
    bits = np.concatenate(([was_seen, word >> bit & 1], changes.bits[own] >> bit & 1))
    steps: list[int] = np.append(0, changes.step[own])[bits[1:] != bits[:-1]].tolist()
    return steps
