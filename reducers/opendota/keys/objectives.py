"""Buildings that fell, the game's notices of objectives, and the buildings that still stand."""

import gem_stream as gs

from ..inputs import Inputs, Keys, Row, player_slot, slots, unit_key

_BUILDINGS = "tower", "barracks", "shrine", "ancient"
_OWNERS = {"radiant": "goodguys", "dire": "badguys"}
_LANES = "top", "mid", "bot"
# In the order of their bits.
_TOWERS = [f"tower{tier}_{lane}" for lane in _LANES for tier in (1, 2, 3)] + ["tower4"] * 2
_BARRACKS = [f"{kind}_rax_{lane}" for lane in _LANES for kind in ("melee", "range")]


def objectives(inputs: Inputs) -> Keys:
    """The objectives are in the stream's order, and within a packet the notices come first."""
    notices = [(row["time_s"], _notice(inputs, row)) for row in inputs.table("notices")]
    buildings = [(row["time_s"], _building(inputs, row)) for row in _fallen(inputs)]
    found = [(time_s, keys) for time_s, keys in notices + buildings if keys]
    return {"objectives": [keys for _, keys in sorted(found, key=lambda pair: pair[0] or 0)]}


def standing(inputs: Inputs) -> Keys:
    names, keys = [row["name"] for row in _fallen(inputs)], {}
    for side, owner in _OWNERS.items():
        fallen = [name.removeprefix(f"npc_dota_{owner}_") for name in names]
        # The two towers of tier 4 share a name, so the log does not say which fell first.
        is_known = fallen.count("tower4") != 1
        keys[f"tower_status_{side}"] = _mask(_TOWERS, fallen) if is_known else None
        keys[f"barracks_status_{side}"] = _mask(_BARRACKS, fallen)
    return keys


def first_blood_time(inputs: Inputs) -> Keys:
    rows = inputs.rows("notices", type="FIRSTBLOOD")
    return {"first_blood_time": max(inputs.announced(rows[0]), 0) if rows else None}


def _fallen(inputs: Inputs) -> list[Row]:
    inputs.table("kills")  # without a combat log, the table of objectives lacks the buildings
    return [row for row in inputs.table("objectives") if row["kind"] in _BUILDINGS]


def _mask(names: list[str], fallen: list[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(names) if name not in fallen)


def _building(inputs: Inputs, row: Row) -> Keys:
    keys = {"time": inputs.logged(row), "type": "building_kill", "unit": unit_key(row["source"])}
    return keys | {"key": row["name"]} | slots(row["slot"] if row["source"] else None)


def _notice(inputs: Inputs, row: Row) -> Keys | None:
    first, second, value = row["playerid_1"], row["playerid_2"], row["value"]
    slot = inputs.slot_with_id(first)
    keys: Keys
    match row["type"]:
        case "FIRSTBLOOD":
            victim = inputs.slot_with_id(second)
            keys = {"key": str(second if victim is None else victim), **slots(slot)}
        case "ROSHAN_KILL":
            keys = {"team": first}
        case "AEGIS" | "AEGIS_STOLEN" | "DENIED_AEGIS":
            keys = slots(slot)
        case "MINIBOSS_KILL":
            keys = {"team": value, "slot": -1} | slots(slot)
        case "COURIER_LOST" if second in (gs.RADIANT, gs.DIRE):
            killer = -1 if slot is None else player_slot(slot)
            keys = {"team": second, "value": value, "killer": killer}
        case "COURIER_LOST":  # old builds give the team in place of the killer
            keys = {"team": first}
        case _:
            return None
    return {"time": inputs.announced(row), "type": f"CHAT_MESSAGE_{row['type']}", **keys}
