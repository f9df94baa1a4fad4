"""Migration: the contents of a batch's folder whose record is of version 1, or is lost.

Neither tells what a copy covered, so that is worked out from the table `matches`.
"""

import re
import sqlite3
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
from msgspec.msgpack import decode

from gem_stream.many.contents import (
    COMMON_TABLES,
    OUTCOMES,
    Contents,
    Maker,
    Reading,
    StoredMatch,
    StoredTable,
    fingerprints_now,
)
from gem_stream.many.copies import KEY_PATTERN, MATCHES, Copy, Coverage, MatchIdentity

_NOTHING = Coverage(0, False, 0, False)
_KILLED = "its last batch was killed, and may have left inputs unread. Run it again."
_UNKNOWN_RECIPE = "unknown"


class _OldCopy(msgspec.Struct):
    identity: MatchIdentity
    complete: bool
    length_s: float
    has_all_classes: bool
    has_messages: bool = False


class _OldMatch(msgspec.Struct):
    copy: _OldCopy
    path: bytes
    recipe: str  # one digest of all the reducers of a run
    tables: list[str]
    earlier_tables: dict[str, str] = {}  # each with its recipe


class _OldInput(msgspec.Struct):
    path: bytes
    stamp: str  # its size, its time and the recipe
    identity: MatchIdentity | None = None
    problem: str | None = None
    warnings: tuple[str, ...] = ()


def from_journal(database: sqlite3.Connection, folder: Path) -> Contents:
    readings = {}
    for (entry,) in database.execute("SELECT entry FROM inputs"):
        seen = decode(entry, type=_OldInput)
        copy = Copy(seen.identity, _NOTHING) if seen.identity else None
        stamp = seen.stamp.rpartition(" ")[0]
        readings[seen.path] = Reading(seen.path, stamp, copy, seen.problem, seen.warnings)
    matches, names = [], _table_names(folder)
    for (entry,) in database.execute("SELECT entry FROM matches ORDER BY key"):
        old = decode(entry, type=_OldMatch)
        key, last = old.copy.identity.key, readings.get(old.path)
        copy = _copy(old.copy, _row_in_matches(folder, key))
        if last and last.copy and last.copy.identity == copy.identity:
            reading = readings[old.path] = msgspec.structs.replace(last, copy=copy)
        else:  # the file has changed since, or failed in a later run
            reading = Reading(old.path, "", copy, None if old.copy.complete else "it was partial")
        # The first release did not list the tables of its earlier runs.
        recipes = {name: old.earlier_tables.get(name, _UNKNOWN_RECIPE) for name in names[key]}
        matches.append(_match(key, reading, recipes | dict.fromkeys(old.tables, old.recipe)))
    if len(_rows(folder, OUTCOMES, OUTCOMES)) != len(readings):  # it was written as a run ended
        readings[bytes(folder)] = Reading(bytes(folder), "", problem=_KILLED)
    return Contents(matches, readings.values())


def from_files(folder: Path) -> Contents:
    """Without a record, a file is taken for ours if it is named by a match's key."""
    names = _table_names(folder)
    if not names:
        return Contents()
    outcomes = _rows(folder, OUTCOMES, OUTCOMES)
    sources = {row["match_key"]: row for row in outcomes if row["status"] != "duplicate"}
    readings = [_reading(row, None) for row in outcomes if row["status"] == "failed"]
    matches = []
    for key, tables in names.items():
        row = _row_in_matches(folder, key)
        match_id = int(key.partition("-")[0]) or None
        # A match with no id is told from the others by its key, in place of its players' names.
        identity = MatchIdentity(match_id, None if match_id else [key])
        length_s = (row.get("time_s") or 0) - (row.get("first_s") or 0)
        copy = _copy(_OldCopy(identity, row.get("complete", False), length_s, False), row)
        problem = None if copy.coverage.complete else "it was partial"
        unlisted = {"path": str(folder / MATCHES / key), "problem": problem, "warnings": None}
        readings.append(_reading(sources.get(key, unlisted), copy))
        matches.append(_match(key, readings[-1], dict.fromkeys(tables, _UNKNOWN_RECIPE)))
    return Contents(matches, readings)


def add_first_s(folder: Path, contents: Contents) -> None:
    """Give `matches` the column that version 1 lacked. Widening would fill it with nulls."""
    if not any(match.copy.first_s for match in contents.matches.values()):
        return
    from gem_stream.many.parquet import set_column

    for match in contents.matches.values():
        if (file := folder / match.tables[MATCHES].file).exists():
            set_column(file, "first_s", match.copy.first_s)


def fingerprinted(folder: Path, match: StoredMatch) -> StoredMatch:
    files = {name: folder / table.file for name, table in match.tables.items()}
    return match.with_fingerprints({name: fingerprints_now(file) for name, file in files.items()})


def _table_names(folder: Path) -> dict[str, list[str]]:
    """By key, the tables that have a file of that match."""
    names = defaultdict(list)
    for file in sorted(folder.glob("[!.]*/*.parquet")):
        if re.fullmatch(KEY_PATTERN, file.stem):
            names[file.stem].append(file.parent.name)
    return names


def _row_in_matches(folder: Path, key: str) -> dict[str, Any]:
    """Empty if a kill left the match without one."""
    return next(iter(_rows(folder, MATCHES, key)), {})


def _rows(folder: Path, table: str, key: str) -> list[dict[str, Any]]:
    from gem_stream.many.parquet import rows_in  # `analyze -o` needs no pyarrow for CSV

    return list(rows_in(filter(Path.exists, [folder / table / f"{key}.parquet"])))


def _copy(old: _OldCopy, row: dict[str, Any]) -> Copy:
    last_s, horn_s, over_s = row.get("time_s"), old.identity.horn_s, old.identity.over_s
    play_s, first_s = 0.0, 0.0
    if last_s is not None:
        first_s = last_s - old.length_s
        end_s = over_s - horn_s if over_s and horn_s else row.get("duration_s") or last_s
        play_s = max(0, end_s - max(0, first_s))
    coverage = Coverage(round(play_s), True, round(old.length_s), old.complete)
    late_s = first_s if first_s >= 1 else None
    return Copy(old.identity, coverage, late_s, old.has_all_classes, old.has_messages)


def _reading(outcome: dict[str, Any], copy: Copy | None) -> Reading:
    warnings = tuple((outcome["warnings"] or "").splitlines())
    return Reading(outcome["path"].encode(), "", copy, outcome["problem"], warnings)


def _match(key: str, reading: Reading, recipes: dict[str, str]) -> StoredMatch:
    makers = {name: Maker("", recipe) for name, recipe in recipes.items()}
    makers |= {name: Maker() for name in COMMON_TABLES if name in makers or name == MATCHES}
    tables = {n: StoredTable(f"{n}/{key}.parquet", by, reading) for n, by in makers.items()}
    return StoredMatch(key, tables, tuple({by: None for by in makers.values() if by.digest}))
