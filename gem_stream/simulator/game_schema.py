"""A small schema of our own, with the game's names and encodings as of January 2024.

The topics add their own classes and fields. Of those, visibility, the Aegis, lotus pools and wisdom
shrines are as in 2026.
"""

from gem_stream.heroes import CLASS_PREFIX, NPC_PREFIX, npc_names
from gem_stream.simulator.schema import Field, Schema

RULES = "CDOTAGamerulesProxy"
RESOURCE = "CDOTA_PlayerResource"
TEAM_DATA = {2: "CDOTA_DataRadiant", 3: "CDOTA_DataDire"}
RULES_ROW, PLAYER_ROW = "CDOTAGameRules", "PlayerResourcePlayerTeamData_t"
TEAM_DATA_ROW = "DataTeamPlayer_t"
LANE_CREEP = "CDOTA_BaseNPC_Creep_Lane"
NEUTRAL_CREEP = "CDOTA_BaseNPC_Creep_Neutral"

GOLD_SOURCES = [
    "HeroKill", "CreepKill", "NeutralKill", "Income", "Building", "Roshan", "Bounty", "WardKill",
    "Courier", "Ability", "Comeback", "CreepDeny", "Other",
]  # fmt: skip
HANDLE = "CHandle< CBaseEntity >"

# The classes whose spelling is not their npc name in camel case.
_IRREGULAR = [
    "AntiMage", "Elder_Titan", "Legion_Commander", "Life_Stealer", "Naga_Siren", "Nyx_Assassin",
    "Obsidian_Destroyer", "Ogre_Magi", "QueenOfPain", "Shadow_Demon", "Skywrath_Mage",
    "VengefulSpirit", "Void_Spirit", "Winter_Wyvern",
]  # fmt: skip
_SPELLINGS = {name.lower(): name for name in _IRREGULAR}


def hero_class(npc_name: str) -> str:
    short = npc_name.removeprefix(NPC_PREFIX)
    return CLASS_PREFIX + _SPELLINGS.get(short, short.title().replace("_", ""))


HERO_CLASSES = [hero_class(name) for name in npc_names().values()]


def fields_of_type(type_name: str, names: str) -> list[Field]:
    return [Field(name, type_name) for name in names.split()]


def _times(names: str) -> list[Field]:
    return [Field(name, "GameTime_t", bits=32) for name in names.split()]


def _table(name: str, row: str) -> Field:
    return Field(name, f"CUtlVectorEmbeddedNetworkVar< {row} >", members=row)


_BODY = [
    *fields_of_type("uint16", "m_cellX m_cellY m_cellZ"),
    *(Field(f"m_vec{a}", "CNetworkedQuantizedFloat", bits=13, high=256, flags=1) for a in "XYZ"),
    Field("m_angRotation", "QAngle", "qangle_pitch_yaw", 8),
    Field("m_hModel", "CStrongHandle< InfoForResourceTypeCModel >"),
]
NAMED = [Field("m_pEntity", "CEntityIdentity*", members="CEntityIdentity")]
PLACED = [Field("CBodyComponent", "CBodyComponent", members="CBodyComponentBaseAnimatingOverlay")]
UNIT = [
    Field("m_hOwnerEntity", HANDLE),
    *fields_of_type("int32", "m_iCurrentLevel m_NetworkActivity m_iHealth"),
    Field("m_lifeState", "uint8"),
    *PLACED,
    *NAMED,
    Field("m_iMaxHealth"),
    *_times("m_flCreateTime"),
    Field("m_iTeamNum", "uint8"),
    *(Field(name, "float32", bits=20, high=65536) for name in ("m_flMana", "m_flMaxMana")),
    *fields_of_type("bool", "m_bIsMoving m_bIsWaitingToSpawn"),
    Field("m_nPlayerOwnerID", "PlayerID_t"),
    *_times("m_flLastDamageTime m_flLastAttackTime"),
]
_HERO = [
    *UNIT,
    Field("m_iCurrentXP"),
    Field("m_hItems", f"{HANDLE}[19]"),
    Field("m_iPlayerID", "PlayerID_t"),
    Field("m_hReplicatingOtherHeroModel", "CHandle< CDOTA_BaseNPC_Hero >"),
    Field("m_bReincarnating", "bool"),
    *_times("m_flDeathTime m_flRespawnTime m_flSpawnedAt"),
]
_RULES = [
    *fields_of_type("int32", "m_iFoWFrameNumber m_nTotalPausedTicks m_nPauseStartTick"),
    Field("m_bGamePaused", "bool"),
    *fields_of_type("int32", "m_nGameState m_iGameMode"),
    Field("m_nHeroPickState", "DOTA_HeroPickState"),
    Field("m_iCaptainPlayerIDs", "PlayerID_t[2]"),
    *fields_of_type("int32[24]", "m_BannedHeroes m_SelectedHeroes"),
    *fields_of_type("int32", "m_iActiveTeam m_iStartingTeam"),
    Field("m_vecNewBannedHeroes", "CNetworkUtlVectorBase< int32 >"),
    *_times("m_flStateTransitionTime m_flPreGameStartTime m_flGameStartTime m_flGameEndTime"),
    Field("m_nGameWinner"),
    Field("m_unMatchID64", "MatchID_t"),
]
_PLAYER = [
    Field("m_bIsValid", "bool"),
    Field("m_iszPlayerName", "CUtlSymbolLarge"),
    *fields_of_type("int32", "m_iPlayerTeam m_iConnectionState"),
    Field("m_iPlayerSteamID", "uint64", "fixed64"),
    Field("m_eCoachTeam", "DOTATeam_t"),
    Field("m_nPlayerSlot", "CPlayerSlot"),
]
_PLAYER_TEAM = [
    *fields_of_type("int32", "m_nSelectedHeroID m_iKills m_iAssists m_iDeaths m_iLevel"),
    Field("m_hSelectedHero", HANDLE),
    Field("m_iTeamSlot"),
]
_LEDGER = [
    *fields_of_type(
        "int32", "m_iTotalEarnedGold m_iReliableGold m_iUnreliableGold m_iTotalEarnedXP"
    ),
    *(Field(f"m_i{source}Gold") for source in ["Shared", *GOLD_SOURCES]),
    *fields_of_type("int32", "m_iNetWorth m_iDenyCount m_iLastHitCount m_iGoldLostToDeath"),
    *(Field(f"m_iGoldSpentOn{use}") for use in ("Support", "Consumables", "Items", "Buybacks")),
]
_TEAM = [Field("m_iTeamNum", "uint8"), _table("m_vecDataTeam", TEAM_DATA_ROW)]


def own_schema() -> Schema:
    """A fresh copy of our schema, with what a `Match` needs and without the topics' fields."""
    return Schema(
        {
            "CBodyComponentBaseAnimatingOverlay": _BODY,
            "CEntityIdentity": [Field("m_nameStringableIndex")],
            RULES_ROW: _RULES,
            "PlayerResourcePlayerData_t": _PLAYER,
            PLAYER_ROW: _PLAYER_TEAM,
            TEAM_DATA_ROW: _LEDGER,
            RULES: [Field("m_pGameRules", "CDOTAGameRules*", members=RULES_ROW)],
            RESOURCE: [
                _table("m_vecPlayerTeamData", PLAYER_ROW),
                _table("m_vecPlayerData", "PlayerResourcePlayerData_t"),
            ],
            **dict.fromkeys(TEAM_DATA.values(), _TEAM),
            LANE_CREEP: UNIT,
            NEUTRAL_CREEP: UNIT,
            **dict.fromkeys(HERO_CLASSES, _HERO),
        }
    )
