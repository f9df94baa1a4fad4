"""The tables `objectives`, `notices` and `aegis`."""

import gem_stream as gs

from .aegis import ITEM

LOG, NOTICES = gs.Selection(combat="DEATH"), gs.Selection(messages="ChatEvent")
NUMBERS = dict.fromkeys(("value", "playerid_1", "playerid_2"), int)  # of a notice

_OBJECTIVES = gs.Rows(
    {
        "time_s": gs.GameTime,
        "kind": str,
        "name": str,
        "side": str,
        "slot": gs.Slot,
        "hero": str,
        "killer": str,
        "how": str,
        "objective": gs.RowNumber,
        "source": str,
        "timestamp": float,
    },
    needs=(),
    without={
        LOG: "objectives lacks the buildings",
        NOTICES: "objectives lacks the Aegis, glyphs and scans",
    },
    about="""A row for each objective that fell or was used.

    kind: tower, barracks, shrine, ancient, roshan, tormentor or courier, from the combat log; or
        aegis, glyph or scan, from the game's notices.
    name: the unit or item, such as npc_dota_goodguys_tower1_top. A side's two tier 4 towers share
        a name. Null for a glyph or a scan.
    side: who did it. For an Ancient it is the other side, as the log often names no killer.
    slot, hero: the player with the credit, also for a summon's blow. Null for creeps, glyphs and
        scans.
    killer: that player's hero, or the unit that struck last. Null for a row from a notice.
    how: denied if its own side killed it or the Aegis was destroyed, stolen for a stolen Aegis, and
        otherwise null.
    source, timestamp: the damage source and the raw time that the combat entry states, as OpenDota
        reads them. Null where it has none.

    An event log without messages gives only the rows of the combat log. A source without a combat
    log gives no buildings, and takes Roshan, Tormentors and couriers from the notices.

    OpenDota and gem-dota list first blood as an objective, which here is a column of kills. They
    have no rows for glyphs and scans. For a courier OpenDota gives the side that lost it, but here
    side is who did it, in every row.
    """,
)

_NOTICES = gs.Rows(
    {
        "time_s": gs.GameTime,
        "type": str,
        **NUMBERS,
        "before_s": gs.GameTime,
        "notice": gs.RowNumber,
    },
    needs=NOTICES,
    about="""A row for each of the game's notices, which are its ChatEvent messages, as it came.

    type: its name without CHAT_MESSAGE_, or its number if we have no name for it.
    value: a number whose meaning depends on the type, such as a rune's kind or an amount of gold.
    playerid_1, playerid_2: the game's own ids of players, which need not be slots. For some types
        they are teams.
    before_s: the time of the packet before, from which OpenDota takes the notice's second.
    """,
)

_AEGIS = gs.Rows(
    {
        "time_s": gs.GameTime,
        "slot": gs.Slot,
        "fate": str,
        "end_s": gs.GameTime,
        "number": gs.RowNumber,
    },
    needs=NOTICES,
    without={ITEM: ""},
    about="""A row for each Aegis that was taken or denied.

    slot, hero, side: who took or denied it.
    fate: used, expired or denied. Null while it is held, and if the match ends first.
    end_s: when it met that fate.

    The game does not announce its end. It is used if the holder falls within 300 s, or 240 s in
    Turbo, and otherwise it expires. Wraith King has a second life of his own, so his is used when
    its item goes before that time.

    The fate is null, with a warning, if the item went in a gap. Where the source does not show the
    item, it is also null after any gap, and if Wraith King falls.
    """,
)

TABLES = {"objectives": _OBJECTIVES, "notices": _NOTICES, "aegis": _AEGIS}
