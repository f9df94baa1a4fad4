"""What OpenDota samples: figures by the minute, the last sample, life states and lane positions."""

import gem_stream as gs

from ..inputs import Inputs, Keys, Unknown, float32, sums

_LEDGER = {
    "gold_t": "earned_gold",
    "lh_t": "last_hits",
    "dn_t": "denies",
    "xp_t": "xp",
    "networth_t": "net_worth",
}
_FLAGS = "randomed", "pred_vict"


def advantages(inputs: Inputs) -> Keys:
    def radiant_less_dire(column: str) -> list[int] | None:
        signed = []
        for player in inputs.match.players:
            if (values := inputs.by_minute("ledger", player.slot, column)) is None:
                return None
            signed.append([value if player.team == gs.RADIANT else -value for value in values])
        return [sum(minute) for minute in zip(*signed, strict=False)] or None

    return {
        "radiant_gold_adv": radiant_less_dire("earned_gold"),
        "radiant_xp_adv": radiant_less_dire("xp"),
    }


def ledger(inputs: Inputs, player: gs.Player) -> Keys:
    minutes = inputs.by_minute("ledger", player.slot, "minute")
    figures = {key: inputs.by_minute("ledger", player.slot, name) for key, name in _LEDGER.items()}
    return {"times": minutes and [60 * minute for minute in minutes], **figures}


def camps(inputs: Inputs, player: gs.Player) -> Keys:
    return {"camps_stacked_t": inputs.by_minute("camps_by_minute", player.slot, "camps_stacked")}


def hero_damage_and_healing(inputs: Inputs, player: gs.Player) -> Keys:
    columns = "hero_damage", "hero_healing"
    return {
        f"{name}_t": inputs.by_minute("damage_by_minute", player.slot, name) for name in columns
    }


def last_sample(inputs: Inputs, player: gs.Player) -> Keys:
    return {
        row["key"]: bool(row["value"]) if row["key"] in _FLAGS else float32(row["value"])
        for row in inputs.rows("last_sample", slot=player.slot)
    }


def life_state(inputs: Inputs, player: gs.Player) -> Keys:
    rows = inputs.rows("life_states", slot=player.slot)
    return {"life_state": sums((row["life_state"], row["samples"]) for row in rows) or None}


def lane_pos(inputs: Inputs, player: gs.Player) -> Keys:
    if not inputs.table("lane_grid"):
        raise Unknown("lanes")
    return {"lane_pos": inputs.lanes.lane_pos(player.slot) or None}
