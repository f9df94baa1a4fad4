"""Where each tower, barracks and Ancient stands, and until when. It needs no combat log."""

from typing import Any

import msgspec

import gem_stream as gs

from ..constants import SIDE_OF_TEAM

_KINDS = {
    "CDOTA_BaseNPC_Tower": "tower",
    "CDOTA_BaseNPC_Barracks": "barracks",
    "CDOTA_BaseNPC_Fort": "ancient",
}
_COLUMNS = {"handle": int, "kind": str, "side": str, "x": float, "y": float, "end_s": gs.GameTime}


class BuildingsResult(gs.TableResult, frozen=True):
    def views(self) -> "list[gs.views.View[gs.Result]]":
        from .views import BuildingsView

        return [BuildingsView(self)] if self.by_name else []


class BuildingsState(msgspec.Struct):
    rows: gs.Rows
    standing: list[int] = []  # handles


class Buildings(gs.Reducer[BuildingsState, BuildingsResult]):
    """`end_s` is when it was first seen fallen, which after a gap is the gap's end."""

    selection = gs.Selection(
        tuple(_KINDS), "m_lifeState", must_match=False, looks_up=gs.Selection(), is_optional=True
    )

    def start(self) -> BuildingsState:
        return BuildingsState(gs.Rows(_COLUMNS, "handle"))

    def fold(self, state: BuildingsState, batch: gs.Batch) -> None:
        steps = {*batch.entities.step.tolist(), *[0] * batch.is_keyframe}
        for game in map(batch.game.at, sorted(steps)):
            standing = {e.handle: e for e in game.entities(*_KINDS) if e.is_alive is not False}
            for handle in set(state.standing) - standing.keys():
                state.rows.update(handle=handle, end_s=game)
            for handle, building in standing.items():
                if handle not in state.standing:
                    state.rows.add(handle=handle, **_describe(building))
            state.standing = list(standing)

    def result(self, state: BuildingsState, match: gs.Match) -> BuildingsResult:
        return BuildingsResult.of(match, self.selection, buildings=state.rows)


def _describe(building: gs.Entity) -> dict[str, Any]:
    place = {"x": building.x, "y": building.y}
    return {"kind": _KINDS[building.class_name], "side": SIDE_OF_TEAM.get(building.team), **place}
