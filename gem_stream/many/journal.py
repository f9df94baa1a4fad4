"""What a batch's folder holds and where it came from, so that a rerun can skip what is done."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from gem_stream.errors import UsageError
from gem_stream.many.copies import Copy, MatchIdentity

FILE_NAME = ".batch.sqlite"

_VERSION = 1
_TABLES = """
    CREATE TABLE IF NOT EXISTS matches (key TEXT PRIMARY KEY, match_id TEXT, entry BLOB);
    CREATE TABLE IF NOT EXISTS inputs (path BLOB PRIMARY KEY, entry BLOB);
    CREATE INDEX IF NOT EXISTS matches_by_id ON matches (match_id);
"""


class StoredMatch(msgspec.Struct, frozen=True):
    copy: Copy
    path: bytes  # of the input that it was written from
    recipe: str  # the digest of the reducers that wrote `tables`
    tables: list[str]
    earlier_tables: dict[str, str] = {}  # those that earlier runs wrote, each with its recipe

    def recipes(self) -> dict[str, str]:
        """By table. A folder of version 0.1.0 may have files that this does not name."""
        return self.earlier_tables | dict.fromkeys(self.tables, self.recipe)

    @property
    def key(self) -> str:
        return self.copy.identity.key


class SeenInput(msgspec.Struct, frozen=True):
    path: bytes  # a file's name need not be valid text
    stamp: str  # its size and time, and the recipe, when it was read
    identity: MatchIdentity | None = None  # None if it failed
    problem: str | None = None
    warnings: list[str] = []


class Journal:
    """SQLite makes each note atomic, and its lock keeps a second batch out of the folder."""

    def __init__(self, folder: Path) -> None:
        file = folder / FILE_NAME
        try:
            self._database = sqlite3.connect(file, timeout=0)
        except sqlite3.Error as error:
            raise UsageError(f"cannot write in {folder} ({error})") from None
        try:
            self._lock(folder)
        except sqlite3.Error as error:
            self.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise UsageError(f"another batch is writing to {folder}") from None
            raise UsageError(f"cannot use {file} ({error}). Write to another folder.") from None

    def _lock(self, folder: Path) -> None:
        self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if self._database.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
            self.close()
            raise UsageError(f"a later gem-stream wrote {folder}. Upgrade, or write to another.")
        self._database.executescript(f"{_TABLES} PRAGMA user_version = {_VERSION};")

    def close(self) -> None:
        self._database.close()

    def input(self, path: Path) -> SeenInput | None:
        rows = self._database.execute("SELECT entry FROM inputs WHERE path = ?", [bytes(path)])
        return next((msgspec.msgpack.decode(entry, type=SeenInput) for (entry,) in rows), None)

    def inputs(self) -> Iterator[SeenInput]:
        for (entry,) in self._database.execute("SELECT entry FROM inputs ORDER BY path"):
            yield msgspec.msgpack.decode(entry, type=SeenInput)

    def matches(self) -> list[StoredMatch]:
        rows = self._database.execute("SELECT entry FROM matches")
        return [msgspec.msgpack.decode(entry, type=StoredMatch) for (entry,) in rows]

    def copies_of(self, identity: MatchIdentity) -> list[StoredMatch]:
        """The stored matches that this may be a copy of, the very same identity first."""
        query = "SELECT entry FROM matches"
        if identity.match_id:
            query += f" WHERE match_id = '{identity.match_id:d}' OR match_id IS NULL"
        rows = self._database.execute(query)
        stored = (msgspec.msgpack.decode(entry, type=StoredMatch) for (entry,) in rows)
        same = [each for each in stored if each.copy.identity.is_same_match(identity)]
        return sorted(same, key=lambda each: each.copy.identity != identity)

    def note(
        self, seen: SeenInput, match: StoredMatch | None = None, gone: Iterable[StoredMatch] = ()
    ) -> None:
        with self._database as database:
            entry = msgspec.msgpack.encode(seen)
            database.execute("REPLACE INTO inputs VALUES (?, ?)", [seen.path, entry])
            database.executemany("DELETE FROM matches WHERE key = ?", [[m.key] for m in gone])
            if match:
                match_id = match.copy.identity.match_id  # as text, for it may not fit 63 bits
                row = match.key, match_id and str(match_id), msgspec.msgpack.encode(match)
                database.execute("REPLACE INTO matches VALUES (?, ?, ?)", row)

    def forget_missing_failures(self) -> None:
        """A bad file that has been removed, or a mistyped name, is no longer worth a row."""
        failed = [each.path for each in self.inputs() if each.identity is None]
        missing = [[path] for path in failed if not os.path.isfile(path)]  # noqa: PTH113
        with self._database as database:
            database.executemany("DELETE FROM inputs WHERE path = ?", missing)
