"""Who plays in which slot, and which entity is each player's real hero."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gem_stream import heroes
from gem_stream.events.facts import DIRE, RADIANT, TEAM_SIZE, Player
from gem_stream.events.schema import Schema
from gem_stream.wire.ids import HANDLE_INDEX_BITS, HANDLE_SERIAL_BITS, NULL_HANDLE

PLAYERS_CLASS = "CDOTA_PlayerResource"
HERO_CLASSES = (f"{heroes.CLASS_PREFIX}*", "CDOTA_BaseNPC_Hero")
_FLAT_TEAMS = "m_iPlayerTeams.*"  # 2015 has flat arrays, no team slots and no coaches among them
PLAYER_FIELDS = {
    "m_vecPlayerData": "rows",
    "m_vecPlayerData.*.m_iPlayerTeam": "team",
    "m_vecPlayerData.*.m_iszPlayerName": "name",
    "m_vecPlayerTeamData.*.m_iTeamSlot": "team_slot",
    "m_vecPlayerTeamData.*.m_nSelectedHeroID": "hero_id",
    "m_vecPlayerTeamData.*.m_hSelectedHero": "handle",
    _FLAT_TEAMS: "team",
    "m_iszPlayerNames.*": "name",
    "m_nSelectedHeroID.*": "hero_id",
    "m_hSelectedHero.*": "handle",
}
HERO_FIELDS = {
    "m_pEntity.m_nameStringTableIndex": "name_index",
    "m_pEntity.m_nameStringableIndex": "name_index",  # older builds' spelling
}
_MOST_ROWS = 30


def missing_roster_fields(schema: Schema) -> list[str]:
    names = schema.field_names(PLAYERS_CLASS)
    roles = {PLAYER_FIELDS[name] for name in names & PLAYER_FIELDS.keys()}
    if _FLAT_TEAMS in names:
        roles.add("team_slot")
    losses = {
        "team": "the players are unknown: {} lacks m_iPlayerTeam",
        "team_slot": "the players are unknown: {} lacks m_iTeamSlot",
        "hero_id": "hero ids are unknown: {} lacks m_nSelectedHeroID",
        "handle": "the real heroes are unknown: {} lacks m_hSelectedHero",
    }
    missing = [loss.format(PLAYERS_CLASS) for role, loss in losses.items() if role not in roles]
    return missing[:1]


@dataclass
class HeroEntity:
    serial: int
    class_name: str
    name_index: int = -1


class Roster:
    def __init__(self, schema: Schema) -> None:
        self._is_flat = _FLAT_TEAMS in schema.field_names(PLAYERS_CLASS)
        self.values: dict[tuple[str, int], Any] = {}  # by role and row
        self.heroes: dict[int, HeroEntity] = {}  # by entity index; copies are among them
        self._learnt_names: dict[int, str] = {}  # by hero id

    def is_named_by_a_player(self, index: int) -> bool:
        handles = (self.values.get(("handle", row), NULL_HANDLE) for row in range(_MOST_ROWS))
        return any(handle % (1 << HANDLE_INDEX_BITS) == index for handle in handles)

    def players(self, entity_names: Sequence[str]) -> tuple[Player, ...]:
        by_slot: dict[int, Player] = {}
        for row in range(min(self.values.get(("rows", 0), _MOST_ROWS), _MOST_ROWS)):
            team = self.values.get(("team", row))
            if team not in (RADIANT, DIRE):
                continue
            seated = sum(player.team == team for player in by_slot.values())
            team_slot = seated if self._is_flat else self.values.get(("team_slot", row), -1)
            if team_slot not in range(TEAM_SIZE):
                continue
            slot = team_slot + (TEAM_SIZE if team == DIRE else 0)
            # Of two rows with one slot, the coach's is the one without a hero.
            if slot not in by_slot or (by_slot[slot].hero_id is None and self._hero_id(row)):
                by_slot[slot] = self._player(slot, team, row, entity_names)
        return tuple(by_slot[slot] for slot in sorted(by_slot))

    def _hero_id(self, row: int) -> int | None:
        return max(self.values.get(("hero_id", row), 0), 0) or None

    def _player(self, slot: int, team: int, row: int, entity_names: Sequence[str]) -> Player:
        name, hero_id = self.values.get(("name", row)), self._hero_id(row)
        serial, index = divmod(
            self.values.get(("handle", row), NULL_HANDLE), 1 << HANDLE_INDEX_BITS
        )
        entity = self.heroes.get(index)
        if entity and (entity.serial - serial) % (1 << HANDLE_SERIAL_BITS):
            entity = None
        hero = self._hero_name(hero_id, entity, entity_names)
        where = (index, entity.serial) if entity else (None, None)
        return Player(slot, team, row, name, hero_id, hero, *where)

    def _hero_name(
        self, hero_id: int | None, entity: HeroEntity | None, entity_names: Sequence[str]
    ) -> str | None:
        """A name from the match comes before our table's, so that a newer hero has one too."""
        is_named = entity and 0 <= entity.name_index < len(entity_names)
        own = entity_names[entity.name_index] if entity and is_named else ""
        if own.startswith(heroes.NPC_PREFIX):
            if hero_id and not heroes.hero_name(hero_id):
                self._learnt_names[hero_id] = own
            return own
        by_class = heroes.name_of_class(entity.class_name) if entity else ""
        if hero_id is None:
            return by_class or None
        return by_class or self._learnt_names.get(hero_id) or heroes.hero_name(hero_id)
