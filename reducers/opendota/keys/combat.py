"""Sums of the combat log: damage, healing, gold and experience."""

import gem_stream as gs

from ..inputs import Inputs, Keys, Row, inflictor_key, known, nested_sums, slots, sums, unit_key


def damage_and_healing(inputs: Inputs, player: gs.Player) -> Keys:
    return {
        name: sums(
            (unit_key(row["target"], row["is_target_illusion"]), row["amount"])
            for row in inputs.rows(name, slot=player.slot)
        )
        for name in ("damage", "healing")
    }


def damage_to_heroes(inputs: Inputs, player: gs.Player) -> Keys:
    rows = inputs.rows("damage", slot=player.slot)
    hits = [(inflictor_key(row["inflictor"]), row) for row in rows if _is_on_hero(inputs, row)]
    to_others = [(key, row) for key, row in hits if row["target_slot"] != player.slot]
    return {
        "damage_targets": nested_sums((key, row["target"], row["amount"]) for key, row in hits),
        "hero_hits": sums((key, row["hits"]) for key, row in hits),
        "damage_inflictor": sums((key, row["amount"]) for key, row in to_others),
    }


def damage_taken(inputs: Inputs, player: gs.Player) -> Keys:
    rows = inputs.rows("damage_taken", slot=player.slot)
    from_heroes = (
        (inflictor_key(row["inflictor"]), row["amount"])
        for row in rows
        if unit_key(row["source"]).startswith("npc_dota_hero_") and row["source"] != player.hero
    )
    return {
        "damage_taken": sums((unit_key(row["source"]), row["amount"]) for row in rows),
        "damage_inflictor_received": sums(from_heroes),
    }


def max_hero_hit(inputs: Inputs, player: gs.Player) -> Keys:
    hit: Keys = {"type": "max_hero_hit", "max": True}
    for row in inputs.rows("biggest_hits", slot=player.slot):
        hit |= {"time": inputs.logged(row), "unit": row["hero"], "key": row["target"]}
        hit |= {"value": row["amount"], **slots(player.slot)}
        hit["inflictor"] = row["inflictor"] and inflictor_key(row["inflictor"])
    return {"max_hero_hit": known(hit)}


def reasons(inputs: Inputs, player: gs.Player) -> Keys:
    return {
        name: sums((row["reason_id"], row["amount"]) for row in inputs.rows(name, slot=player.slot))
        for name in ("gold_reasons", "xp_reasons")
    }


def _is_on_hero(inputs: Inputs, row: Row) -> bool:
    is_unit = row["target"] in inputs.hero_units and not row["is_target_illusion"]
    return is_unit or row["target_slot"] is not None
