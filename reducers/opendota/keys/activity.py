"""What comes from messages: chat, runes, connections, orders and pings. And the pauses."""

import gem_stream as gs

from ..inputs import Inputs, Keys, Row, counts, slots, sums

_CONNECTIONS = {"DISCONNECT_WAIT_FOR_RECONNECT": "disconnect", "RECONNECT": "reconnect"}
_CHAT_TYPES = {"chat": "chat", "wheel": "chatwheel"}


def chat(inputs: Inputs) -> Keys:
    lines = [
        {"time": inputs.announced(row), "type": _CHAT_TYPES[row["kind"]], "key": row["text"]}
        | slots(row["slot"])
        for row in inputs.table("chat")
        if row["channel"] in ("all", None) and row["slot"] is not None
    ]
    return {"chat": lines}


def pauses(inputs: Inputs) -> Keys:
    found = [
        {"time": inputs.second(row["time_s"]), "duration": duration}
        for row in inputs.table("pauses")
        if (duration := gs.whole_second(row["length_s"] or 0))
    ]
    return {"pauses": found}


def runes(inputs: Inputs, player: gs.Player) -> Keys:
    rows = [row for row in _notices(inputs, player) if row["type"] == "RUNE_PICKUP"]
    return {
        "runes_log": [{"time": inputs.announced(row), "key": str(row["value"])} for row in rows],
        "runes": counts(row["value"] for row in rows),
    }


def connection_log(inputs: Inputs, player: gs.Player) -> Keys:
    rest = {"type": "connection_log", **slots(player.slot)}
    log = [
        {"time": inputs.announced(row), **rest, "event": _CONNECTIONS[row["type"]]}
        for row in _notices(inputs, player)
        if row["type"] in _CONNECTIONS
    ]
    return {"connection_log": log}


def orders_and_pings(inputs: Inputs, player: gs.Player) -> Keys:
    orders = inputs.rows("order_types", slot=player.slot)
    return {
        "actions": sums((row["order_type"], row["orders"]) for row in orders),
        "pings": sum(row["pings"] for row in inputs.rows("activity", slot=player.slot)) or None,
    }


def _notices(inputs: Inputs, player: gs.Player) -> list[Row]:
    return inputs.rows("notices", playerid_1=player.row)
