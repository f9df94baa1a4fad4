"""Who played, how they were drafted, and where they laned."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from gem_stream.engine.results import Table
from gem_stream.output.text.grid import NULL, Column, grid, listing, section
from gem_stream.output.text.words import hero, side, side_of_slot

_LANES = {1: "bottom", 2: "mid", 3: "top", 4: "Radiant jungle", 5: "Dire jungle"}
_ROLES = {1: "safe lane", 2: "mid lane", 3: "off lane", 4: "jungle", 5: "roaming"}
_LABEL_WIDTH = 15


def players(tables: Mapping[str, Table]) -> list[str]:
    rows = [(side(r["side"]), hero(r["hero"]), r["name"] or NULL) for r in tables["players"]]
    return section("Players", grid([Column("Side"), Column("Hero"), Column("Player")], rows))


def draft(tables: Mapping[str, Table]) -> list[str]:
    """What was first seen in one tick has no known order, and so no number."""
    seen_at = Counter(row["tick"] for row in tables["draft"])
    turns = [
        (f"{turn}. " if seen_at[row["tick"]] == 1 else "", row)
        for turn, row in enumerate(tables["draft"], 1)
    ]
    lines = []
    for is_pick, what in (True, "picks"), (False, "bans"):
        for team in "Radiant", "Dire", NULL:
            taken = [
                turn + _drafted(row)
                for turn, row in turns
                if (row["is_pick"], side(row["team"])) == (is_pick, team)
            ]
            label = what.capitalize() if team == NULL else f"{team} {what}"
            lines += listing(taken, label.ljust(_LABEL_WIDTH)) if taken else []
    return section("Draft", lines)


def _drafted(row: dict[str, Any]) -> str:
    return hero(row["hero_name"]) if row["hero_name"] else f"hero {row['hero_id']}"


def roles(tables: Mapping[str, Table]) -> list[str]:
    rows = [
        (
            side_of_slot(row["slot"]),
            hero(row["hero"]),
            _LANES.get(row["lane"], NULL),
            _ROLES.get(row["lane_role"], NULL) + (", roaming" if row["is_roaming"] else ""),
            _ROLES.get(row["zone_role"], NULL),
        )
        for row in tables["lane_roles"]
    ]
    if not any(row["lane"] or row["zone_role"] for row in tables["lane_roles"]):
        rows = []
    titles = "Side", "Hero", "Lane", "Role (OpenDota)", "Role (zones)"
    return section("Lane roles in the first ten minutes", grid(list(map(Column, titles)), rows))
