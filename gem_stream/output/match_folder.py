"""The folder of `analyze -o`: a file for each table of one match."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gem_stream.atomic import make_folder, replace_together
from gem_stream.engine.analysis import PLAYERS, Analysis
from gem_stream.many.contents import Maker, Reading, StoredTable, fingerprints_now, is_ours
from gem_stream.many.copies import MATCHES, Copy, matches_table
from gem_stream.many.record import FILE_NAME, OUTDATED, Record
from gem_stream.output.files import require_format, write_table
from gem_stream.output.old_match_folders import files_of_a_release
from gem_stream.stream.opening import Location
from gem_stream.tables.table import Table, with_constants
from gem_stream.targets import check_unrecorded, target_folder


class MatchFolder:
    """It replaces only files that are ours, and no table stays that `matches` does not describe.

    Tables of an earlier run stay if they cover the same part of the same match. Any others are set
    aside. `matches` is written last, so a folder without it was cut off by a kill.
    """

    def __init__(self, folder: Location, format: str, force: bool) -> None:
        """Refuses, before the match is read, what is sure to fail after."""
        self._root, self._format, self._force = target_folder(folder), format, force
        require_format(format)
        self._check([self._root / f"{PLAYERS}.{format}"], self._ours({}))
        self.warnings: list[str] = []

    def write(
        self, analysis: Analysis, reading: Reading, makers: Mapping[str, Maker]
    ) -> list[Path]:
        """All the files take the place of older ones, or none does. Returns their paths."""
        assert reading.copy
        named = _tables(analysis, reading.copy)
        tables = {self._root / f"{name}.{self._format}": each for name, each in named.items()}
        self._check(tables, self._ours(tables))
        make_folder(self._root)
        with closing(Record(self._root)) as record:
            ours = self._ours(tables, record)
            self._remove_drafts([*ours, *tables])
            known = {path: each for path, each in ours.items() if each}
            stale = [p for p in known if p not in tables and _is_stale(known[p], reading.copy)]
            # A file from before the record is recognised by its look, so it is never overwritten.
            unknown = [path for path in ours if path not in known]
            older = list(known.values())
            newer = {
                path: StoredTable(path.name, makers.get(path.stem, Maker()), reading)
                for path in tables
            }
            written = self._replace(record, tables, older, newer, leaving=[*stale, *unknown])
            gone = {path.name for path in (*stale, *tables)}
            record.note_files([*(each for each in older if each.file not in gone), *written])
        self._warn(stale, "they are from another match, or from another part of this one")
        self._warn(
            [path for path in unknown if path not in tables],
            "an earlier release wrote them, and kept no record of their match",
        )
        return list(tables)

    def _replace(
        self,
        record: Record,
        tables: Mapping[Path, Table],
        older: list[StoredTable],
        newer: Mapping[Path, StoredTable],
        leaving: list[Path],
    ) -> list[StoredTable]:
        """While files move, the record names the old and the new, as a kill may leave either."""
        written = []

        def write(path: Path, draft: Path) -> None:
            write_table(tables[path], draft, self._format)
            written.append(replace(newer[path], fingerprints=fingerprints_now(draft)))
            if len(written) == len(tables):
                record.note_files([*older, *written])
                undo.callback(record.note_files, older)
                for each in leaving:
                    make_folder(self._root / OUTDATED)
                    undo.callback(each.replace(self._root / OUTDATED / each.name).replace, each)

        with ExitStack() as undo:
            replace_together({path: partial(write, path) for path in tables})
            undo.pop_all()
        return written

    def _ours(
        self, coming: Mapping[Path, Table], record: Record | None = None
    ) -> dict[Path, StoredTable | None]:
        """The files that we wrote. Of those from before there was a record, no more is known."""
        if record is None and (self._root / FILE_NAME).exists():
            with closing(Record(self._root)) as opened:
                return self._ours(coming, opened)
        if not (files := record.files() if record else []):
            return dict.fromkeys(files_of_a_release(self._root, coming))
        return {
            self._root / t.file: t for t in files if is_ours(self._root / t.file, t.fingerprints)
        }

    def _check(self, paths: Iterable[Path], ours: Mapping[Path, object]) -> None:
        check_unrecorded((path for path in paths if path not in ours), self._force)

    def _remove_drafts(self, paths: Iterable[Path]) -> None:
        """What `replace_together` left of those files when it was killed."""
        names = {path.name for path in paths}
        for file in *self._root.glob(".*.????????.part"), *self._root.glob(".*.????????.old"):
            if file.name[1:].rsplit(".", 2)[0] in names:
                file.unlink()

    def _warn(self, set_aside: list[Path], why: str) -> None:
        if names := ", ".join(sorted(path.name for path in set_aside)):
            self.warnings.append(f"set aside in {self._root / OUTDATED}, as {why}: {names}")


def _tables(analysis: Analysis, copy: Copy) -> dict[str, Table]:
    tables = analysis.tables()
    match_key = Table({"match_key": str}, [[copy.identity.key]])
    added = {
        "warnings": Table({"warning": str}, zip(dict.fromkeys(analysis.warnings))),
        MATCHES: with_constants(matches_table(analysis.match), match_key),  # last: it marks a whole
    }
    taken = {name.casefold() for name in tables}
    tables |= {f"_{name}" if name in taken else name: table for name, table in added.items()}
    match_id = Table({"match_id": int}, [[analysis.match.match_id]])
    return {name: with_constants(table, match_id) for name, table in tables.items()}


def _is_stale(table: StoredTable, copy: Copy) -> bool:
    is_same_match = table.copy.identity.is_same_match(copy.identity)
    return not is_same_match or table.copy.coverage != copy.coverage
