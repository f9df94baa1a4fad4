"""Purchases, neutral items, cosmetics, and the ids of a player's last items and skill build."""

import re
from collections import defaultdict
from collections.abc import Sequence

import gem_stream as gs

from ..inputs import Inputs, Keys, Row, counts, inflictor_key, player_slot

_CARRIED = [f"item_{n}" for n in range(6)] + [f"backpack_{n}" for n in range(3)]
_POSITIONS = {key: n for n, key in enumerate(_CARRIED)} | {"item_neutral": 16, "item_neutral2": 17}
_STARTING_PLACES = 8
_NEUTRAL_KEYS = {"item": "item_neutral", "enhancement": "item_neutral_enhancement"}


def purchases(inputs: Inputs, player: gs.Player) -> Keys:
    return {"purchase": counts(inflictor_key(row["item"]) for row in _bought(inputs, player))}


def purchase_log(inputs: Inputs, player: gs.Player) -> Keys:
    seen = inputs.samples(player.slot, "life_state") if "samples" in inputs.tables else {}
    first_sample = min(seen, default=None)
    log = [_purchase(inputs, row, first_sample) for row in _bought(inputs, player)]
    return {"purchase_log": [each for each in log if is_in_purchase_log(each["key"])]}


def is_in_purchase_log(key: str) -> bool:
    return key != "ward_dispenser" and not key.startswith("recipe_")


def neutral_items(inputs: Inputs, player: gs.Player) -> Keys:
    tokens, by_second = [], defaultdict[int, Keys](dict)
    for row in inputs.rows("neutrals", slot=player.slot):
        second = inputs.announced(row)
        if row["kind"] == "token":
            tokens.append({"time": second, "key": row["name"]})
        else:
            by_second[second][_NEUTRAL_KEYS[row["kind"]]] = _snake_case(row["name"])
    history = [{"time": second, **names} for second, names in by_second.items()]
    return {"neutral_tokens_log": tokens, "neutral_item_history": history}


def cosmetics(inputs: Inputs) -> Keys:
    accounts = inputs.match.details.account_ids
    owners = {
        str(row["definition"]): player_slot(accounts.index(row["account_id"]))
        for row in inputs.table("worn")
        if row["account_id"] in accounts
    }
    return {"cosmetics": owners if any(accounts) else None}


def last_items(inputs: Inputs, player: gs.Player) -> Keys:
    """The summary's order is known only for the inventory, so the entities come first elsewhere."""
    summary, keys = inputs.summary_of(player), {}
    names = next((row["items"] for row in inputs.rows("last_state", slot=player.slot)), None)
    for number, (key, position) in enumerate(_POSITIONS.items()):
        ids = [summary.get(f"item_{number}"), _id(names[position]) if names else None]
        ids = ids if key in summary else ids[::-1]
        keys[key] = next((id for id in ids if id is not None and id >= 0), None)
    return keys


def skill_build(inputs: Inputs, player: gs.Player) -> Keys:
    upgrades = inputs.summary_of(player).get("ability_upgrades", ())
    ids: Sequence[int | None] = (
        inputs.builds.get(str(player_slot(player.slot)))
        or [each["ability"] for each in upgrades]
        or [_id(row["ability"]) for row in inputs.rows("ability_build", slot=player.slot)]
    )
    return {"ability_upgrades_arr": ids if ids and None not in ids else None}


def _bought(inputs: Inputs, player: gs.Player) -> list[Row]:
    """OpenDota counts refunded purchases too, but reads only eight places for starting items."""
    rows = inputs.rows("purchases", slot=player.slot)
    unread = [row for row in rows if row["is_starting"]][_STARTING_PLACES:]
    return [row for row in rows if not any(row is each for each in unread)]


def _purchase(inputs: Inputs, row: Row, first_sample: int | None) -> Keys:
    key = inflictor_key(row["item"])
    is_stack = (row["charges"] or 0) > (3 if key == "tango" else 1)
    second = inputs.logged(row)
    if row["is_starting"] and first_sample is not None:  # OpenDota finds them in a sample
        second = max(second, first_sample)
    return {"time": second, "key": key} | ({"charges": row["charges"]} if is_stack else {})


def _snake_case(class_ending: str) -> str:
    name = re.sub("(?<=[^_])(?=[A-Z])", "_", class_ending).lower()
    return name.replace("timelss", "timeless")  # the game's class is misspelt


def _id(name: str | None) -> int | None:
    """An item's or an ability's id: 0 for an empty place, and None if the catalog lacks it."""
    entry = gs.catalog().get(name or "")
    return 0 if name == "" else entry.id if entry else None
