"""What a folder holds: for each match and table, the file, the copy and the reducer behind it."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from gem_stream.engine.analysis import PLAYERS, Analysis
from gem_stream.many.copies import MATCHES, Copy, MatchIdentity
from gem_stream.many.inputs import Outcome, Status
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table

OUTCOMES = "outcomes"  # the table of what became of each input
OUTCOMES_DECLARED = Rows(Table.of(Outcome, ()).columns, "path", about=Outcome.__doc__ or "")
OUTCOMES_FILE = f"{OUTCOMES}/{OUTCOMES}.parquet"
COMMON_TABLES = MATCHES, PLAYERS  # every run gives them, whatever its reducers

_UNREAD = "the batch was stopped before it had finished with this. Run it again."
_SET_ASIDE = "the rows of its match are set aside. Run the batch on it again."


class Maker(msgspec.Struct, frozen=True, array_like=True):
    """The reducer that made a table. The common tables have none, so theirs is empty."""

    name: str = ""
    digest: str = ""  # of its parameters and its code


class Reading(msgspec.Struct, frozen=True):
    """What came of reading one input."""

    path: bytes  # a file's name need not be valid text
    stamp: str  # its size and time when it was read
    copy: Copy | None = None  # None if it failed
    problem: str | None = None  # why it failed or is partial
    warnings: tuple[str, ...] = ()
    makers: tuple[Maker, ...] = ()  # the reducers that have been run on it

    @classmethod
    def of(cls, path: bytes, stamp: str, copy: Copy, analysis: Analysis) -> "Reading":
        losses = analysis.match.losses
        warnings = tuple(as_text(each) for each in analysis.warnings if each not in losses)
        return cls(path, stamp, copy, as_text("; ".join(losses)) or None, warnings)

    @classmethod
    def unread(cls, path: Path) -> "Reading":
        return cls(bytes(path), "", problem=_UNREAD)

    @property
    def file(self) -> Path:
        return Path(os.fsdecode(self.path))

    def is_of_same_file(self, other: "Reading") -> bool:
        return (self.path, self.stamp) == (other.path, other.stamp)


class Fingerprint(msgspec.Struct, frozen=True, array_like=True):
    """A file as we wrote it."""

    stamp: str  # while this holds, the file need not be read. A copy of the folder has other times
    checksum: bytes

    @classmethod
    def of(cls, file: str | Path) -> "Fingerprint":
        with open(file, "rb") as opened:  # noqa: PTH123
            return cls(stamp_of(file), hashlib.file_digest(opened, "sha256").digest()[:16])


# Those that a file of ours may have: two if it was rewritten, as a kill may leave either version.
# None for a file of an earlier release, which is known by its name alone.
Fingerprints = tuple[Fingerprint, ...] | None


def fingerprints_now(file: Path) -> tuple[Fingerprint, ...]:
    return (Fingerprint.of(file),) if file.is_file() else ()


def is_ours(file: str | Path, fingerprints: Fingerprints) -> bool:
    """The one rule for a file that a record names: it is ours while it is as we wrote it."""
    if not (stamp := stamp_of(file)):
        return False
    if fingerprints is None or any(stamp == each.stamp for each in fingerprints):
        return True
    checksums = {each.checksum for each in fingerprints}
    return Path(file).is_file() and Fingerprint.of(file).checksum in checksums


class StoredTable(msgspec.Struct, frozen=True):
    file: str  # from the folder's top
    maker: Maker
    reading: Reading
    fingerprints: Fingerprints = None

    @property
    def copy(self) -> Copy:
        assert self.reading.copy, "a table comes from an input that could be read"
        return self.reading.copy

    def can_be_made_from(self, reading: Reading) -> bool:
        """Whether that input has all that this table came from."""
        is_as_good = reading.copy is not None and not self.copy.is_better_than(reading.copy)
        return is_as_good or self.reading.is_of_same_file(reading)


class StoredMatch(msgspec.Struct, frozen=True):
    """None of its tables covers less of the match than its row in `matches` says."""

    key: str
    tables: dict[str, StoredTable]  # `matches` is always among them
    makers: tuple[Maker, ...]  # those that were run: a table that they did not give cannot be had

    @property
    def copy(self) -> Copy:
        return self.tables[MATCHES].copy

    def with_fingerprints(self, by_table: Mapping[str, Fingerprints]) -> "StoredMatch":
        changed = {n: replace(self.tables[n], fingerprints=each) for n, each in by_table.items()}
        return replace(self, tables=self.tables | changed)


class Contents:
    def __init__(
        self, matches: Iterable[StoredMatch] = (), readings: Iterable[Reading] = ()
    ) -> None:
        self.matches: dict[str, StoredMatch] = {}  # by key; change it with `put` and `drop`
        self.readings = {each.path: each for each in readings}  # the last of each input
        self._by_id: dict[int | None, dict[str, StoredMatch]] = defaultdict(dict)
        for match in matches:
            self.put(match)

    def put(self, match: StoredMatch) -> None:
        if match.key in self.matches:
            self.drop(self.matches[match.key])
        self.matches[match.key] = self._by_id[match.copy.identity.match_id][match.key] = match

    def drop(self, match: StoredMatch) -> None:
        stored = self.matches.pop(match.key)
        del self._by_id[stored.copy.identity.match_id][match.key]

    def copies_of(self, identity: MatchIdentity, key: str | None = None) -> list[StoredMatch]:
        """The stored matches that this is a copy of. Two parts of one match may not overlap."""
        if same := self.matches.get(key or identity.key):
            return [same]
        groups = self._by_id[identity.match_id], self._by_id[None]
        return [
            match
            for group in (groups if identity.match_id else [self.matches])
            for match in group.values()
            if match.copy.identity.is_same_match(identity)
        ]

    def match_of(self, reading: Reading) -> StoredMatch | None:
        copies = self.copies_of(reading.copy.identity) if reading.copy else []
        return copies[0] if copies else None

    def outcome(self, reading: Reading) -> Outcome:
        path, warnings = os.fsdecode(reading.path), "\n".join(reading.warnings) or None
        if reading.copy is None or (match := self.match_of(reading)) is None:
            problem = _SET_ASIDE if reading.copy else reading.problem
            return Outcome(path, "failed", None, None, problem, warnings)
        status: Status = "duplicate"
        if any(table.reading.is_of_same_file(reading) for table in match.tables.values()):
            status = "written" if reading.copy.coverage.complete else "partial"
        match_id = storable_id(match.copy.identity.match_id)
        return Outcome(path, status, match_id, match.key, reading.problem, warnings)

    def outcomes(self, unread: Iterable[Path] = ()) -> list[Outcome]:
        """The rows of the table `outcomes`. `unread` are inputs that a run has yet to read."""
        readings = self.readings | {bytes(path): Reading.unread(path) for path in unread}
        rows = (self.outcome(readings[path]) for path in sorted(readings))
        return [replace(row, path=as_text(row.path)) for row in rows]


def stamp_of(path: str | Path) -> str:
    """A file's size and time, or nothing if it is not there.

    Take an input's before it is read: one that grows meanwhile is then read again.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each file would take longer)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def storable_id(match_id: int | None) -> int | None:
    """Only damage gives an id that overflows the column."""
    return match_id if match_id is None or match_id < 1 << 63 else None


def as_text(text: str) -> str:
    """A file's name may hold bytes that are no UTF-8, which Parquet refuses."""
    return text.encode(errors="backslashreplace").decode()
