"""Hero ids and names as of patch 7.42. A match's own entities name any newer hero."""

from functools import cache
from pathlib import Path

NPC_PREFIX = "npc_dota_hero_"
CLASS_PREFIX = "CDOTA_Unit_Hero_"


@cache
def _rows() -> list[list[str]]:
    table = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8")
    return [line.split("\t") for line in table.splitlines()]


@cache
def npc_names() -> dict[int, str]:
    """Npc names, such as `npc_dota_hero_antimage`, by hero id."""
    return {int(hero_id): NPC_PREFIX + short for hero_id, short, _ in _rows()}


@cache
def _display_names() -> dict[str, str]:
    return {NPC_PREFIX + short: display for _, short, display in _rows()}


def hero_name(hero_id: int) -> str:
    """The game's name of a hero's id: `npc_dota_hero_axe` for 2, and "" for an unknown one."""
    return npc_names().get(hero_id, "")


def display_name(npc_name: str) -> str:
    """The name that players see: `Anti-Mage` for `npc_dota_hero_antimage`."""
    spelt_out = npc_name.removeprefix(NPC_PREFIX).replace("_", " ").title()
    return _display_names().get(npc_name, spelt_out)


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


@cache
def name_of_class(class_name: str) -> str:
    """The npc name of a hero's class, or "". Classes and npc names place underscores apart."""
    wanted = _letters(NPC_PREFIX + class_name.removeprefix(CLASS_PREFIX))
    return next((name for name in npc_names().values() if _letters(name) == wanted), "")
