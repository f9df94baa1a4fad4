"""Folds reducers over a stream that is handed over one record at a time."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.checkpoint.bookmark import Bookmark, CatchUp
from gem_stream.engine.checkpoint.file import Checkpoint, read_checkpoint, write_checkpoint
from gem_stream.engine.checkpoint.states import describe_passed, restore_states, save_state
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Composition, Foldable, Reducer, reducer_error
from gem_stream.engine.results import Result
from gem_stream.engine.running_reducer import Doubt, RunningReducer
from gem_stream.engine.table_result import TableResult
from gem_stream.engine.window import Windowed
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.match import Match
from gem_stream.events.narrow import Narrower
from gem_stream.events.position import START
from gem_stream.events.selection import Selection
from gem_stream.game.causes import NOT_RECORDED, Causes, is_unrecorded
from gem_stream.game.details import DETAILS, DetailsReader
from gem_stream.game.keeper import GameKeeper

_BATCH_ROWS = 1 << 19  # each batch costs each reducer some Python, however short it is


class Run:
    """Read a source with `demand`, `take` each record, and ask for the `analysis` at any time."""

    def __init__(self, reducers: Iterable[Foldable[Any] | str]) -> None:
        self._plan = Plan(reducers)
        self._running = {
            node: RunningReducer(node.foldable, node.name)
            for node in self._plan.nodes
            if isinstance(node.foldable, Reducer)
        }
        for node in self._running:
            _ = node.fingerprint  # now, as folding may change what a callable holds
        self._refolding: dict[Node, RunningReducer] = {}  # from the start, while catching up
        self.demand = Demand([], batch_rows=_BATCH_ROWS)
        self.match: Match | None = None  # until the header has come
        self.position = START
        self.can_save = True  # False once a batch was broken off, as by Ctrl-C or a reducer's fault
        self._resumed: Bookmark | None = None
        self._catch_up: CatchUp | None = None
        self._keeper: GameKeeper | None = None
        self._update_demand()

    @classmethod
    def resume(cls, path: str | os.PathLike[str], reducers: Iterable[Foldable[Any] | str]) -> "Run":
        """The run that `save` wrote. Give it the source from its start: it skips what it has."""
        run = cls(reducers)
        try:
            checkpoint = read_checkpoint(Path(path))
            restore_states(run._plan, run._running, checkpoint.reducers, checkpoint.passed)
        except UsageError as error:
            raise UsageError(f"cannot resume from the checkpoint {path}: {error}") from None
        run._resumed = checkpoint.bookmark
        run.position = run._resumed.position if run._resumed else START
        run._start_refolding()
        if not run._resumed:
            run._running |= run._refolding
            run._refolding = {}
        run._update_demand()
        return run

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint, atomically. It replaces no file but another checkpoint."""
        try:
            if not self.can_save:
                raise UsageError("the run was broken off inside a batch")
            states = tuple(save_state(node, each) for node, each in self._running.items())
            checkpoint = Checkpoint(self._bookmark(), states, describe_passed(self._plan))
            write_checkpoint(Path(path), checkpoint)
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
        elif batch := self._pass_over(record, self._catch_up) if self._catch_up else record:
            self._fold(batch, self.match)

    def _open(self, header: Header) -> None:
        bookmark = self._bookmark()
        self._catch_up = CatchUp(bookmark, header) if bookmark else None
        if self._refolding:
            self._start_refolding()
        self._keeper = keeper = GameKeeper(header.schema, header.has_modifiers)
        self._details = DetailsReader(header.schema)
        active = self._update_demand()
        for each in active:
            each.check_source(header)
        self._narrowers = {s: Narrower(s, header.schema) for s in {e.selection for e in active}}
        self._scopes = {each: keeper.scope(each.selection, each.view_warnings) for each in active}
        self.match = self._catch_up.match if self._catch_up else Match(header)

    def _fold(self, batch: Batch, match: Match) -> None:
        if not self.can_save:
            raise UsageError("the run was broken off inside a batch, and cannot go on")
        self.can_save, self._catch_up = False, None
        self._fold_each(batch, self._running.values())
        self.match, self.position = match.after(batch), self.position.after(batch)
        self.can_save = True

    def _fold_each(self, batch: Batch, reducers: Iterable[RunningReducer]) -> None:
        assert self._keeper
        self._keeper.apply(batch)
        self._details.take(batch)
        has_finished = False
        for each, selected in self._narrowed(batch, reducers):
            each.fold(self._keeper.attach(selected, self._scopes[each]))
            has_finished |= each.is_done
        if has_finished:
            self._update_demand()

    def _narrowed(
        self, batch: Batch, reducers: Iterable[RunningReducer]
    ) -> Iterator[tuple[RunningReducer, Batch]]:
        """Each that is not done, with its part of the batch. Equal selections are narrowed once."""
        parts: dict[Narrower, Batch] = {}
        for each in reducers:
            if not each.is_done:
                narrow = self._narrowers[each.selection]
                if narrow not in parts:
                    parts[narrow] = narrow(batch)
                yield each, parts[narrow]

    def _pass_over(self, batch: Batch, catch_up: CatchUp) -> Batch | None:
        """Rebuilds what no checkpoint holds from the steps that are old. Returns the new ones."""
        old, new = catch_up.split(batch)
        if old:
            self._fold_each(old, self._refolding.values())
            windows = (e for e in self._running.values() if isinstance(e.reducer, Windowed))
            for each, selected in self._narrowed(old, windows):
                assert isinstance(each.reducer, Windowed)
                each.reducer.pass_over(each.state, selected)
        if self._refolding and (new or catch_up.has_arrived):
            self._finish_refolding(catch_up.has_seen_all)
        return new

    def _start_refolding(self) -> None:
        doubted = ((node, each) for node, each in self._running.items() if each.doubt)
        self._refolding = {node: RunningReducer(e.reducer, e.name) for node, e in doubted}

    def _finish_refolding(self, has_seen_all: bool) -> None:
        if has_seen_all:
            self._running |= self._refolding
        for each in self._running.values():
            if each.doubt is Doubt.UNPROVEN:
                raise UsageError(
                    f"nothing shows that {each.name} is the same as in the checkpoint, and the "
                    "source starts too late to fold it again. Give a source with the whole match, "
                    "or use another checkpoint file."
                )
        self._refolding = {}
        self._update_demand()

    def _update_demand(self) -> list[RunningReducer]:
        """Returns the reducers that still need batches."""
        everyone = *self._running.values(), *self._refolding.values()
        active = [each for each in everyone if not each.is_done]
        selections: dict[Selection, None] = dict.fromkeys(each.selection for each in active)
        self.demand.selections = (*selections, DETAILS)
        if self._keeper:
            self._keeper.serve(selections)
        return active

    def _bookmark(self) -> Bookmark | None:
        if self.match is None or self.position == START:
            return self._resumed
        return Bookmark.of(self._with_details(self.match), self.position)

    def _with_details(self, match: Match) -> Match:
        """Until the source has caught up, they are those that were saved."""
        if self._catch_up and not self._catch_up.has_arrived:
            return match
        return msgspec.structs.replace(match, details=self._details.details())

    def analysis(self) -> Analysis:
        """The results so far."""
        if self.match is None:
            raise UsageError("there is no result before the source's header has been read")
        match = self._with_details(self.match)
        results: dict[Node, Any] = {}
        warnings = match.warnings
        if lacking := Causes(match).lacking(DETAILS):
            warnings.append(f"the match's score, teams or accounts are unknown: {lacking}")
        added: dict[Node, list[str]] = {}  # by the engine, for a node or its parts
        for node in self._plan.nodes:
            result = self._result(node, [results[part] for part in node.parts], match)
            own = result.warnings if isinstance(result, Result) else ()
            added[node] = [warning for part in node.parts for warning in added[part]]
            added[node] += self._engine_warnings(node, result, match)
            if added[node] and isinstance(result, Result):
                both = tuple(dict.fromkeys([*own, *added[node]]))
                result = msgspec.structs.replace(result, warnings=both)
            results[node] = result
            warnings += [*own, *added[node]]
        roots = self._plan.roots
        labelled = [(node.foldable.label(), results[node]) for node in dict.fromkeys(roots)]
        unmeasured = [results[node] for node in roots if any(map(is_unrecorded, added[node]))]
        in_order = [results[node] for node in roots]
        return Analysis(match, in_order, [*dict.fromkeys(warnings)], labelled, unmeasured)

    def _result(self, node: Node, parts: list[Any], match: Match) -> Any:
        try:
            if isinstance(node.foldable, Composition):
                return node.foldable.combine(parts, match)
            running = self._running[node]
            return running.reducer.result(running.state, match)
        except Exception as error:
            raise reducer_error(
                node.name, f"to give its result at tick {match.tick}", error
            ) from error

    def _engine_warnings(self, node: Node, result: Any, match: Match) -> list[str]:
        """None repeats a cause that the result's own warnings give."""
        if (running := self._running.get(node)) is None:
            return []
        own = " ".join(result.warnings) if isinstance(result, Result) else ""
        if NOT_RECORDED in own and isinstance(result, TableResult) and not result.tables():
            return []  # there are no rows to doubt
        return [*running.warnings(own), *running.missed_events(match, own)]
