"""The replay's classes and fields that posts can fill, and the key that fills each."""

from functools import cache
from typing import Any

from gem_stream.events.columns import Change
from gem_stream.events.facts import DIRE, RADIANT
from gem_stream.events.named_values import EntityRow, infer_schema
from gem_stream.events.schema import Schema
from gem_stream.events.selection import LIFE_FIELD, NAME_FIELDS, POSITION_FIELDS, TEAM_FIELD

RULES, TEAM, RESOURCE = "CDOTAGamerulesProxy", "CDOTATeam", "CDOTA_PlayerResource"
SPECTATOR = "CDOTA_DataSpectator"
TEAM_DATA = {RADIANT: "CDOTA_DataRadiant", DIRE: "CDOTA_DataDire"}
HERO, ITEM, ABILITY = "CDOTA_BaseNPC_Hero", "CDOTA_Item", "CDOTABaseAbility"
BUILDINGS = {  # by a word of the building's name
    "tower": "CDOTA_BaseNPC_Tower",
    "rax": "CDOTA_BaseNPC_Barracks",
    "fort": "CDOTA_BaseNPC_Fort",
}
WARDS = {
    "npc_dota_observer_wards": "CDOTA_NPC_Observer_Ward",
    "npc_dota_sentry_wards": "CDOTA_NPC_Observer_Ward_TrueSight",
}

NAME, OWNER = NAME_FIELDS[0], "m_hOwnerEntity"
ITEMS, ABILITIES = "m_hItems", "m_hAbilities"
PICKS, BANS = "m_pGameRules.m_SelectedHeroes", "m_pGameRules.m_BannedHeroes"
ACTIVE_TEAM, LEAGUE = "m_pGameRules.m_iActiveTeam", "m_pGameRules.m_lobbyLeagueID"
END_TIME = "m_pGameRules.m_flGameEndTime"
SCORE, TEAM_NAME, TEAM_ID = "m_iHeroKills", "m_szTeamname", "m_unTournamentTeamID"
WIN_CHANCE = "m_fRadiantWinProbability"
RESPAWN_TIME, BUYBACK_TIME = "m_flRespawnTime", "m_flBuybackCooldownTime"
BY_PLACE, BY_ROW = "m_vecDataTeam.{:04}.{}", "m_vecPlayerTeamData.{:04}.{}"
STEAM_ID = "m_vecPlayerData.{:04}.m_iPlayerSteamID"

# By field: the key of a post that has its value.
PLAYER_BY_ROW = {"m_iKills": "kills", "m_iDeaths": "deaths", "m_iAssists": "assists"}
HERO_BY_ROW = {"m_iLevel": "level", "m_iRespawnSeconds": "respawn_seconds"}
HERO_BY_PLACE = {"m_iTotalEarnedXP": "xp"}
_OWN_BY_PLACE = {
    "m_iLastHitCount": "last_hits",
    "m_iDenyCount": "denies",
    "m_iReliableGold": "gold_reliable",
    "m_iUnreliableGold": "gold_unreliable",
    "m_iHeroKillGold": "gold_from_hero_kills",
    "m_iCreepKillGold": "gold_from_creep_kills",
    "m_iIncomeGold": "gold_from_income",
    "m_iSharedGold": "gold_from_shared",
}
_SPECTATORS_BY_PLACE = {
    "m_iNetWorth": "net_worth",
    "m_flHeroDamage": "hero_damage",
    "m_flTowerDamage": "tower_damage",
    "m_fHealing": "hero_healing",
    "m_iGoldSpentOnSupport": "support_gold_spent",
    "m_iGoldSpentOnConsumables": "consumable_gold_spent",
    "m_iGoldSpentOnItems": "item_gold_spent",
    "m_iGoldLostToDeath": "gold_lost_to_death",
    "m_iGoldSpentOnBuybacks": "gold_spent_on_buybacks",
}
PLAYER_BY_PLACE = {False: _OWN_BY_PLACE, True: _OWN_BY_PLACE | _SPECTATORS_BY_PLACE}  # spectator?
OF_BUILDING = {"m_iHealth": "health", "m_iMaxHealth": "max_health"}
OF_HERO = OF_BUILDING | {
    "m_flMana": "mana",
    "m_flMaxMana": "max_mana",
    "m_iCurrentLevel": "level",
    "m_iCurrentXP": "xp",
}
COOLDOWN, COOLDOWN_LENGTH = "m_fCooldown", "m_flCooldownLength"
_COOLDOWN = {COOLDOWN: "cooldown", COOLDOWN_LENGTH: "max_cooldown"}
OF_ITEM = _COOLDOWN | {"m_iCurrentCharges": "charges"}
OF_ABILITY = _COOLDOWN | {"m_iLevel": "level", "m_nAbilityCurrentCharges": "charges"}

_UNIT = NAME, TEAM_FIELD, LIFE_FIELD, *POSITION_FIELDS


@cache
def schema_of(is_spectators: bool) -> Schema:
    """The schema of what this kind of client can tell. A table that needs more is absent."""
    by_place = *PLAYER_BY_PLACE[is_spectators], *HERO_BY_PLACE, BUYBACK_TIME
    by_row = [BY_ROW.format(0, name) for name in (*PLAYER_BY_ROW, *HERO_BY_ROW)]
    classes: dict[str, Any] = {
        RULES: [LEAGUE, END_TIME],
        TEAM: [TEAM_FIELD, SCORE, TEAM_NAME, TEAM_ID],
        RESOURCE: [*by_row, STEAM_ID.format(0)],
        **{data: [BY_PLACE.format(0, name) for name in by_place] for data in TEAM_DATA.values()},
        HERO: [*_UNIT, *OF_HERO, RESPAWN_TIME, f"{ITEMS}.0000", f"{ABILITIES}.0000"],
        ITEM: [NAME, OWNER, *OF_ITEM],
        ABILITY: [NAME, OWNER, *OF_ABILITY],
    }
    if is_spectators:
        classes[RULES] += ACTIVE_TEAM, f"{PICKS}.0000", f"{BANS}.0000"
        classes[SPECTATOR] = [WIN_CHANCE]
        classes |= dict.fromkeys(BUILDINGS.values(), (*_UNIT, *OF_BUILDING))
        classes |= dict.fromkeys(WARDS.values(), _UNIT)
    return infer_schema(
        EntityRow(Change.CREATED, 0, 0, name, {field: _example(field) for field in fields})
        for name, fields in classes.items()
    )


def _example(field: str) -> str | float:
    """A value of the field's type, which Valve's name for it tells."""
    name = field.rpartition(".")[2].removeprefix("m_")
    return "" if name.startswith("sz") else 0.0 if name.startswith(("f", "vec")) else 0
