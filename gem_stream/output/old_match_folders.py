"""Migration: tells which files of a folder `analyze -o` wrote before it kept a record."""

import csv
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from gem_stream.tables.table import Table

_PLAYERS = ["match_id", "slot", "team", "side", "hero_id", "hero", "name"]
# The built-in tables of that time, by the column that follows `match_id`.
_TABLES = {
    "document": "opendota",
    "fight": "fight_players fights",
    "hero": "hero_lanes",
    "lane": "lane_gaps lane_table",
    "match_key": "matches",
    "name": "verify",
    "order": "draft",
    "slot": (
        "activity biggest_hits damage damage_by_minute damage_taken gold_reasons healing "
        "inventory lane_efficiency lane_grid lane_roles ledger order_types players positions "
        "scoreboard totals vision xp_reasons"
    ),
    "smoke": "smoke_members",
    "start_s": "teamfight_players teamfights",
    "time_s": (
        "ability_build buybacks casts chat kills lane_events notices objectives pauses pulls "
        "purchases rune_spawns runes smokes stacks wards"
    ),
    "warning": "warnings",
}


def files_of_a_release(folder: Path, coming: Mapping[Path, Table]) -> list[Path]:
    """The built-in tables, and those with just the columns of the table that is `coming` there."""
    found = []
    for ending in ".csv", ".parquet":
        if _columns(folder / f"players{ending}") in (_PLAYERS, [*_PLAYERS, "account_id"]):
            for path in sorted(folder.glob(f"*{ending}")):
                first, second, *_ = *(columns := _columns(path)), "", ""
                is_built_in = first == "match_id" and path.stem in _TABLES.get(second, "").split()
                if is_built_in or (path in coming and columns == list(coming[path].columns)):
                    found.append(path)
    return found


def _columns(path: Path) -> list[str]:
    with suppress(OSError, ValueError, ImportError, csv.Error), path.open("rb") as file:
        if path.suffix == ".parquet":
            return list(import_module("pyarrow.parquet").read_schema(file).names)
        return next(csv.reader(map(bytes.decode, file)), [])
    return []
