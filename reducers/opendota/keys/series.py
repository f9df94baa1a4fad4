"""What OpenDota samples: figures by the minute, the last sample, life states and lane positions."""

import gem_stream as gs

from ..extras.samples import SAMPLED
from ..inputs import Inputs, Keys, Unknown, counts, float32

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
    stacked = inputs.samples(player.slot, "camps_stacked")
    series = [stacked.get(second) for second in range(0, max(stacked, default=-1) + 1, 60)]
    return {"camps_stacked_t": series if series and None not in series else None}


def hero_damage_and_healing(inputs: Inputs, player: gs.Player) -> Keys:
    columns = "hero_damage", "hero_healing"
    return {
        f"{name}_t": inputs.by_minute("damage_by_minute", player.slot, name) for name in columns
    }


def last_sample(inputs: Inputs, player: gs.Player) -> Keys:
    return {
        key: bool(row[key]) if key in _FLAGS else float32(row[key])
        for row in inputs.rows("last_sample", slot=player.slot)
        for key in SAMPLED
        if row[key] is not None
    }


def life_state(inputs: Inputs, player: gs.Player) -> Keys:
    states = inputs.samples(player.slot, "life_state")
    return {"life_state": counts(sorted(s for second, s in states.items() if second >= 0)) or None}


def lane_pos(inputs: Inputs, player: gs.Player) -> Keys:
    if not inputs.table("lane_grid"):
        raise Unknown("lanes")
    return {"lane_pos": inputs.lanes.lane_pos(player.slot) or None}
