"""The lookups that come ready made."""

from gem_stream.events.selection import Selection
from gem_stream.game.figures import figures
from gem_stream.heroes import CLASS_PREFIX

ITEMS_FIELD = "m_hItems"

_HERO_CLASSES = f"{CLASS_PREFIX}*", "CDOTA_BaseNPC_Hero*"

PLAYERS = Selection(_HERO_CLASSES, fields=(), must_match=False, positions=False)
HEROES = Selection(_HERO_CLASSES, fields=(), must_match=False)
OWNERS = Selection(
    ("CDOTAPlayerController", "CDOTAPlayer"), fields=(), must_match=False, looks_up=HEROES
)
ITEMS = Selection(  # the game misspells one item's class
    (*HEROES.classes, "CDOTA_Item*", "CODTA_Item*"), ITEMS_FIELD, must_match=False, looks_up=HEROES
)
MODIFIERS = Selection(modifiers="*")
DEATHS = Selection(combat="DEATH", looks_up=(HEROES, figures("kills", "deaths")))


def granted(selection: Selection) -> set[str]:
    """The names of those above that a selection looks up, or has the classes and fields of."""
    parts = selection.parts()
    classes = {name for part in parts for name in part.classes}
    located = {name for part in parts if part.positions for name in part.classes}
    holding = {name for part in parts if ITEMS_FIELD in part.fields for name in part.classes}
    has = {
        "PLAYERS": classes.issuperset(PLAYERS.classes),
        "HEROES": located.issuperset(HEROES.classes),
        "OWNERS": classes.issuperset((*OWNERS.classes, *PLAYERS.classes)),
        "ITEMS": holding.issuperset(ITEMS.classes),
        "DEATHS": DEATHS in parts,
    }
    return {name for name in has if has[name]}
