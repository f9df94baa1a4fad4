"""Reads the map from the match, so that it is right on every patch."""

from typing import Any

import gem_stream as gs

from ..constants import SIDE_OF_TEAM
from .camps import BOXES, SPAWNER, camp_of

_KINDS = {
    "CDOTA_BaseNPC_Tower": "tower",
    "CDOTA_BaseNPC_Barracks": "barracks",
    "CDOTA_BaseNPC_Fort": "ancient",
    "CDOTA_Unit_Fountain": "fountain",
    "CDOTA_BaseNPC_Shop": "shop",
    SPAWNER: "camp",
    "CDOTA_Item_RuneSpawner_Powerup": "rune",
    "CDOTA_Item_RuneSpawner_Bounty": "rune",
    "CDOTA_RoshanSpawner": "roshan",
    "CDOTA_MinibossSpawner": "tormentor",
    "CDOTA_Unit_Twin_Gate": "gate",
    "CDOTA_BaseNPC_Watch_Tower": "outpost",
    "CDOTA_NPC_Lantern": "watcher",
    "CDOTA_BaseNPC_LotusPool": "lotus",
    "CDOTA_BaseNPC_MangoTree": "lotus",
    "CDOTA_BaseNPC_XP_Fountain": "wisdom",
    "CDOTA_Item_RuneSpawner_XP": "wisdom",
}
_PARENT, _NO_PARENT = "CBodyComponent.m_hParent", (None, 0xFFFFFF)
_MORE_THAN_BUILDINGS = gs.Selection(SPAWNER, must_match=False)
_COLUMNS = {"kind": str, "name": str, "side": str, "x": float, "y": float, "box": list[float]}


class Landmarks(gs.Reducer):
    """Where the buildings, camps, runes, pits and gates are. The charts draw their maps from it."""

    selection = gs.Selection(tuple(_KINDS), _PARENT, must_match=False, looks_up=BOXES)
    ends_with_match = True
    view = ".views:LandmarksView"
    tables = {"landmarks": gs.Rows(_COLUMNS, ("kind", "x", "y"), needs=_MORE_THAN_BUILDINGS)}

    def on_create(self, state: gs.State, entity: gs.Entity, game: gs.Game) -> None:
        if entity.get(_PARENT) not in _NO_PARENT:
            return  # its coordinates are not the world's, as with five watchers of 7.35
        kind, x, y = _KINDS[entity.class_name], entity.x, entity.y
        if x is not None and (kind, x, y) not in state.landmarks:
            own = {"name": entity.name, "side": SIDE_OF_TEAM.get(entity.team)}
            state.landmarks.add(
                kind=kind, x=x, y=y, **camp_of(entity, game) if kind == "camp" else own
            )

    def result(self, state: gs.State, match: gs.Match) -> gs.TableResult:
        result = self.tabulate(match, state.tables)
        if len(state.landmarks) or not match.end:
            return result
        return result.without(
            "landmarks", why="the source has none, so maps show the newest patch known"
        )


def area_at(x: float | None, y: float | None, *results: Any, camps: bool = False) -> str | None:
    """What is at a place: `top`, `mid`, `bot`, `base` or `jungle`. None off the map, or for None.

    results: what has the match's `landmarks`, such as an analysis. By default, the newest map.
    camps: whether a place in a camp's box gives that camp's name, and not `jungle`.
    """
    return gs.Map.of(*results).area_at(x, y, camps=camps)
