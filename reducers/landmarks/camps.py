"""A camp's entities, and its name and box, which the game's rules list by its spawner."""

from typing import Any

import gem_stream as gs

SPAWNER, NEUTRAL = "CDOTA_NeutralSpawner", "CDOTA_BaseNPC_Creep_Neutral"
HOME = "m_hNeutralSpawner"  # by which a neutral names its camp's spawner
_RULES, _LIST = "CDOTAGamerulesProxy", "m_pGameRules.m_NeutralSpawnBoxes"
BOXES = gs.Selection(_RULES, _LIST, must_match=False, positions=False)
CENTRE = 16_384  # of the map, on both axes. The boxes are measured from it
_SIDES = {"neutralcamp_good": "radiant", "neutralcamp_evil": "dire"}


def camp_of(spawner: gs.Entity, game: gs.Game) -> dict[str, Any]:
    """Its `name`, `side` and `box`. Nothing, in a build that has no such list. It needs `BOXES`."""
    for rules in game.entities(_RULES):
        if spawner.index in (indexes := rules.array(f"{_LIST}.*.iSpawnerEntIndex")):
            row = f"{_LIST}.{indexes.index(spawner.index):04}"
            name = rules.get(f"{row}.strCampName") or None
            least, most = rules.get(f"{row}.m_vMinBounds"), rules.get(f"{row}.m_vMaxBounds")
            box = least and most and [round(edge, 2) + CENTRE for edge in (*least[:2], *most[:2])]
            return {"name": name, "side": _SIDES.get((name or "").rpartition("_")[0]), "box": box}
    return {}
