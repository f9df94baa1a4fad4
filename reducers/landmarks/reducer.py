"""Reads the map from the match, so that it is right on every patch."""

import cmath
import math
from typing import Any

import gem_stream as gs

from ..constants import SIDE_OF_TEAM
from .camps import BOXES, CENTRE, SPAWNER, camp_of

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
_ANGLES = "m_angInitialAngles"  # pitch, yaw and roll, in degrees
_MORE_THAN_BUILDINGS = gs.Selection(SPAWNER, must_match=False)
_COLUMNS = {"kind": str, "name": str, "side": str, "x": float, "y": float, "box": list[float]}
_ABOUT = """A row for each fixed thing on the map, as the source itself has it.

kind: tower, barracks, ancient, fountain, shop, camp, rune, roshan, tormentor, gate, outpost,
    watcher, lotus or wisdom.
name: the game's own, such as dota_goodguys_tower1_top or neutralcamp_good_1. Null for Roshan's pit
    and the Tormentors.
side: whose it is when first seen. For a camp, the side that its name gives.
box: for a camp, the box in which a unit stops it from spawning: the least x and y, then the
    greatest.

A building keeps its row after it falls, but a source that starts late lacks those that had fallen
by then. A replay has only one of Roshan's two pits. The camps of 2015 have no names or boxes.
"""


class Landmarks(gs.Reducer):
    """Where the buildings, camps, runes, pits and gates are, on whichever patch the match is of.

    The charts, `gs.Map` and `area_at` take their map from it.
    """

    selection = gs.Selection(tuple(_KINDS), (_PARENT, _ANGLES), must_match=False, looks_up=BOXES)
    ends_with_match = True
    view = ".views:LandmarksView"
    tables = {
        "landmarks": gs.Rows(_COLUMNS, ("kind", "x", "y"), needs=_MORE_THAN_BUILDINGS, about=_ABOUT)
    }

    def on_create(self, state: gs.State, entity: gs.Entity, game: gs.Game) -> None:
        kind, (x, y) = _KINDS[entity.class_name], _place(entity, game)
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


def _place(entity: gs.Entity, game: gs.Game) -> tuple[float | None, float | None]:
    """Its place in the world. Five watchers of 7.35 give theirs as seen from Radiant's Ancient."""
    x, y, handle = entity.x, entity.y, entity.get(_PARENT)
    if handle in _NO_PARENT or x is None or y is None:
        return x, y
    parent = game.by_handle(handle)
    if not (parent and parent.x and parent.y and (angles := parent.get(_ANGLES))):
        game.warn("some landmarks have no row: each is placed by an entity whose place is unknown")
        return None, None
    offset = complex(x - CENTRE, y - CENTRE) * cmath.rect(1, math.radians(angles[1]))
    return round(parent.x + offset.real, 2), round(parent.y + offset.imag, 2)


def area_at(x: float | None, y: float | None, *results: Any, camps: bool = False) -> str | None:
    """What is at a place: `top`, `mid`, `bot`, `base` or `jungle`. `gs.Map.area_at` has the rule.

    x, y: world units, as the tables have them. The answer is None off the map, or for a null.
    results: an analysis, a result, a view, a table or a `gs.Map` with the match's `landmarks`.
        With none, it goes by the newest map that gem-stream knows, that of patch 7.41. Results that
        lack the match's own map are refused, as lanes and camps move between patches.
    camps: whether a place in a camp's box gives that camp's name, and not `jungle`.
    """
    game_map = gs.Map.of(*results)
    if results and not game_map.is_own:
        raise gs.UsageError(
            "these results lack the match's own map. Run Landmarks() with them, or leave them out "
            "to go by the newest known map"
        )
    return game_map.area_at(x, y, camps=camps)
