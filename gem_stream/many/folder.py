"""A batch's output. One process writes it, so that copies of a match cannot race.

It changes only files that its record names, and that are still as it wrote them. A file leaves
before the record stops naming it, and comes after the record has named it. So a kill can leave a
file missing, which every reader of the record sees, but never a row twice.

A new copy of a stored match may cover more of it, as much, or less:

- If more, its tables are stored, perhaps under another key, and the match's others are set aside.
- If as much, as a narrowed log does, it adds the tables that the match lacks, and replaces those
  from a copy that recorded less.
- If less, it is a duplicate and adds nothing.

No table mixes rows of old and new code: before it gets its first new rows, the old ones are set
aside. `matches` and `players` come from no reducer, so theirs stay until a match has no other
table. Rows that are set aside wait in `.outdated/<table>/`, and are deleted only when new rows take
their place.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gem_stream.atomic import make_folder
from gem_stream.errors import UsageError
from gem_stream.many import old_batches
from gem_stream.many.contents import (
    COMMON_TABLES,
    OUTCOMES,
    OUTCOMES_FILE,
    Maker,
    Reading,
    StoredMatch,
    StoredTable,
    as_text,
    fingerprints_now,
    is_ours,
    stamp_of,
)
from gem_stream.many.copies import KEY_PATTERN, MATCHES
from gem_stream.many.inputs import Outcome, without_name
from gem_stream.many.parquet import TableFolder, encode, with_key, writing
from gem_stream.many.record import FILE_NAME, OUTDATED, Record
from gem_stream.many.work import MatchFiles
from gem_stream.tables.table import Table
from gem_stream.targets import check_unrecorded

_DRAFT = re.compile(rf"\.({KEY_PATTERN}|{OUTCOMES})\.")
_BY_A_WORSE_COPY = "they are from a copy that has less of the match"
_BY_OTHER_CODE = "they are from other reducers, parameters or code"


class Folder:
    def __init__(self, root: Path, makers: tuple[Maker, ...], force: bool = False) -> None:
        make_folder(root)
        self.root, self._makers, self._force = root, makers, force
        self._record = Record(root)
        self.contents = self._record.contents
        self._tables: dict[str, TableFolder] = {}
        self._written: dict[str, Maker] = {}  # by table, in this run
        self._earlier: dict[Path, Reading | None] = {}  # what `expect` replaced
        self._set_aside: dict[tuple[str, str], str] = {}  # by key and table: why
        try:
            self._prepare()
        except BaseException:
            self._record.close()
            raise

    def _prepare(self) -> None:
        if not self.contents.readings:
            found = old_batches.from_files(self.root)
            if found.matches and not self._force:
                raise UsageError(
                    f"{self.root} holds a batch's tables, but its record {FILE_NAME} is lost, so "
                    "rows could be written twice. Add --force to make one from the files."
                )
            self._record.adopt(found)
        if not is_ours(self.root / OUTCOMES_FILE, self._record.outcomes()):
            check_unrecorded([self.root / OUTCOMES_FILE], self._force)
        for file in self.root.glob(".*.part"):  # of a batch that was killed
            if _DRAFT.match(file.name):
                file.unlink()

    def close(self) -> None:
        self._record.close()

    def write_outcomes(self, unread: Iterable[Path]) -> None:
        """From this table other programs, which read no record, see that a run did not end."""
        if rows := self.contents.outcomes(unread):
            file = self.root / OUTCOMES_FILE
            with writing(file, encode(Table.of(Outcome, rows).to_arrow())) as fingerprint:
                self._record.note(outcomes=(*fingerprints_now(file), fingerprint))

    def is_done(self, path: Path) -> bool:
        """Whether reading it again would change nothing."""
        last = self.contents.readings.get(bytes(path))
        match = last and last.stamp == stamp_of(path) and self.contents.match_of(last)
        if not last or not match or not set(self._makers) <= set(last.makers):
            return False
        wanted = {n: t for n, t in match.tables.items() if t.maker in (Maker(), *self._makers)}
        has_files = all(map(self._has_file, wanted.values()))
        for name in wanted:
            self._table(name)  # this ends a widening that a kill broke off
        is_whole = has_files and set(self._makers) <= set(match.makers)
        return is_whole or _covers_less(last, match)

    def expect(self, paths: Iterable[Path]) -> None:
        """Note the inputs that are new or changed, so that a kill cannot hide that they are unread.

        A bad file that has been removed, or a mistyped name, is no longer worth a row.
        """
        readings = self.contents.readings
        missing = [r for r in readings.values() if not r.copy and not os.path.isfile(r.path)]  # noqa: PTH113
        for path in paths:
            last = readings.get(bytes(path))
            if last is None or last.stamp != stamp_of(path):
                self._earlier[path] = last
        self._record.forget(missing)
        self._record.note(map(Reading.unread, self._earlier))

    def expect_no_more(self) -> None:
        """Take back `expect` for what is still unread."""
        readings = self.contents.readings
        unread = [path for path in self._earlier if readings[bytes(path)] == Reading.unread(path)]
        self._record.forget(map(Reading.unread, unread))
        self._record.note(filter(None, map(self._earlier.get, unread)))

    def outcome(self, path: Path) -> Outcome:
        return self.contents.outcome(self.contents.readings[bytes(path)])

    def fail(self, path: Path, problem: str) -> None:
        problem = as_text(without_name(problem, str(path)))
        self._record.note([Reading(bytes(path), stamp_of(path), problem=problem)])

    def outdated_by(self, answer: MatchFiles) -> dict[str, list[str]]:
        """By key, the tables whose rows are of other code than this answer would put there."""
        names = [name for name in answer.makers if name not in self._written]
        rivals = self.contents.copies_of(answer.copy.identity)
        if not names or any(_covers_less(answer.reading, rival) for rival in rivals):
            return {}
        outdated = defaultdict(list)
        for match in self.contents.matches.values():
            for name in match.tables.keys() & names:
                if match.tables[name].maker != answer.makers[name]:
                    outdated[match.key].append(name)
        return outdated

    def add(self, answer: MatchFiles) -> None:
        """Store each table that is better than the one here, and set aside what is stale."""
        reading = answer.reading
        last = self.contents.readings.get(reading.path)
        earlier = last.makers if last and last.is_of_same_file(reading) else ()
        noted = replace(reading, makers=_latest(earlier, self._makers))
        rivals = self.contents.copies_of(answer.copy.identity)
        if any(_covers_less(reading, rival) for rival in rivals):
            self._record.note([noted])
            return
        try:
            self._check(answer)
            self._clear_other_code(answer)
            self._store(answer, noted)
        except UsageError as error:
            self.fail(reading.file, str(error))

    def _check(self, answer: MatchFiles) -> None:
        for name, maker in answer.makers.items():
            if (other := self._written.get(name, maker)) != maker:
                raise UsageError(
                    f"{maker.name} gives the table {name} here, and {other.name} gives it for "
                    "other matches. Give one of the tables another name."
                )

    def _clear_other_code(self, answer: MatchFiles) -> None:
        """Before a table gets its first rows of new code, all those of old code leave it."""
        changed = []
        for key, names in self.outdated_by(answer).items():
            match = self.contents.matches[key]
            self._move_out(key, names, _BY_OTHER_CODE)
            gone = {match.tables[name].maker for name in names}
            tables = {name: each for name, each in match.tables.items() if name not in names}
            changed.append(
                StoredMatch(key, tables, tuple(m for m in match.makers if m not in gone))
            )
            for name in names:
                self._tables.pop(name, None)  # the new rows may have other columns
        if changed:
            self._record.note(matches=changed)
        self._written |= answer.makers

    def _store(self, answer: MatchFiles, noted: Reading) -> None:
        copy, reading = answer.copy, answer.reading
        rivals = self.contents.copies_of(copy.identity)
        # A copy that covers just as much shares the match with the one that is here.
        peer = next((each for each in rivals if each.copy.coverage >= copy.coverage), None)
        key = peer.key if peer else copy.identity.key
        old = peer.tables if peer else {}
        kept = {name: each for name, each in old.items() if each.copy.coverage >= copy.coverage}
        new = {
            name: StoredTable(f"{name}/{key}.parquet", answer.makers.get(name, Maker()), reading)
            for name in self._wanted(answer, kept)
        }
        ours = {t.file for rival in rivals for t in rival.tables.values() if self._has_file(t)}
        others = (self.root / each.file for each in new.values() if each.file not in ours)
        check_unrecorded(others, self._force)
        files = {name: answer.tables[name] for name in new}
        if key != copy.identity.key:
            files = {name: with_key(content, key) for name, content in files.items()}
        files = {name: self._table(name).fit(content) for name, content in files.items()}
        for rival in rivals:
            leaving = [n for n in rival.tables if rival is not peer or n in new or n not in kept]
            self._move_out(rival.key, leaving, _BY_A_WORSE_COPY)
        match = StoredMatch(key, kept | new, _latest(peer.makers if peer else (), self._makers))
        keys = {key, *(rival.key for rival in rivals)}
        older = {n: [self.root / OUTDATED / n / f"{each}.parquet" for each in keys] for n in files}
        with ExitStack() as drafts:  # the files appear as it ends, in the order of `files`
            fingerprints = {}
            for name in reversed(files):
                mode_from = next(filter(Path.exists, older[name]), None)
                draft = writing(self.root / new[name].file, files[name], mode_from)
                fingerprints[name] = (drafts.enter_context(draft),)
            self._record.note([noted], [match.with_fingerprints(fingerprints)], gone=rivals)
        self._follow_key(rivals, key)
        for name in files:
            self._set_aside.pop((key, name), None)
            for each in older[name]:
                each.unlink(missing_ok=True)

    def _wanted(self, answer: MatchFiles, kept: dict[str, StoredTable]) -> list[str]:
        """The answer's tables that are to be stored, with `matches` last.

        Of two equal copies the first stays, so that a rerun changes nothing.
        """

        def is_wanted(name: str, wins_a_tie: bool = False) -> bool:
            old = kept.get(name)
            if not old or not self._has_file(old) or old.reading.is_of_same_file(answer.reading):
                return True
            if wins_a_tie or old.reading.path == answer.reading.path:
                return not old.copy.is_better_than(answer.copy)
            return answer.copy.is_better_than(old.copy)

        adds_any = any(map(is_wanted, answer.tables))
        names = (n for n in answer.tables if is_wanted(n, adds_any and n in COMMON_TABLES))
        return sorted(names, key=lambda name: name == MATCHES)

    def _follow_key(self, rivals: list[StoredMatch], key: str) -> None:
        """A better copy may give its match another key."""
        if old_keys := {rival.key for rival in rivals} - {key}:
            self._set_aside = {
                (key if old in old_keys else old, name): why
                for (old, name), why in self._set_aside.items()
            }

    def _move_out(self, key: str, names: Iterable[str], why: str) -> None:
        """`matches` leaves first and comes last, so a reader without the record is not misled."""
        for name in sorted(names, key=lambda name: name != MATCHES):
            table = self.contents.matches[key].tables[name]
            if self._has_file(table):
                make_folder((self.root / OUTDATED / table.file).parent)
                (self.root / table.file).replace(self.root / OUTDATED / table.file)
                self._set_aside.setdefault((key, name), why)

    def settle(self, inputs: Iterable[Path]) -> list[str]:
        """End the run: a match that has lost its last table leaves. Returns the warnings."""
        for key in {key for key, _ in self._set_aside}:
            match = self.contents.matches[key]
            if not match.makers and match.tables.keys() <= {*COMMON_TABLES}:
                self._move_out(key, match.tables, _BY_OTHER_CODE)
                self._record.note(gone=[match])
        for folder in *(self.root / OUTDATED).glob("*"), self.root / OUTDATED:
            with suppress(OSError):  # it is not empty
                folder.rmdir()
        return [*self._what_is_set_aside(), *self._worse_copies(inputs), *self._foreign_files()]

    def _what_is_set_aside(self) -> Iterable[str]:
        for why in _BY_A_WORSE_COPY, _BY_OTHER_CODE:
            if moved := [each for each, reason in self._set_aside.items() if reason == why]:
                keys, names = (sorted(set(each)) for each in zip(*moved, strict=True))
                matches = f"match {keys[0]}" if len(keys) == 1 else f"{len(keys):,} matches"
                yield (
                    f"the rows of {matches} in {', '.join(names)} are set aside in "
                    f"{self.root / OUTDATED}, as {why}. To have them again, run the batch with "
                    "their reducers on the best copy."
                )

    def _worse_copies(self, inputs: Iterable[Path]) -> Iterable[str]:
        readings = (self.contents.readings[bytes(path)] for path in inputs)
        if better := [
            match.tables[MATCHES].reading.file
            for reading in readings
            if (match := self.contents.match_of(reading)) and _covers_less(reading, match)
            if not {*self._makers} <= {*match.makers}
        ]:
            yield (
                f"{len(better):,} of the inputs added no tables, as the folder has their matches "
                f"from copies that cover more, such as {better[0]}. Run the batch on those."
            )

    def _foreign_files(self) -> Iterable[str]:
        for name in sorted(self._tables):
            ours = {*self._files_of(name)}
            if others := sorted({*(self.root / name).glob("[!._]*.parquet")} - ours):
                yield (
                    f"{others[0]} is not from this batch, or has been edited. It is left as it is "
                    f"and `sql` passes over it, but other programs will read it as part of {name}."
                )

    def _has_file(self, table: StoredTable) -> bool:
        return is_ours(self.root / table.file, table.fingerprints)

    def _files_of(self, name: str) -> list[Path]:
        tables = (match.tables.get(name) for match in self.contents.matches.values())
        return sorted(self.root / each.file for each in tables if each and self._has_file(each))

    def _table(self, name: str) -> TableFolder:
        if name not in self._tables:
            files, rewrite = partial(self._files_of, name), partial(self._rewrite, name)
            self._tables[name] = TableFolder(self.root / name, files, rewrite)
        return self._tables[name]

    def _rewrite(self, name: str, file: Path, content: bytes) -> None:
        match = self.contents.matches[file.stem]
        with writing(file, content) as fingerprint:
            either = *fingerprints_now(file), fingerprint
            self._record.note(matches=[match.with_fingerprints({name: either})])


def _covers_less(reading: Reading, match: StoredMatch) -> bool:
    """The match's own source never does, though other reducers may find damage in it."""
    assert reading.copy
    is_source = match.tables[MATCHES].reading.is_of_same_file(reading)
    return not is_source and reading.copy.coverage < match.copy.coverage


def _latest(earlier: Iterable[Maker], later: Iterable[Maker]) -> tuple[Maker, ...]:
    """A reducer takes the place of an earlier one of its name."""
    return tuple({each.name or each.digest: each for each in (*earlier, *later)}.values())
