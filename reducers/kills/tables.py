"""The tables `kills` and `buybacks`."""

import gem_stream as gs

_LOG = gs.Selection(combat="DEATH")

KILLS = gs.Rows(
    {
        "time_s": gs.GameTime,
        "victim_slot": gs.Slot,
        "victim": str,
        "killer_slot": gs.Slot,
        "killer": str,
        "attacker": str,
        "inflictor": str,
        "assists": list[int],
        "x": float,
        "y": float,
        "net_worth": int,
        "gold_lost": int,
        "dead_s": float,
        "is_first_blood": bool,
        "number": gs.RowNumber,
        "victim_side": str,
        "killer_side": str,
        "is_attacker_illusion": bool,
        "timestamp": float,
        "credited_slot": gs.Slot,
    },
    needs=_LOG,
    without={gs.Selection(messages="ChatEvent"): ""},
    about="""A row for each death that the scoreboard counts. There is none for an illusion, a
    clone, a reincarnation or Lone Druid's bear.

    victim_slot, victim, victim_side: who died.
    killer_slot, killer_side: the player whose hero, summon or illusion struck last. Null for a
        tower or a creep, an ally for a deny, and the victim for a suicide.
    killer: that player's hero, or else the unit that struck last.
    attacker, is_attacker_illusion: the unit itself, such as an eidolon.
    inflictor: the ability or item. Null for an attack.
    assists: the slots that the combat entry names, without the killer.
    x, y: where the victim stood, in world units.
    net_worth: the victim's, just before the death.
    gold_lost: how far the victim's counter of gold lost to deaths rose, within a second.
    dead_s: the seconds until the hero lived again, by a buyback too, or until the match ended. Null
        while the hero is dead, and if a gap hides the return.
    is_first_blood: whether the game's notice of first blood names it. Without notices, it is the
        death with which the count of kills left 0. A death to neutral creeps is not first blood.
    timestamp: the raw time that the combat entry states, which OpenDota rounds to its second.
    credited_slot: whose kill it is on the scoreboard, so count kills by this. It is the killer, if
        that is an enemy. Where a tower or a creep struck last, it is the enemy whose count of kills
        rose for it. Null if nobody's did, or if several such deaths at once hide which is whose.

    OpenDota and gem-dota list kills by the killer, so they lack suicides and deaths to towers and
    creeps. Their time dead counts one sample a second, and differs from dead_s by up to a second.
    Whether the killer was smoked or the victim tracked is only in OpenDota's document.
    """,
)

BUYBACKS = gs.Rows(
    {
        "time_s": gs.GameTime,
        "slot": gs.Slot,
        "cost": int,
        "hero": str,
        "side": str,
        "timestamp": float,
    },
    needs=_LOG,
    without={gs.Selection(combat="BUYBACK"): ""},
    about="""A row for each buyback that the combat log, a notice or a counter of gold shows.

    cost: how far the player's counter of gold spent on buybacks rose. Null if it did not.
    timestamp: the raw time that the combat entry states. Null if the combat log missed it.

    OpenDota and gem-dota read only the combat log, so they lack the rows that have no timestamp.
    """,
)
