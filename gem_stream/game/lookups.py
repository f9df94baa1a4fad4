"""The lookups that come ready made."""

from gem_stream.events.selection import Selection
from gem_stream.game.figures import figures
from gem_stream.heroes import CLASS_PREFIX

ITEMS_FIELD = "m_hItems"

HEROES = Selection((f"{CLASS_PREFIX}*", "CDOTA_BaseNPC_Hero*"), fields=(), must_match=False)
OWNERS = Selection(
    ("CDOTAPlayerController", "CDOTAPlayer"), fields=(), must_match=False, looks_up=HEROES
)
ITEMS = Selection(  # the game misspells one item's class
    (*HEROES.classes, "CDOTA_Item*", "CODTA_Item*"), ITEMS_FIELD, must_match=False, looks_up=HEROES
)
MODIFIERS = Selection(modifiers="*")
DEATHS = Selection(combat="DEATH", looks_up=(HEROES, figures("kills", "deaths")))
