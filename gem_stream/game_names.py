"""Items and abilities as of patch 7.42, and the names that players see for the game's own."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from gem_stream import heroes

_PREFIX = re.compile(r"^(npc_dota_(neutral_)?|dota_|item_|special_bonus_(unique_)?|modifier_)")
_SIDES = {"goodguys": "Radiant", "badguys": "Dire"}
_LANES = {"top": "Top", "mid": "Mid", "bot": "Bottom"}
_SIDES_UNIT = re.compile(r"npc_dota_(creep_)?(goodguys|badguys)_(\w+?)(?:_(top|mid|bot))?")
_SIDES_UNITS = {
    **{f"tower{tier}": f"Tier {tier} Tower" for tier in range(1, 5)},
    "melee_rax": "Melee Barracks",
    "range_rax": "Ranged Barracks",
    "fort": "Ancient",
    "healers": "Shrine",
    "fillers": "Building",
    "siege": "Siege Creep",
}
_UNITS = {
    "npc_dota_miniboss": "Tormentor",
    "npc_dota_observer_wards": "Observer Ward",
    "npc_dota_sentry_wards": "Sentry Ward",
    "npc_dota_watch_tower": "Outpost",
    "npc_dota_lantern": "Watcher",
    "special_bonus_attributes": "Attributes",
    "attribute_bonus": "Attributes",
}


class CatalogEntry(NamedTuple):
    """What is known of an item, an ability or a talent. The first three are None where unknown.

    id: the game's number. Items and abilities are numbered apart.
    price: an item's, in gold.
    display_name: the name that players see. Some talents lack their amounts.
    parts: the items that it is put together from, without its recipe.
    """

    id: int | None
    price: int | None
    display_name: str | None
    parts: tuple[str, ...] = ()


@cache
def catalog() -> Mapping[str, CatalogEntry]:
    """A `CatalogEntry` for each item, ability and talent, by the game's name, such as `item_blink`.

    A replay holds no prices or display names, so these are those of patch 7.42 for every match. In
    an older one, a price may have differed and a talent may have meant something else. The facts
    are from OpenDota's dotaconstants (MIT), and `scripts/refresh_catalog.py` renews them.
    """
    _credit, *lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    entries = {
        name: CatalogEntry(
            int(id) if id else None, int(price) if price else None, title or None, tuple(parts)
        )
        for name, id, price, title, *parts in (line.split("\t") for line in lines)
    }
    return MappingProxyType(entries)


def display_name(npc_name: str) -> str:
    """The name that players see, such as `Blink Dagger` for `item_blink`.

    It takes the game's name of a hero, an item, an ability, a talent, a building, a unit, a rune or
    a reason, as the tables have them. A name that it does not know is spelt out.
    """
    if npc_name.startswith(heroes.NPC_PREFIX):
        return heroes.display_name(npc_name)
    if found := _SIDES_UNIT.fullmatch(npc_name):
        is_creep, side, kind, lane = found.groups()
        what = _SIDES_UNITS.get(kind) or _spelt_out(kind)
        return " ".join(filter(None, [_SIDES[side], _LANES.get(lane), what, is_creep and "Creep"]))
    if npc_name in _UNITS:
        return _UNITS[npc_name]
    entry = catalog().get(npc_name)
    return (entry and entry.display_name) or _spelt_out(_PREFIX.sub("", npc_name))


def _spelt_out(name: str) -> str:
    return name.replace("_", " ").title()
