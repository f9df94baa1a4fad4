"""Batches' folders as a query sees them: the best copy of each match, and what is not whole."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gem_stream.errors import SourceError, first_few
from gem_stream.many.contents import (
    OUTCOMES,
    OUTCOMES_FILE,
    Contents,
    Maker,
    Reading,
    StoredMatch,
    StoredTable,
    is_ours,
    stamp_of,
)
from gem_stream.many.copies import MATCHES
from gem_stream.many.parquet import rows_in
from gem_stream.many.record import FILE_NAME


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)  # why the answer is partial
    warnings: list[str] = field(default_factory=list)
    matches: int = 0
    simulated: int = 0


def may_be_a_batch(folder: Path) -> bool:
    """A copy of the folder may lack the hidden record."""
    marks = folder / FILE_NAME, folder / OUTCOMES_FILE
    return any(map(os.path.exists, marks))


class _StoredRow(dict[str, Any]):
    def __missing__(self, column: str) -> None:
        """An earlier release stored fewer columns."""


class StoredTables(Mapping[str, list[dict[str, Any]]]):
    """One match's rows by table. A table is read when it is first asked for."""

    def __init__(self, match: StoredMatch) -> None:
        self._files = {name: Path(t.file) for name, t in match.tables.items() if _is_ours(t)}
        self._rows: dict[str, list[dict[str, Any]]] = {}
        for row in self[MATCHES]:
            row["first_s"] = match.copy.first_s  # an earlier release has it only in the record

    def __getitem__(self, name: str) -> list[dict[str, Any]]:
        if name not in self._rows:
            self._rows[name] = [*map(_StoredRow, rows_in([self._files[name]]))]
        return self._rows[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


class BestCopies:
    """The matches of several folders, each once. Of equal copies, the earlier folder's is taken.

    Here a table's name is in lower case, and its `file` is a whole path.
    """

    def __init__(self, folders: Mapping[Path, Contents]) -> None:
        self.contents = Contents()
        self._found: dict[str, dict[str, StoredTable]] = {}
        self.names = {OUTCOMES} if folders else set[str]()  # of the tables
        for folder, contents in folders.items():
            self.contents.readings = contents.readings | self.contents.readings
            matches = [_located(match, folder) for match in contents.matches.values()]
            self.names.update(name for match in matches for name in match.tables)
            # Within a folder each match is there once, so only earlier folders have rivals.
            rivals = [self.contents.copies_of(each.copy.identity, each.key) for each in matches]
            for match, others in zip(matches, rivals, strict=True):
                self._take(match, [self.contents.matches.get(each.key) for each in others])

    def _take(self, match: StoredMatch, rivals: Iterable[StoredMatch | None]) -> None:
        for rival in filter(None, rivals):
            self.contents.drop(rival)
            best, other = (
                (match, rival) if match.copy.is_better_than(rival.copy) else (rival, match)
            )
            match = best
            if other.key == best.key and other.copy.coverage == best.copy.coverage:
                tables = other.tables | best.tables
                tables |= {n: t for n, t in other.tables.items() if not _is_ours(tables[n])}
                match = StoredMatch(best.key, tables, best.makers + other.makers)
        self.contents.put(match)

    def files(self, name: str) -> list[Path]:
        return sorted(Path(table.file) for table in self._tables(name).values())

    def matches(self) -> list[StoredTables]:
        return [StoredTables(self.contents.matches[key]) for key in sorted(self._tables(MATCHES))]

    def _tables(self, name: str) -> dict[str, StoredTable]:
        """By key, where the file is as the batch wrote it."""
        if name not in self._found:
            tables = {key: match.tables.get(name) for key, match in self.contents.matches.items()}
            self._found[name] = {
                key: each for key, each in tables.items() if each and _is_ours(each)
            }
        return self._found[name]

    def has_read(self, file: Path, names: Iterable[str], makers: Iterable[Maker]) -> bool:
        """Whether those reducers would make of that input just the tables that are stored."""
        last = self.contents.readings.get(bytes(file))
        if not (match := last and last.stamp == stamp_of(file) and self.contents.match_of(last)):
            return False
        digests = {each.digest for each in (Maker(), *makers)}
        tables = (self._tables(name).get(match.key) for name in names)
        return all(table and table.maker.digest in digests for table in tables)

    def require_a_match(self) -> None:
        if not self.contents.matches:
            first, *others = self._failures()
            more = f" (and {len(others):,} more)" if others else ""
            raise SourceError(f"no match could be read. {first}{more}")

    def _failures(self, used: Iterable[Reading] = ()) -> list[str]:
        """An input that failed under other reducers is no loss, if its rows here are `used`."""
        sources = {(each.path, each.stamp) for each in used}
        readings = (r for r in self.contents.readings.values() if (r.path, r.stamp) not in sources)
        outcomes = (
            each for each in map(self.contents.outcome, readings) if each.status == "failed"
        )
        return [f"{each.path} is left out: {each.problem}" for each in outcomes]

    def report(
        self, names: Collection[str], tried: Collection[tuple[str, str]], options: str
    ) -> Report:
        """What to say of an answer from those tables.

        tried: by key and table, what was computed for this very query, whether or not it gave rows.
        options: those with which a batch stores the tables.
        """
        self.require_a_match()
        report, matches = Report(matches=len(self.contents.matches)), self.contents.matches
        tables = {name: self._tables(name) for name in sorted({*names} - {OUTCOMES} or {MATCHES})}
        used = {id(t.reading): t.reading for each in tables.values() for t in each.values()}
        report.problems = self._failures(used.values())
        unmade: dict[str, list[StoredMatch]] = {}
        for name, found in tables.items():
            lacking = [match for key, match in matches.items() if key not in found]
            if left_out := _report_table(report, name, found.values(), lacking, tried):
                unmade[name] = left_out
            used |= {id(r): r for r in (match.tables[MATCHES].reading for match in lacking)}
        if unmade:
            report.problems.append(_not_stored(unmade, report.matches, options))
        _report_readings(report, used.values())
        if late := [key for key, match in matches.items() if match.copy.first_s]:
            report.warnings.append(
                f"{len(late):,} of {len(matches):,} matches, such as {late[0]}, are recorded from "
                "after the horn, and lack what came before: see first_s in matches"
            )
        report.simulated = sum(row["simulated"] for row in rows_in(self.files(MATCHES)))
        return report


def _report_table(
    report: Report,
    name: str,
    found: Collection[StoredTable],
    lacking: Iterable[StoredMatch],
    tried: Collection[tuple[str, str]],
) -> list[StoredMatch]:
    """Returns the matches for which no batch has tried to make the table."""
    makers = {table.maker for table in found}
    by_code = {table.maker.digest: Path(table.file) for table in found}
    if len(by_code) > 1:
        one, other, *_ = by_code.values()
        report.warnings.append(
            f"{name} has rows from different reducers, parameters or code, such as those of "
            f"matches {one.stem} and {other.stem}. Name the replays too, to have them read again."
        )
    unmade: list[StoredMatch] = []
    ungiven: list[StoredMatch] = []  # the source lacks what the table needs
    for match in lacking:
        was_tried = (match.key, name) in tried or makers & {*match.makers}
        if (table := match.tables.get(name)) and Path(table.file).exists():
            report.problems.append(
                f"{table.file} is left out, as it has changed since the batch wrote it. "
                "Move it away, and run the batch again."
            )
        else:
            (ungiven if was_tried and not table else unmade).append(match)
    if ungiven:
        report.warnings.append(
            f"{len(ungiven):,} of {report.matches:,} matches have no table {name}"
        )
    return unmade


def _not_stored(unmade: Mapping[str, list[StoredMatch]], total: int, options: str) -> str:
    """One line for all the tables. `unmade` has the matches that lack each."""
    matches = {match.key: match for each in unmade.values() for match in each}
    some = "some of " * any(len(each) < len(matches) for each in unmade.values())
    example = next(iter(matches.values())).tables[MATCHES].reading.file
    return (
        f"{len(matches):,} of {total:,} matches are left out of {some}{', '.join(unmade)}: "
        f"{'those tables are' if len(unmade) > 1 else 'that table is'} not stored for them. "
        f"One is {example}. Run `gem-stream batch` again with {options}, or name the replays too."
    )


def _report_readings(report: Report, readings: Iterable[Reading]) -> None:
    problems: dict[str, None] = {}
    files_of_warning: dict[str, dict[Path, None]] = defaultdict(dict)
    for reading in sorted(readings, key=lambda each: each.path):
        if reading.problem:
            problems[f"{reading.file} is partial: {reading.problem}"] = None
        for warning in reading.warnings:
            files_of_warning[warning][reading.file] = None
    report.problems += problems
    for warning, files in files_of_warning.items():
        report.warnings.append(f"{first_few(files, 1)}: {warning}")


def _located(match: StoredMatch, folder: Path) -> StoredMatch:
    tables = {n.lower(): replace(t, file=f"{folder}/{t.file}") for n, t in match.tables.items()}
    return replace(match, tables=tables)


def _is_ours(table: StoredTable) -> bool:
    return is_ours(table.file, table.fingerprints)
