"""Folds reducers over a stream that is handed over one record at a time."""

import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.blame import blame
from gem_stream.engine.checkpoint.bookmark import Bookmark, CatchUp
from gem_stream.engine.checkpoint.file import Checkpoint, read_checkpoint, write_checkpoint
from gem_stream.engine.checkpoint.states import restore_states, save_state
from gem_stream.engine.folding import Folding
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Composition, Foldable, Reducer
from gem_stream.engine.results import Result
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.match import Match
from gem_stream.events.narrow import Narrower
from gem_stream.events.position import START
from gem_stream.events.selection import Selection


class Run:
    """Read a source with `demand`, `take` each record, and ask for the `analysis` at any time."""

    def __init__(self, reducers: Iterable[Foldable[Any]]) -> None:
        self._plan = Plan(reducers)
        self._foldings = {
            node: Folding(node.foldable)
            for node in self._plan.nodes
            if isinstance(node.foldable, Reducer)
        }
        self.demand = Demand([])
        self.match: Match | None = None  # until the header has come
        self.position = START
        self.can_save = True  # False once a batch was broken off, as by Ctrl-C or a reducer's fault
        self._resumed: Bookmark | None = None
        self._catch_up: CatchUp | None = None
        self._drop_finished()

    @classmethod
    def resume(cls, path: str | os.PathLike[str], reducers: Iterable[Foldable[Any]]) -> "Run":
        """The run that `save` wrote. Give it the source from its start: it skips what it has."""
        run = cls(reducers)
        try:
            checkpoint = read_checkpoint(Path(path))
            restore_states(list(run._foldings.values()), checkpoint.reducers)
        except UsageError as error:
            raise UsageError(f"cannot resume from the checkpoint {path}: {error}") from None
        run._resumed = checkpoint.bookmark
        run.position = run._resumed.position if run._resumed else START
        run._drop_finished()
        return run

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint, atomically. It replaces no file but another checkpoint."""
        try:
            if not self.can_save:
                raise UsageError("the run was broken off inside a batch")
            states = tuple(map(save_state, self._foldings.values()))
            write_checkpoint(Path(path), Checkpoint(self._bookmark(), states))
        except UsageError as error:
            raise UsageError(f"cannot write the checkpoint {path}: {error}") from None

    @property
    def is_catching_up(self) -> bool:
        """Whether the source has given only steps that were folded before."""
        return self._catch_up is not None

    def take(self, record: Record) -> None:
        """A header may come again: the same match is then read anew, from any of its sources."""
        if isinstance(record, Header):
            self._open(record)
        elif self.match is None:
            raise UsageError("a stream starts with its header")
        elif isinstance(record, End):
            if self._catch_up:
                self._catch_up.check_end(record)
            self.match = self.match.after(record)
        elif batch := self._catch_up.new_part(record) if self._catch_up else record:
            self._fold(batch, self.match)

    def _open(self, header: Header) -> None:
        bookmark = self._bookmark()
        self._catch_up = CatchUp(bookmark, header) if bookmark else None
        for folding in chain.from_iterable(self._active.values()):
            folding.check_source(header)
        self._narrowers = {each: Narrower(each, header.schema) for each in self._active}
        self.match = self._catch_up.match if self._catch_up else Match(header)

    def _fold(self, batch: Batch, match: Match) -> None:
        if not self.can_save:
            raise UsageError("the run was broken off inside a batch, and cannot go on")
        self.can_save, self._catch_up = False, None
        has_finished = False
        for selection, foldings in self._active.items():
            selected = self._narrowers[selection](batch)
            for folding in foldings:
                folding.fold(selected)
                has_finished |= folding.is_done
        if has_finished:
            self._drop_finished()
        self.match, self.position = match.after(batch), self.position.after(batch)
        self.can_save = True

    def _bookmark(self) -> Bookmark | None:
        if self.match is None or self.position == START:
            return self._resumed
        return Bookmark.of(self.match, self.position)

    def analysis(self) -> Analysis:
        """The results so far."""
        match = self.match
        if match is None:
            raise UsageError("there is no result before the source's header has been read")
        results: dict[Node, Any] = {}
        warnings = match.warnings
        for node in self._plan.nodes:
            result = self._result(node, [results[part] for part in node.parts], match)
            missed = self._foldings[node].warnings(match) if node in self._foldings else {}
            own = result.warnings if isinstance(result, Result) else ()
            named = set(re.findall(r"\w+", " ".join(own))) if missed else ()
            added = [warning for name, warning in missed.items() if name not in named]
            if added and isinstance(result, Result):
                result = msgspec.structs.replace(result, warnings=(*own, *added))
            results[node] = result
            warnings += [*own, *added]
        roots = self._plan.roots
        labelled = [(node.foldable.label(), results[node]) for node in dict.fromkeys(roots)]
        return Analysis(match, [results[n] for n in roots], [*dict.fromkeys(warnings)], labelled)

    def _result(self, node: Node, parts: list[Any], match: Match) -> Any:
        try:
            if isinstance(node.foldable, Composition):
                return node.foldable.combine(parts, match)
            folding = self._foldings[node]
            return folding.reducer.result(folding.state, match)
        except Exception as error:
            when = f"to give its result at tick {match.tick}"
            raise blame(node.foldable.label(), when, error) from error

    def _drop_finished(self) -> None:
        self._active: dict[Selection, list[Folding]] = {}  # so that each is narrowed to once
        for folding in self._foldings.values():
            if not folding.is_done:
                self._active.setdefault(folding.reducer.selection, []).append(folding)
        self.demand.selections = tuple(self._active)
