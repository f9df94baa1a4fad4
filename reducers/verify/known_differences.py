"""Where our document is known to differ from OpenDota's, and why."""

from ..opendota.document import VERSION
from .evidence import Evidence, Row

_OF_DEATHS = {"kills_log", "deaths_log", "killed", "killed_by", "hero_kills", "teamfights"}
_OF_THE_BEAR = {"hero_damage_t", "hero_healing_t", "max_hero_hit", "teamfights"}
_BY_PLAYER_ID = {
    *("chat", "objectives", "teamfights", "runes", "runes_log", "connection_log", "pings"),
    *("buyback_log", "buyback_count", "actions", "actions_per_min", "neutral_item_history"),
    *(f"{ward}{log}" for ward in ("obs", "sen") for log in ("", "_log", "_left_log")),
}
_ESTIMATED = {
    *("duration", "first_blood_time", "picks_bans", "gold_per_min", "xp_per_min", "gold_spent"),
    *("total_gold", "total_xp", "kills_per_min", "actions_per_min"),
}
_REDEFINED = {"version", "kda", "ancient_kills", "hero_kills", "lane", "lane_role", "is_roaming"}


def is_older(theirs: Row) -> bool:
    """Whether the document predates the parser of August 2026, which added `hero_damage_t`."""
    return not any(player.get("hero_damage_t") for player in theirs["players"])


def reason_for(key: str, theirs: Row, evidence: Evidence) -> str | None:
    """Why a difference in this key is expected in this match, if it is."""
    records, kills = evidence.records, list(evidence.tables.get("kills", ()))
    values = (each.get(key) for each in (theirs, *theirs["players"]))
    is_table = any(isinstance(value, list | dict) for value in values)
    if theirs.get("version") not in (None, VERSION) and (is_table or key in _REDEFINED):
        return f"we follow version {VERSION} of OpenDota's rules, and its document does not"
    if key == "draft_timings":
        return "OpenDota no longer fills it"
    if key in _ESTIMATED and not records.details:
        return "without the post-game summary, ours is worked out from the entities"
    if key in _BY_PLAYER_ID and any(each.row != each.slot for each in evidence.match.players):
        return "a coach has a row among the players, and OpenDota takes a row for a slot"
    heroes = [each.hero for each in evidence.match.players]
    if (is_table or key.endswith(("_kills", "_uses"))) and len(set(heroes)) < len(heroes):
        return "two players have one hero, and OpenDota credits one of them with all"
    if key in _OF_THE_BEAR and "npc_dota_hero_lone_druid" in heroes:
        return "OpenDota counts Lone Druid's bear as a hero here"
    if key in _OF_DEATHS and evidence.has_clones:
        return "OpenDota counts the deaths of a hero's clones"
    is_own_illusion = any(row["attacker"] == row["victim"] != row["killer"] for row in kills)
    if key in _OF_DEATHS and is_older(theirs) and (records.reincarnations or is_own_illusion):
        return "before August 2026, OpenDota miscounted reincarnations and kills by illusions"
    return None
