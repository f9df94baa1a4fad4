"""Where each tower, barracks and Ancient stands, and until when. It needs no combat log."""

import gem_stream as gs

from ..constants import SIDE_OF_TEAM

_KINDS = {
    "CDOTA_BaseNPC_Tower": "tower",
    "CDOTA_BaseNPC_Barracks": "barracks",
    "CDOTA_BaseNPC_Fort": "ancient",
}
_COLUMNS = {"handle": int, "kind": str, "side": str, "x": float, "y": float, "end_s": gs.GameTime}


class Buildings(gs.Reducer):
    """Each building, and when it was first seen fallen. After a gap, that is the gap's end."""

    selection = gs.Selection(tuple(_KINDS), "m_lifeState", must_match=False)
    ends_with_match = True
    view = ".views:BuildingsView"
    tables = {"buildings": gs.Rows(_COLUMNS, "handle", needs=selection)}

    class State(gs.State):
        standing: set[int] = set()  # handles

    def on_entity(self, state: State, event: gs.EntityEvent, game: gs.Game) -> None:
        building = game.entity(event)
        if not building:
            return
        if event.kind == "deleted" or building.is_alive is False:
            _fall(state, {building.handle}, game)
        elif building.handle not in state.standing:
            state.standing.add(building.handle)
            kind, side = _KINDS[building.class_name], SIDE_OF_TEAM.get(building.team)
            place = {"x": building.x, "y": building.y}
            state.buildings.add(handle=building.handle, kind=kind, side=side, **place)

    def on_keyframe(self, state: State, keyframe: gs.Event, game: gs.Game) -> None:
        _fall(state, state.standing - {each.handle for each in game.entities()}, game)


def _fall(state: Buildings.State, handles: set[int], game: gs.Game) -> None:
    for handle in handles & state.standing:
        state.standing.remove(handle)
        state.buildings.update(handle=handle, end_s=game)
