"""What OpenDota has from Valve's servers. The replay's summary has it exactly, once it comes.

Until then, and in a replay without one, the entities give most of it.
"""

import gem_stream as gs

from ...constants import WINNER_OF_OUTCOME
from ..inputs import Inputs, Keys, known, player_slot

_AS_NAMED = """
    match_id duration cluster replay_salt match_seq_num series_id series_type lobby_type leagueid
    human_players engine first_blood_time pre_game_duration radiant_team_id dire_team_id
    radiant_team_complete dire_team_complete
""".split()  # noqa: SIM905
_MATCH_FIELDS = {name: name for name in _AS_NAMED} | {  # the summary's, by OpenDota's key
    "start_time": "starttime",
    "flags": "match_flags",
    **{
        f"{side}_{what}": f"{side}_team_{what}"
        for side in ("radiant", "dire")
        for what in ("name", "logo", "score")
    },
}
_FIGURES = """
    kills deaths assists last_hits denies gold_per_min xp_per_min level net_worth hero_damage
    tower_damage hero_healing
""".split()  # noqa: SIM905
_PLAYER_FIELDS = "hero_id", "leaver_status", "gold", "gold_spent", "party_id"
_BUFF_FIELDS = "permanent_buff", "stack_count", "grant_time"
_BUFFS = {"moonshard": 1, "aghanims_scepter": 2, "aghanims_shard": 12}
_ANONYMOUS = (1 << 32) - 1


def match_details(inputs: Inputs) -> Keys:
    match, details, facts = inputs.match, inputs.match.details, inputs.match.summary()
    winner = WINNER_OF_OUTCOME.get(inputs.details.get("match_outcome", ""), facts["winner"])
    return {
        "match_id": match.match_id,
        "duration": None if details.duration_s is None else int(details.duration_s),
        "radiant_win": winner == gs.RADIANT if winner in (gs.RADIANT, gs.DIRE) else None,
        "game_mode": facts["game_mode"],
        "leagueid": details.league_id,
        "radiant_score": details.radiant_score,
        "dire_score": details.dire_score,
        "radiant_team_id": details.radiant_team_id,
        "dire_team_id": details.dire_team_id,
        "radiant_name": details.radiant_team,
        "dire_name": details.dire_team,
    }


def picks_bans(inputs: Inputs) -> Keys:
    """The draft from the entities, if they show each choice with its own time and its team."""
    rows = list(inputs.table("draft"))
    times = {row["time_s"] for row in rows if row["side"]} - {None}
    if not rows or len(times) < len(rows):
        return {}
    turns = (row | {"team": int(row["team"] == gs.DIRE)} for row in rows)
    return {"picks_bans": [_turn(order, turn) for order, turn in enumerate(turns)]}


def match_summary(inputs: Inputs) -> Keys:
    details = inputs.details
    keys = {key: details.get(field) for key, field in _MATCH_FIELDS.items()}
    for mask in "tower_status", "barracks_status":
        keys |= zip((f"{mask}_radiant", f"{mask}_dire"), details.get(mask, ()), strict=False)
    turns = enumerate(details.get("picks_bans", ()))
    return keys | {"picks_bans": [_turn(order, turn) for order, turn in turns] or None}


def identity(inputs: Inputs, player: gs.Player) -> Keys:
    team_number, team_slot = divmod(player.slot, gs.SLOTS // 2)
    return {
        "player_slot": player_slot(player.slot),
        "team_number": team_number,
        "team_slot": team_slot,
        "account_id": inputs.match.details.account_ids[player.slot],
        "hero_id": player.hero_id,
    }


def figures(inputs: Inputs, player: gs.Player) -> Keys:
    keys: Keys = {}
    for row in inputs.rows("scoreboard", slot=player.slot):
        keys |= {name: row[name] for name in _FIGURES}
    for row in inputs.rows("last_state", slot=player.slot):
        keys |= {name: row[name] for name in ("gold", "hero_variant")}
    for row in inputs.rows("totals", slot=player.slot):
        spent = row["gold_spent_on_items"], row["gold_spent_on_consumables"]
        keys["gold_spent"] = None if None in spent else sum(spent)
    return keys


def player_summary(inputs: Inputs, player: gs.Player) -> Keys:
    own, everyone = inputs.summary_of(player), inputs.details.get("players", ())
    keys = {name: own.get(name) for name in _PLAYER_FIELDS}
    keys["hero_variant"] = own.get("selected_facet")
    if own.get("account_id") not in (0, _ANONYMOUS):
        keys["account_id"] = own.get("account_id")
    if "party_id" in own:
        keys["party_size"] = sum(each.get("party_id") == own["party_id"] for each in everyone)
    # If nobody has a buff, the summary may not list them at all.
    if own and any(each.get("permanent_buffs") for each in everyone):
        buffs = [
            {n: each.get(n, 0) for n in _BUFF_FIELDS} for each in own.get("permanent_buffs", ())
        ]
        ids = {each["permanent_buff"] for each in buffs}
        keys |= {"permanent_buffs": buffs} | {key: int(id in ids) for key, id in _BUFFS.items()}
    return keys


def _turn(order: int, turn: Keys) -> Keys:
    keys = {name: turn.get(name) for name in ("is_pick", "hero_id", "team")}
    return known(keys | {"order": order})
