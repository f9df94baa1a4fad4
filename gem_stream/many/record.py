"""A folder's one record of its contents, in SQLite. `batch` and `analyze -o` write it.

For each match and table it has the file and its fingerprint, the copy of the match that the rows
came from, how much of the match that copy covered, and the reducer that made them. Its layout is
private. A record of an earlier release is read as it is, and rewritten at the next change.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec.msgpack import decode, encode

from gem_stream.errors import UsageError
from gem_stream.many import old_batches
from gem_stream.many.contents import (
    OUTCOMES_FILE,
    Contents,
    Fingerprint,
    Fingerprints,
    Maker,
    Reading,
    StoredMatch,
    StoredTable,
    fingerprints_now,
)
from gem_stream.many.copies import MATCHES

FILE_NAME = ".batch.sqlite"
OUTDATED = ".outdated"  # where stale tables go. It is hidden, so that no reader finds them

_VERSION = 2
_TABLES = {
    "matches": "key TEXT PRIMARY KEY, entry BLOB",  # a batch's tables
    "inputs": "path BLOB PRIMARY KEY, entry BLOB",
    "outcomes": "entry BLOB",  # one row: the fingerprints of that table's file
    "files": "entry BLOB",  # the tables of `analyze -o`
}
_WAIT_S = 2  # for another command, which may only be looking


class _MatchEntry(msgspec.Struct):
    """A match's tables share few readings, so each is stored once."""

    readings: list[Reading]
    tables: dict[str, tuple[str, Maker, int, Fingerprints]]  # the number is a place in `readings`
    makers: tuple[Maker, ...]


class Record:
    """Each change is atomic. While it is open, its lock keeps other commands out of the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with _explained(folder):
            self._database = sqlite3.connect(folder / FILE_NAME, timeout=_WAIT_S)
            try:
                self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;")
                self.contents = _load(self._database, folder)
                if _version(self._database) != _VERSION:
                    self._create()
                self._database.commit()
            except BaseException:
                self.close()
                raise

    def _create(self) -> None:
        for name, columns in _TABLES.items():
            self._database.execute(f"DROP TABLE IF EXISTS {name}")
            self._database.execute(f"CREATE TABLE {name} ({columns})")
        self._database.execute(f"PRAGMA user_version = {_VERSION}")
        self._database.execute("INSERT INTO outcomes VALUES (?)", [encode(())])
        old_batches.add_first_s(self._folder, self.contents)
        self.adopt(self.contents)

    def adopt(self, found: Contents) -> None:
        """Take the files of a batch that left no fingerprints for ours, as they are now."""
        if found.readings:
            outcomes = fingerprints_now(self._folder / OUTCOMES_FILE)
            matches = [old_batches.fingerprinted(self._folder, m) for m in found.matches.values()]
            self.note([*found.readings.values()], matches, outcomes=outcomes)

    def close(self) -> None:
        self._database.close()

    def note(
        self,
        readings: Iterable[Reading] = (),
        matches: Iterable[StoredMatch] = (),
        gone: Iterable[StoredMatch] = (),
        outcomes: Fingerprints = None,
    ) -> None:
        with _explained(self._folder), self._database as database:
            if outcomes:
                database.execute("UPDATE outcomes SET entry = ?", [encode(outcomes)])
            for match in gone:
                database.execute("DELETE FROM matches WHERE key = ?", [match.key])
                self.contents.drop(match)
            for match in matches:
                database.execute("REPLACE INTO matches VALUES (?, ?)", [match.key, _entry(match)])
                self.contents.put(match)
            for each in readings:
                database.execute("REPLACE INTO inputs VALUES (?, ?)", [each.path, encode(each)])
                self.contents.readings[each.path] = each

    def forget(self, readings: Iterable[Reading]) -> None:
        with _explained(self._folder), self._database as database:
            for each in readings:
                database.execute("DELETE FROM inputs WHERE path = ?", [each.path])
                del self.contents.readings[each.path]

    def outcomes(self) -> tuple[Fingerprint, ...]:
        """The fingerprints of the file of `outcomes`."""
        with _explained(self._folder):
            (entry,) = self._database.execute("SELECT entry FROM outcomes").fetchone()
            return decode(entry, type=tuple[Fingerprint, ...])

    def files(self) -> list[StoredTable]:
        """The tables of `analyze -o`."""
        with _explained(self._folder):
            rows = self._database.execute("SELECT entry FROM files")
            tables = [decode(entry, type=StoredTable) for (entry,) in rows]
            _check_names(table.file for table in tables)
        return tables

    def note_files(self, tables: Iterable[StoredTable]) -> None:
        """Replace the list of the tables of `analyze -o`."""
        with _explained(self._folder), self._database as database:
            database.execute("DELETE FROM files")
            database.executemany("INSERT INTO files VALUES (?)", zip(map(encode, tables)))


def read_contents(folder: Path) -> Contents:
    """What a batch's folder holds, with no change to it. A copy of the folder may lack a record."""
    contents = Contents()
    if (file := folder.absolute() / FILE_NAME).exists():
        with _explained(folder), closing(sqlite3.connect(file, timeout=_WAIT_S)) as database:
            database.execute("BEGIN")
            contents = _load(database, folder)
    return contents if contents.readings else old_batches.from_files(folder)


def _load(database: sqlite3.Connection, folder: Path) -> Contents:
    version = _version(database)
    if version > _VERSION:
        raise UsageError(f"a later gem-stream wrote {folder}. Upgrade, or use another folder.")
    if version < _VERSION:
        return old_batches.from_journal(database, folder) if version else Contents()
    matches = database.execute("SELECT key, entry FROM matches ORDER BY key")
    inputs = database.execute("SELECT entry FROM inputs")
    return Contents(
        (_match(key, decode(entry, type=_MatchEntry)) for key, entry in matches),
        (decode(entry, type=Reading) for (entry,) in inputs),
    )


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _entry(match: StoredMatch) -> bytes:
    readings = list({id(each.reading): each.reading for each in match.tables.values()}.values())
    tables = {
        n: (t.file, t.maker, readings.index(t.reading), t.fingerprints)
        for n, t in match.tables.items()
    }
    return encode(_MatchEntry(readings, tables, match.makers))


def _match(key: str, entry: _MatchEntry) -> StoredMatch:
    if MATCHES not in entry.tables or not all(each.copy for each in entry.readings):
        raise ValueError("a match has no copy")
    _check_names(file for file, *_ in entry.tables.values())
    tables = {
        name: StoredTable(file, maker, entry.readings[at], fingerprints)
        for name, (file, maker, at, fingerprints) in entry.tables.items()
    }
    return StoredMatch(key, tables, entry.makers)


def _check_names(files: Iterable[str]) -> None:
    """A folder may come from someone else, and we move the files that its record names."""
    for file in files:
        if file.startswith("/") or ".." in file or "\\" in file or ":" in file:
            raise ValueError(f"it names {file}, outside the folder")


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    file = folder / FILE_NAME
    try:
        yield
    except UsageError:
        raise
    except (sqlite3.Error, msgspec.MsgspecError, ValueError, LookupError, TypeError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code == "SQLITE_BUSY":
            raise UsageError(f"another batch is writing to {folder}. Wait for its end.") from None
        if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR")):
            raise UsageError(f"cannot use {file} ({error})") from None
        raise UsageError(
            f"the record {file} is damaged ({error}). The tables are unharmed: remove the record, "
            "and add --force when you next write to the folder."
        ) from None
