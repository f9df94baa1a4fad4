"""The tables of damage and healing."""

import gem_stream as gs

_LOG = gs.Selection(combat="DAMAGE")
_WHO = {"hero": str, "side": str}
_SUMS = {"inflictor": str, "amount": int, "hits": int, **_WHO}
_DEALT = {
    "slot": gs.Slot,
    "target": str,
    **_SUMS,
    "is_target_illusion": bool,
    "target_slot": gs.Slot,
}
_BIGGEST = {"slot": gs.Slot, "time_s": gs.GameTime, "target": str, "inflictor": str, "amount": int}


def _dealt(what: str) -> gs.Sums:
    about = f"""A row for each player, target and inflictor, with the sum of the {what}.

    slot: who dealt it, by the hero, a summon or an illusion.
    target, is_target_illusion: any unit, the player's own hero included.
    inflictor: the ability or item. Null for an attack, and where the entry names none.
    amount, hits: the sum, and the count of combat entries.
    target_slot: whose real hero the target is, or null. Lone Druid's bear is nobody's, though the
        combat log calls it a hero.
    """
    return gs.Sums(_DEALT, ("amount", "hits"), needs=_LOG, about=about)


TABLES = {
    "damage": _dealt("damage"),
    "healing": _dealt("healing"),
    "damage_taken": gs.Sums(
        {"slot": gs.Slot, "source": str, **_SUMS},
        ("amount", "hits"),
        needs=_LOG,
        about="""A row for each real hero, source and inflictor, with the damage that it took.

        source: any unit that dealt it, or its owner's hero for a summon or an illusion.
        inflictor: the ability or item. Null for an attack.
        amount, hits: the sum, and the count of combat entries.
        """,
    ),
    "damage_by_minute": gs.Rows(
        {"slot": gs.Slot, "minute": int, "hero_damage": int, "hero_healing": int, **_WHO},
        ("slot", "minute"),
        needs=_LOG,
        about="""A row for each player and whole minute, with the running sums.

        minute: from the horn. The sums go through the rounded second 60 * minute.
        hero_damage, hero_healing: to other players' real heroes, allies included.

        These are OpenDota's hero_damage_t and hero_healing_t. Those of gem-dota are a little off,
        as it reads them up to a second earlier and counts damage to oneself.
        """,
    ),
    "biggest_hits": gs.Rows(
        _BIGGEST | _WHO | {"timestamp": float},
        "slot",
        needs=_LOG,
        about="""A row for each player, with the largest hit on another player's real hero.

        target: that hero.
        inflictor: the ability or item. Null for an attack.
        amount: the damage. Of equal hits, the first counts.
        timestamp: the raw time that the combat entry states, which OpenDota rounds to its second.
        """,
    ),
}
