"""Values as a person reads them. A null is a dash."""

from typing import Any

from gem_stream.events.facts import DIRE, RADIANT, TEAM_SIZE
from gem_stream.game_time import format_time
from gem_stream.heroes import NPC_PREFIX, display_name
from gem_stream.output.safe import printable
from gem_stream.output.text.grid import NULL, width_of

_GAME_TIMES = "time_s", "start_s", "end_s", "reading_s"
_SIDES = {RADIANT: "Radiant", DIRE: "Dire", "radiant": "Radiant", "dire": "Dire"}
_UNITS = {
    "guys_tower": "a tower",
    "npc_dota_neutral_": "neutral creeps",
    "npc_dota_creep_": "lane creeps",
    "guys_siege": "a siege creep",
    "npc_dota_roshan": "Roshan",
    "dota_fountain": "the fountain",
}
_GAME_MODES = {
    1: "All Pick",
    2: "Captains Mode",
    3: "Random Draft",
    4: "Single Draft",
    5: "All Random",
    16: "Captains Draft",
    18: "Ability Draft",
    21: "1v1 Mid",
    22: "All Pick",  # the ranked kind, with bans
    23: "Turbo",
}


def number(value: float | None) -> str:
    """A number with its thousands marked, such as `12,345`."""
    return NULL if value is None else f"{value:,}"


def clock(time_s: float | None) -> str:
    """A game time as the game shows it, such as `-1:30` for -90."""
    return NULL if time_s is None else format_time(time_s)


def hero(npc_name: str | None, unknown: str = NULL) -> str:
    """A hero's readable name, such as `Anti-Mage`, or `unknown` for None."""
    return printable(display_name(npc_name)) if npc_name else unknown


def player_name(name: str | None, width: int) -> str:
    """A player's name, cut to `width` cells of a terminal with an ellipsis if it is longer."""
    text = printable(name or NULL).strip()
    if width_of(text) <= width:
        return text
    while text and width_of(text) >= width:
        text = text[:-1]
    return f"{text}\N{HORIZONTAL ELLIPSIS}"


def side(team_or_side: int | str | None) -> str:
    """`Radiant` for 2 or "radiant", and `Dire` for 3 or "dire"."""
    return _SIDES.get(team_or_side or 0, NULL)


def game_mode(mode: int) -> str:
    return _GAME_MODES.get(mode, f"game mode {mode}")


def side_of_slot(slot: int | None) -> str:
    """`Radiant` for the slots 0 to 4, and `Dire` for 5 to 9."""
    return NULL if slot is None else side(RADIANT if slot < TEAM_SIZE else DIRE)


def unit(npc_name: str | None) -> str:
    """A hero's readable name, or what kind of unit another is, such as `a tower`."""
    if not npc_name or npc_name.startswith(NPC_PREFIX):
        return hero(npc_name)
    kinds = (words for part, words in _UNITS.items() if part in npc_name)
    return next(kinds, npc_name.removeprefix("npc_dota_").replace("_", " "))


def cell(value: Any, column: str = "") -> str:
    """Any value of a table. The column's name tells a game time from another number."""
    match value:
        case None:
            return NULL
        case bool():
            return "yes" if value else "no"
        case int() | float() if column in _GAME_TIMES:
            return clock(value)
        case float():
            return f"{value:.2f}" if abs(value) >= 1 or not value else f"{value:.3g}"
        case str() if value.startswith(NPC_PREFIX) and value.isidentifier():
            return hero(value)
        case list() | tuple():
            return ", ".join(cell(each, column) for each in value) if value else "none"
    return printable(str(value))
