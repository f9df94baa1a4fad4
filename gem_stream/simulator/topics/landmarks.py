"""The newest map known: its camps, runes, gates and so on. `buildings` adds what can fall.

A template's own landmarks are moved to that map's places.
"""

from typing import ClassVar

from gem_stream.game_map import CENTRE, Landmark, newest_landmarks
from gem_stream.simulator.entities import WrittenEntity
from gem_stream.simulator.game_schema import NAMED, PLACED, RULES_ROW, UNIT
from gem_stream.simulator.match import position_fields
from gem_stream.simulator.schema import Field
from gem_stream.simulator.stage import Stage
from gem_stream.simulator.terms import NEUTRAL, SIDES
from gem_stream.simulator.topic import Topic, Truth
from gem_stream.wire.ids import NULL_HANDLE

SPAWNER = "CDOTA_NeutralSpawner"
CAMPS = {each.name: each.box for each in newest_landmarks() if each.name and each.box}
# The classes of the landmarks' entities: by kind, or for runes by name.
_SPAWNERS = {"camp": SPAWNER, "roshan": "CDOTA_RoshanSpawner", "tormentor": "CDOTA_MinibossSpawner"}
_RUNES = {
    f"dota_item_rune_spawner_{n.lower()}": f"CDOTA_Item_RuneSpawner_{n}"
    for n in ("Powerup", "Bounty")
}
_UNITS = {
    "fountain": "CDOTA_Unit_Fountain", "shop": "CDOTA_BaseNPC_Shop", "gate": "CDOTA_Unit_Twin_Gate",
    "outpost": "CDOTA_BaseNPC_Watch_Tower", "watcher": "CDOTA_NPC_Lantern",
    "lotus": "CDOTA_BaseNPC_LotusPool", "wisdom": "CDOTA_BaseNPC_XP_Fountain",
}  # fmt: skip
_IN_OLDER_TEMPLATES = {"lotus": "CDOTA_BaseNPC_MangoTree", "wisdom": "CDOTA_Item_RuneSpawner_XP"}
_BOXES, _BOX = "m_NeutralSpawnBoxes", "NeutralSpawnBoxes_t"
_TEAM_OF_SIDE: dict[str | None, int] = {side: team for team, side in SIDES.items()}


class Landmarks(Topic):
    fields: ClassVar = {
        **dict.fromkeys(_SPAWNERS.values(), PLACED),
        **{name: [*PLACED, *NAMED] for name in _RUNES.values()},
        **dict.fromkeys(_UNITS.values(), UNIT),
        _BOX: [
            *(Field(f"m_v{end}Bounds", "Vector") for end in ("Min", "Max")),
            Field("strCampName", "CUtlString"),
            Field("iSpawnerEntIndex", "CEntityIndex"),
        ],
        RULES_ROW: [Field(_BOXES, f"CNetworkUtlVectorBase< {_BOX} >", members=_BOX)],
    }

    def plan(self) -> None:
        """A replay has one spawner of Roshan, though there are two pits."""
        second_pit = [each for each in newest_landmarks() if each.kind == "roshan"][1]
        self.landmarks = [each for each in newest_landmarks() if each != second_pit]

    def write(self, stage: Stage) -> None:
        """Put an entity at each landmark: one of the template's while they last, or a new one."""
        spare: dict[str, list[WrittenEntity]] = {}
        last: dict[str, Landmark] = {}
        for each in self.landmarks:
            if class_name := _class_of(stage, each):
                recorded = spare.setdefault(class_name, stage.existing(class_name))
                entity = recorded.pop() if recorded else stage.create(class_name, "", NEUTRAL)
                _put(stage, entity, each)
                last[class_name] = each
                if each.name and each.box:
                    stage.spawners[each.name] = entity
        for class_name, left in spare.items():
            # One that is left over joins the last. Deleted, it would still be in the first packet.
            for entity in left:
                _put(stage, entity, last[class_name])
        _list_boxes(stage)

    def add_truth(self, truth: Truth) -> None:
        truth["tables"]["landmarks"] = [each._asdict() for each in self.landmarks]


def _class_of(stage: Stage, landmark: Landmark) -> str | None:
    kind = landmark.kind
    name = (_SPAWNERS | _UNITS).get(kind) or _RUNES.get(landmark.name or "")
    return name if name in stage.writer.class_ids else _IN_OLDER_TEMPLATES.get(kind, name)


def _put(stage: Stage, entity: WrittenEntity, landmark: Landmark) -> None:
    fields = position_fields(landmark.x, landmark.y) | {"CBodyComponent.m_hParent": NULL_HANDLE}
    if landmark.kind not in _SPAWNERS:
        fields |= stage.match.name_fields(landmark.name or "")
        fields["m_iTeamNum"] = _TEAM_OF_SIDE.get(landmark.side, NEUTRAL)
    stage.writer.offer(entity, fields)


def _list_boxes(stage: Stage) -> None:
    stage.match.set_rules(**{_BOXES: len(CAMPS)})
    for row, (name, box) in enumerate(CAMPS.items()):
        west, south, east, north = (edge - CENTRE for edge in box)
        fields = {
            "m_vMinBounds": (west, south, 0.0),
            "m_vMaxBounds": (east, north, 512.0),
            "strCampName": name,
            "iSpawnerEntIndex": stage.spawners[name].index,
        }
        stage.match.set_rules(**{f"{_BOXES}.{row:04}.{key}": fields[key] for key in fields})
