"""When the enemy saw each hero, as the game itself recorded it."""

import msgspec
import numpy as np
from numpy.typing import NDArray

import gem_stream as gs

# Newer builds keep a bit for each entity in each side's data; older ones a bit for each side
# in each entity.
_BY_SIDE, _BY_UNIT = "m_bNPCVisibleState", "m_iTaggedAsVisibleByTeam"
_DATA = {gs.RADIANT: "CDOTA_DataRadiant", gs.DIRE: "CDOTA_DataDire"}
_WORD_BITS = 64
_COLUMNS = {
    "slot": int,
    "start_s": gs.GameTime,
    "end_s": gs.GameTime,
    "hero": str,
    "side": str,
    "span": int,
}


class VisionState(msgspec.Struct):
    rows: gs.Rows
    open: dict[int, int] = {}  # by slot, the span of each hero that is seen now


class VisionResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import VisionView

        return [VisionView(self)]


class Vision(gs.Reducer[VisionState, VisionResult]):
    selection = gs.Selection(
        (*_DATA.values(), *gs.HEROES.classes),
        (_BY_SIDE, _BY_UNIT),
        must_match=False,
        looks_up=gs.HEROES,
        is_optional=True,
    )

    def start(self) -> VisionState:
        return VisionState(gs.Rows(_COLUMNS, "span"))

    def fold(self, state: VisionState, batch: gs.Batch) -> None:
        if not (field := _field(batch.schema)):
            return
        while batch.gap and state.open:
            state.rows.update(span=state.open.popitem()[1], end_s=batch.gap.from_raw_s)
        for step, slot, is_seen in _changes(batch, field, set(state.open)):
            raw_s = float(batch.steps.raw_s[step])
            if raw_s - (batch.game.at(step).before.raw_s or raw_s) > gs.Seconds.CLOSE_S:
                batch.game.warn("its times are rough: the replay's packets are far apart")
            if is_seen:
                state.open[slot] = span = len(state.rows) + 1
                state.rows.add(span=span, start_s=raw_s, **gs.who(batch.game.player(slot)))
            else:
                state.rows.update(span=state.open.pop(slot), end_s=raw_s)

    def result(self, state: VisionState, match: gs.Match) -> VisionResult:
        if match.tick is not None and not _field(match.header.schema):
            why = "there is no table vision: the source does not say what each side sees"
            return VisionResult(match=match, warnings=(why,))
        return VisionResult.of(match, self.selection, vision=state.rows)


def _field(schema: gs.Schema) -> str | None:
    return next((name for name in (f"{_BY_SIDE}.*", _BY_UNIT) if name in schema.ids_by_name), None)


def _changes(batch: gs.Batch, field: str, seen: set[int]) -> list[tuple[int, int, bool]]:
    """The step, the slot and whether it is seen, each time that a hero comes or goes."""
    first, writes, entities = batch.game.at(0), batch.writes, batch.entities
    rows = (batch.schema.columns([field])[writes.field] >= 0).nonzero()[0]
    events = np.searchsorted(entities.first_write, rows, "right") - 1
    data = {team: first.entities(name) for team, name in _DATA.items() if field != _BY_UNIT}
    changes = []
    for slot in range(gs.SLOTS):
        steps: NDArray[np.int32] = np.zeros(1, np.int32)
        bits = np.zeros(1, np.int64)
        if (player := first.player(slot)) and (hero := player.entity):
            enemy = gs.RADIANT + gs.DIRE - player.team
            holder, element, bit = next(iter(data.get(enemy, [hero])), None), 0, enemy
            if data:
                element, bit = divmod(hero.index, _WORD_BITS)
            word = holder and holder.get(field.replace("*", f"{element:04}"))
            if holder is None:
                first.warn(f"{player.side} heroes have no rows: what the enemy sees is missing")
            else:
                own = (entities.index[events] == holder.index) & (writes.element[rows] == element)
                steps = np.append(steps, entities.step[events[own]])
                bits = np.append((word or 0) >> bit & 1, writes.value[rows[own]] >> bit & 1)
        is_last = np.append(steps[1:] != steps[:-1], True)  # of its step
        steps, bits = steps[is_last], bits[is_last]
        turns = np.diff(bits, prepend=int(slot in seen)).nonzero()[0]
        changes += [(int(steps[at]), slot, bool(bits[at])) for at in turns]
    return sorted(changes)
