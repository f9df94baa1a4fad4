"""The types of combat entry and the fields that one can have, by the game's numbers."""

from enum import IntEnum
from typing import NamedTuple

INT, UINT, BOOL, FLOAT, NAME, LIST = range(6)


class CombatType(IntEnum):
    """The types of combat entry, by the game's numbers.

    A selection and a `gs.CombatEntry` have their names, and `batch.combat.type` their numbers.
    """

    DAMAGE = 0
    HEAL = 1
    MODIFIER_ADD = 2
    MODIFIER_REMOVE = 3
    DEATH = 4
    ABILITY = 5
    ITEM = 6
    LOCATION = 7
    GOLD = 8
    GAME_STATE = 9
    XP = 10
    PURCHASE = 11
    BUYBACK = 12
    ABILITY_TRIGGER = 13
    PLAYERSTATS = 14
    MULTIKILL = 15
    KILLSTREAK = 16
    TEAM_BUILDING_KILL = 17
    FIRST_BLOOD = 18
    MODIFIER_STACK_EVENT = 19
    NEUTRAL_CAMP_STACK = 20
    PICKUP_RUNE = 21
    REVEALED_INVISIBLE = 22
    HERO_SAVED = 23
    MANA_RESTORED = 24
    HERO_LEVELUP = 25
    BOTTLE_HEAL_ALLY = 26
    ENDGAME_STATS = 27
    INTERRUPT_CHANNEL = 28
    ALLIED_GOLD = 29
    AEGIS_TAKEN = 30
    MANA_DAMAGE = 31
    PHYSICAL_DAMAGE_PREVENTED = 32
    UNIT_SUMMONED = 33
    ATTACK_EVADE = 34
    TREE_CUT = 35
    SUCCESSFUL_SCAN = 36
    END_KILLSTREAK = 37
    BLOODSTONE_CHARGE = 38
    CRITICAL_DAMAGE = 39
    SPELL_ABSORB = 40
    UNIT_TELEPORTED = 41
    KILL_EATER_EVENT = 42
    NEUTRAL_ITEM_EARNED = 43
    STAT_TRACKER_PLAYER = 44


class DamageType(IntEnum):
    """A combat entry's `damage_type`. As a column type, it gives these names in lower case.

    NONE means that the entry does not say, and HP_REMOVAL is a plain removal of health.
    """

    NONE = 0
    PHYSICAL = 1
    MAGICAL = 2
    PURE = 4
    HP_REMOVAL = 8


TYPE_NAMES = {each.value: each.name for each in CombatType}


class Detail(NamedTuple):
    name: str
    kind: int


UNKNOWN = 0  # no field's number: each such detail is a byte of the fields that we do not know

DETAILS = {
    1: Detail("type", INT),
    2: Detail("target", NAME),
    3: Detail("target_source", NAME),
    4: Detail("attacker", NAME),
    5: Detail("damage_source", NAME),
    6: Detail("inflictor", NAME),
    7: Detail("is_attacker_illusion", BOOL),
    8: Detail("is_attacker_hero", BOOL),
    9: Detail("is_target_illusion", BOOL),
    10: Detail("is_target_hero", BOOL),
    11: Detail("is_visible_radiant", BOOL),
    12: Detail("is_visible_dire", BOOL),
    13: Detail("value", INT),
    14: Detail("health", INT),
    15: Detail("timestamp", FLOAT),
    16: Detail("stun_duration", FLOAT),
    17: Detail("slow_duration", FLOAT),
    18: Detail("is_ability_toggle_on", BOOL),
    19: Detail("is_ability_toggle_off", BOOL),
    20: Detail("ability_level", UINT),
    21: Detail("location_x", FLOAT),
    22: Detail("location_y", FLOAT),
    23: Detail("gold_reason", UINT),
    24: Detail("timestamp_raw", FLOAT),
    25: Detail("modifier_duration", FLOAT),
    26: Detail("xp_reason", UINT),
    27: Detail("last_hits", UINT),
    28: Detail("attacker_team", UINT),
    29: Detail("target_team", UINT),
    30: Detail("obs_wards_placed", UINT),
    31: Detail("assist_player0", UINT),
    32: Detail("assist_player1", UINT),
    33: Detail("assist_player2", UINT),
    34: Detail("assist_player3", UINT),
    35: Detail("stack_count", UINT),
    36: Detail("hidden_modifier", BOOL),
    37: Detail("is_target_building", BOOL),
    38: Detail("neutral_camp_type", UINT),
    39: Detail("rune_type", UINT),
    40: Detail("assist_players", LIST),
    41: Detail("is_heal_save", BOOL),
    42: Detail("is_ultimate_ability", BOOL),
    43: Detail("attacker_hero_level", UINT),
    44: Detail("target_hero_level", UINT),
    45: Detail("xpm", UINT),
    46: Detail("gpm", UINT),
    47: Detail("event_location", UINT),
    48: Detail("target_is_self", BOOL),
    49: Detail("damage_type", UINT),
    50: Detail("invisibility_modifier", BOOL),
    51: Detail("damage_category", UINT),
    52: Detail("networth", UINT),
    53: Detail("building_type", UINT),
    54: Detail("modifier_elapsed_duration", FLOAT),
    55: Detail("silence_modifier", BOOL),
    56: Detail("heal_from_lifesteal", BOOL),
    57: Detail("modifier_purged", BOOL),
    58: Detail("spell_evaded", BOOL),
    59: Detail("motion_controller_modifier", BOOL),
    60: Detail("long_range_kill", BOOL),
    61: Detail("modifier_purge_ability", NAME),
    62: Detail("modifier_purge_npc", NAME),
    63: Detail("root_modifier", BOOL),
    64: Detail("total_unit_death_count", UINT),
    65: Detail("aura_modifier", BOOL),
    66: Detail("armor_debuff_modifier", BOOL),
    67: Detail("no_physical_damage_modifier", BOOL),
    68: Detail("modifier_ability", NAME),
    69: Detail("modifier_hidden", BOOL),
    70: Detail("inflictor_is_stolen_ability", BOOL),
    71: Detail("kill_eater_event", UINT),
    72: Detail("unit_status_label", UINT),
    73: Detail("spell_generated_attack", BOOL),
    74: Detail("at_night_time", BOOL),
    75: Detail("attacker_has_scepter", BOOL),
    76: Detail("neutral_camp_team", UINT),
    77: Detail("regenerated_health", FLOAT),
    78: Detail("will_reincarnate", BOOL),
    79: Detail("uses_charges", BOOL),
    80: Detail("tracked_stat_id", UINT),
    81: Detail("modifier_purged_duration", FLOAT),
    82: Detail("heal_from_regen", BOOL),
}
DETAIL_NUMBERS = {detail.name: number for number, detail in DETAILS.items()}
