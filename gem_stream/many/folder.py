"""A batch's output. One process writes it, so that copies of a match cannot race."""

import os
from pathlib import Path

import msgspec

from gem_stream.atomic import make_folder
from gem_stream.engine.results import Table
from gem_stream.errors import UsageError
from gem_stream.many.inputs import Outcome, Status, without_name
from gem_stream.many.journal import FILE_NAME, Journal, SeenInput, StoredMatch
from gem_stream.many.parquet import DRAFTS, TableFolder, encode, storable_id
from gem_stream.many.work import MATCHES, OUTCOMES, MatchFiles

_OUTDATED = ".outdated"  # hidden, so that no reader of the tables finds it

_COMMON_TABLES = {MATCHES, "players"}  # every recipe writes them
_BETTER_COPY_FAILED = "a better copy of its match failed. Run the batch again to store this one."


class Folder:
    def __init__(self, root: Path, recipe: str) -> None:
        if not (root / FILE_NAME).exists() and any(root.glob("players/*.parquet")):
            raise UsageError(
                f"{root} holds tables but no {FILE_NAME}, so rows could be written twice. "
                "Write to another folder."
            )
        make_folder(root)
        self._root, self._recipe = root, recipe
        self._journal = Journal(root)
        self._tables: dict[str, TableFolder] = {}
        self._outdated: dict[str, list[str]] = {}  # by match key
        self._journal.forget_missing_failures()
        for draft in root.glob(DRAFTS):  # of a batch that was killed
            draft.unlink()

    def close(self) -> None:
        try:
            rows = [self._outcome(seen) for seen in self._journal.inputs()]
            rows = [msgspec.structs.replace(row, path=_as_text(row.path)) for row in rows]
            self._table(OUTCOMES).write(OUTCOMES, encode(Table.of(Outcome, rows).to_arrow()))
        finally:
            self._journal.close()

    def stamp(self, path: Path) -> str:
        """Take it before the input is read: one that grows meanwhile is then read again."""
        try:
            status = path.stat()
        except OSError:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {self._recipe}"

    def is_done(self, path: Path, stamp: str) -> bool:
        seen = self._journal.input(path)
        if seen is None or seen.identity is None or seen.stamp != stamp:
            return False
        return any(map(self._is_current, self._journal.copies_of(seen.identity)[:1]))

    def outcome(self, path: Path) -> Outcome:
        seen = self._journal.input(path)
        assert seen, "every input is added or failed"
        return self._outcome(seen)

    def fail(self, path: Path, problem: str) -> None:
        problem = without_name(problem, str(path))
        self._journal.note(SeenInput(bytes(path), "", problem=_as_text(problem)))

    def add(self, path: Path, stamp: str, answer: MatchFiles) -> None:
        """Store the match, unless a copy that is as good is here already."""
        problem, warnings = answer.problem, [*map(_as_text, answer.warnings)]
        identity = answer.copy.identity
        seen = SeenInput(bytes(path), stamp, identity, problem and _as_text(problem), warnings)
        copies = self._journal.copies_of(identity)
        earlier = next((old.recipes() for old in copies if old.key == identity.key), {})
        new = StoredMatch(answer.copy, bytes(path), self._recipe, [*answer.tables], earlier)
        if any(self._is_kept(old, new) for old in copies):
            self._journal.note(seen)
            return
        try:
            files = {name: self._table(name).fit(each) for name, each in answer.tables.items()}
        except UsageError as error:
            self.fail(path, str(error))
            return
        # In this order, a kill at any point leaves no row twice, and no file that the journal
        # does not know. It may leave files missing, which `is_done` sees.
        for old in copies:
            for name in new.tables if old.key == new.key else ["*"]:
                for file in self._root.glob(f"{name}/{old.key}.parquet"):
                    file.unlink()
        self._journal.note(seen, new, gone=copies)
        for name, content in files.items():
            self._table(name).write(new.key, content)
            (self._root / _OUTDATED / name / f"{new.key}.parquet").unlink(missing_ok=True)

    def settle_outdated(self) -> list[str]:
        """Deal with rows from other reducers in the tables that these reducers have written.

        If their match was read again, and failed or no longer gives the table, they are moved out.
        The others cannot be made anew, so they stay, and the warnings that are returned say so.
        """
        matches = self._journal.matches()
        written = {name for m in matches for name, by in m.recipes().items() if by == self._recipe}
        for match in matches:
            outdated = [
                name
                for name in sorted(written - _COMMON_TABLES)
                if match.recipes().get(name) != self._recipe
                and self._table(name).path(match.key).exists()
            ]
            seen = self._journal.input(Path(os.fsdecode(match.path)))
            if outdated and seen and (seen.identity is None or match.recipe == self._recipe):
                self._move_out(match, outdated, seen)
            elif outdated:
                self._outdated[match.key] = outdated
        if not self._outdated:
            return []
        names = ", ".join(sorted({name for each in self._outdated.values() for name in each}))
        return [
            f"{len(self._outdated):,} of the {len(matches):,} matches in {self._root} were not "
            f"read again, so their rows in {names} are from other reducers, parameters or code. "
            "The table outcomes names them: give the batch those inputs too."
        ]

    def _move_out(self, match: StoredMatch, tables: list[str], seen: SeenInput) -> None:
        """A match that has no table of a reducer left leaves the folder."""
        files = {file.parent.name: file for file in self._root.glob(f"*/{match.key}.parquet")}
        is_gone = seen.identity is None and files.keys() <= {*tables, *_COMMON_TABLES}
        for name in files if is_gone else tables:
            make_folder(self._root / _OUTDATED / name)
            files[name].replace(self._root / _OUTDATED / name / files[name].name)
        if is_gone:
            self._journal.note(seen, gone=[match])

    def _is_kept(self, old: StoredMatch, new: StoredMatch) -> bool:
        if old.copy.is_better_than(new.copy):
            return True
        is_equal_copy = old.path != new.path and not new.copy.is_better_than(old.copy)
        return is_equal_copy and self._is_current(old)

    def _is_current(self, match: StoredMatch) -> bool:
        has_files = all(self._table(name).path(match.key).exists() for name in match.tables)
        return has_files and match.recipe == self._recipe

    def _table(self, name: str) -> TableFolder:
        if name not in self._tables:
            self._tables[name] = TableFolder(self._root, name)
        return self._tables[name]

    def _outcome(self, seen: SeenInput) -> Outcome:
        path, warnings = os.fsdecode(seen.path), "\n".join(seen.warnings) or None
        copies = self._journal.copies_of(seen.identity) if seen.identity else []
        if not copies:
            problem = _BETTER_COPY_FAILED if seen.identity else seen.problem
            return Outcome(path, "failed", None, None, problem, warnings)
        stored = copies[0]
        if outdated := ", ".join(self._outdated.get(stored.key, ())):
            note = f"its rows in {outdated} are from other reducers, parameters or code"
            warnings = "\n".join([*seen.warnings, note])
        status: Status = "written" if stored.copy.complete else "partial"
        if stored.path != seen.path or stored.copy.identity != seen.identity:
            status = "duplicate"
        match_id = storable_id(stored.copy.identity.match_id)
        return Outcome(path, status, match_id, stored.key, seen.problem, warnings)


def _as_text(text: str) -> str:
    """A file's name may hold bytes that are no UTF-8, which Parquet refuses."""
    return text.encode(errors="backslashreplace").decode()
