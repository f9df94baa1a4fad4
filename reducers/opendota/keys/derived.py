"""The keys that OpenDota's service works out from other keys. They read only the document."""

import math
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

import gem_stream as gs

from ...lanes.rules import opendota_lane
from ...ledger.reducer import FULL_LANE_GOLD, lane_efficiency_pct
from ...roles.rule import MINUTES, UNTIL_S, WARDS, EarlyGame, positions_of
from ..inputs import FIRST_DIRE_SLOT, Keys, counts, known, number, sums

_COPIED = "radiant_win", "start_time", "duration", "cluster", "lobby_type", "game_mode"
_COUNTED_ITEMS = "ward_observer", "ward_sentry", "tpscroll", "rapier", "gem"
_ANCIENTS = """
    (elder_)?jungle_stalker prowler_(acolyte|shaman) (rock|granite|frostbitten)_golem ice_shaman
    (big|small)_thunder_lizard black_(drake|dragon) ancient_frog(_mage)?
""".split()  # noqa: SIM905
_KILLS = {  # what a unit's key must contain to count
    "neutral_kills": "^npc_dota_neutral",
    "tower_kills": "_tower",
    "courier_kills": "courier",
    "lane_kills": "creep_(good|bad)guys",
    "hero_kills": "^npc_dota_hero",
    "observer_kills": "observer",
    "sentry_kills": "sentry",
    "roshan_kills": "roshan",
    "necronomicon_kills": "necronomicon",
    "ancient_kills": f"^npc_dota_neutral_({'|'.join(_ANCIENTS)})$",
}
_NOT_IN_WORDS = re.compile("[^a-z\u0430-\u044f -]")  # Latin and Russian letters stay


def with_derived_keys(match: Keys, heroes: list[str | None]) -> Keys:
    """`heroes` has the npc name of each player's hero."""
    players = []
    for given, hero in zip(match["players"], heroes, strict=True):
        player = given | _from_the_match(given, match)
        for keys in _rates(player), _kills(player, hero), _counts(player), _lane(player):
            player |= known(dict(keys))
        players.append(player | _purchase_times(player))
    for is_radiant in True, False:
        team = [player for player in players if player["isRadiant"] == is_radiant]
        for player, position in zip(team, positions_of([*map(_early_game, team)]), strict=True):
            player |= known({"position_est": position})
    return match | {"players": players} | _swings(match) | _word_counts(match)


def _early_game(player: Keys) -> EarlyGame | None:
    series = [player.get(key, ()) for key in ("gold_t", "lh_t")]
    if min(map(len, series)) <= MINUTES[-1] or not player.keys() >= {"lane_role", "purchase_log"}:
        return None
    gold, last_hits = (sum(each[minute] for minute in MINUTES) for each in series)
    early = (f"item_{each['key']}" for each in player["purchase_log"] if each["time"] <= UNTIL_S)
    return EarlyGame(gold, last_hits, sum(item in WARDS for item in early), player["lane_role"])


def _from_the_match(player: Keys, match: Keys) -> Keys:
    keys = {key: match[key] for key in _COPIED if key in match}
    keys["isRadiant"] = player["player_slot"] < FIRST_DIRE_SLOT
    if "radiant_win" in match:
        has_won = keys["isRadiant"] == match["radiant_win"]
        keys |= {"win": int(has_won), "lose": int(not has_won)}
    return keys


def _rates(player: Keys) -> Iterator[tuple[str, object]]:
    if player.keys() >= {"kills", "deaths", "assists"}:
        kda = Decimal((player["kills"] + player["assists"]) / max(player["deaths"] + 1, 1))
        yield "kda", number(float(kda.quantize(Decimal("0.01"), ROUND_HALF_UP)))
    if not (duration := player.get("duration")):
        return
    for name in "gold", "xp":
        if rate := player.get(f"{name}_per_min"):
            yield f"total_{name}", rate * duration // 60
    if player.get("kills"):
        yield "kills_per_min", number(player["kills"] / (duration / 60))
    if "actions" in player:
        yield "actions_per_min", math.floor(sum(player["actions"].values()) / duration * 60)


def _kills(player: Keys, hero: str | None) -> Iterator[tuple[str, object]]:
    if "killed" in player:
        others = {unit: count for unit, count in player["killed"].items() if unit != hero}
        for key, pattern in _KILLS.items():
            yield key, sum(count for unit, count in others.items() if re.search(pattern, unit))


def _counts(player: Keys) -> Iterator[tuple[str, object]]:
    if "leaver_status" in player:
        yield "abandons", int(player["leaver_status"] >= 2)
    if "buyback_log" in player:
        yield "buyback_count", len(player["buyback_log"])
    if "item_uses" in player:
        yield "observer_uses", player["item_uses"].get("ward_observer", 0)
        yield "sentry_uses", player["item_uses"].get("ward_sentry", 0)
    if "life_state" in player:
        yield "life_state_dead", sum(player["life_state"].get(state, 0) for state in "12")
    for item in _COUNTED_ITEMS:
        yield f"purchase_{item}", player.get("purchase", {}).get(item)


def _lane(player: Keys) -> Iterator[tuple[str, object]]:
    for gold in filter(None, player.get("gold_t", [])[10:11]):
        yield "lane_efficiency", number(gold / FULL_LANE_GOLD)
        yield "lane_efficiency_pct", lane_efficiency_pct(gold)
    if "lane_pos" in player:
        found = opendota_lane(player["lane_pos"], gs.RADIANT if player["isRadiant"] else gs.DIRE)
        yield "lane", found.lane and int(found.lane)
        yield "lane_role", found.lane_role and int(found.lane_role)
        yield "is_roaming", found.is_roaming


def _purchase_times(player: Keys) -> Keys:
    if "purchase_log" not in player:
        return {}
    log, first = player["purchase_log"], dict[str, int]()
    for each in log:
        first[each["key"]] = first.get(each["key"]) or each["time"]  # a 0 gives way to the next
    keys = {
        "purchase_time": sums((each["key"], each["time"]) for each in log),
        "first_purchase_time": first,
        "item_usage": dict.fromkeys(first, 1),
    }
    return keys | ({"item_win": dict.fromkeys(first, player["win"])} if "win" in player else {})


def _swings(match: Keys) -> Keys:
    """The greatest leads of the match, which OpenDota names from Dire's side."""
    if "radiant_win" not in match or not (lead := match.get("radiant_gold_adv")):
        return {}
    if match["radiant_win"]:
        return {"throw": -min(lead), "loss": max(lead)}
    return {"comeback": max(lead), "stomp": -min(lead)}


def _word_counts(match: Keys) -> Keys:
    if "chat" not in match:
        return {}
    text = _NOT_IN_WORDS.sub("", " ".join(line["key"] for line in match["chat"]).lower())
    return {"all_word_counts": counts(text.split()), "my_word_counts": {}}
