"""Finds the pictures that `gem-stream art` has downloaded. They are Valve's, so none is shipped."""

import os
from pathlib import Path
from typing import NamedTuple

from gem_stream.atomic import expand_home
from gem_stream.game_names import catalog
from gem_stream.heroes import NPC_PREFIX, npc_names

FOLDER_VARIABLE = "GEM_STREAM_ART"
_ITEM_PREFIX, _RECIPE = "item_", "item_recipe"  # all recipes share one icon
_ICONS, _PORTRAITS, _ITEMS = "heroes/icons", "heroes", "items"  # as on Valve's server


class Art(NamedTuple):
    """PNG files, by the game's name of a hero or an item, such as `item_blink`."""

    icons: dict[str, Path]  # a hero's is 32 pixels square, and an item's 88 by 64
    portraits: dict[str, Path]  # of heroes, 256 by 144
    map: Path | None  # the user's own; it spans 9,472 units each way from the map's centre


def art_folder() -> Path:
    if given := os.environ.get(FOLDER_VARIABLE, "").strip():
        return expand_home(given)
    from platformdirs import user_cache_path

    return user_cache_path("gem-stream", appauthor=False) / "art"


def find_art() -> Art:
    """The pictures that are there now. Any of them may be missing."""
    folder = art_folder()

    def files_in(place: str, prefix: str) -> dict[str, Path]:
        return {prefix + f.stem: f for f in (folder / place).glob("*.png") if f.is_file()}

    icons = files_in(_ICONS, NPC_PREFIX) | files_in(_ITEMS, _ITEM_PREFIX)
    if recipe := icons.get(_RECIPE):
        icons = {name: recipe for name in catalog() if name.startswith(_RECIPE)} | icons
    return Art(icons, files_in(_PORTRAITS, NPC_PREFIX), files_in(".", "").get("map"))


def known_places() -> list[str]:
    """The path of each known hero's and item's pictures, in the folder and on Valve's server."""
    heroes = [name.removeprefix(NPC_PREFIX) for name in npc_names().values()]
    items = [n for n in catalog() if n.startswith(_ITEM_PREFIX) and not n.startswith(_RECIPE)]
    return [
        *(f"{place}/{hero}.png" for place in (_ICONS, _PORTRAITS) for hero in heroes),
        *(f"{_ITEMS}/{item.removeprefix(_ITEM_PREFIX)}.png" for item in (*items, _RECIPE)),
    ]
