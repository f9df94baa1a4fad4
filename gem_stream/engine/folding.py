"""The reducers of a plan at work on one match: their states, the game view and the windows."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec

from gem_stream.engine.faults import reducer_error
from gem_stream.engine.hooks import full_selection
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Reducer
from gem_stream.engine.results import Result
from gem_stream.engine.window import WHOLE, Stretch, opening
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch
from gem_stream.events.header_and_end import End, Header
from gem_stream.events.lacks import Lack, Miss, header_lacks, unrecorded_classes
from gem_stream.events.match import Match
from gem_stream.events.messages import malformed
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import Selection
from gem_stream.events.world import World
from gem_stream.game.details import DETAILS, DetailsReader
from gem_stream.game.keeper import GameKeeper


class RunningReducer:
    """A reducer with its state. `name` is for messages: the label of what the user passed."""

    def __init__(self, reducer: Reducer[Any, Any], name: str | None = None) -> None:
        self.reducer, self.name = reducer, name or reducer.label()
        self.selection = full_selection(reducer)
        self.warnings: list[str | Miss] = []  # of what the game view could not tell it
        self.lacks: list[Lack] = []  # of all its sources: a later, better one does not mend them
        self.is_doubtful = False  # whether other code may have made a part of its state
        self._source_lacks: list[Lack] = []
        try:
            state = reducer.start()
            if state is None or isinstance(state, int | float | str):
                raise TypeError("a state is changed in place: return a dict, list, array or struct")
        except Exception as error:
            raise reducer_error(self.name, "to start", error) from error
        self.adopt(state)

    def adopt(self, state: Any) -> None:
        self.state = state
        self._kept: tuple[object, Any] = None, None  # the last result's basis, and that result
        try:
            self.is_done = bool(self.reducer.is_done(state))
        except Exception as error:
            raise reducer_error(self.name, "to start", error) from error

    def result(self, match: Match) -> Any:
        if (own := self.reducer.result_basis(self.state)) is None:
            return self.reducer.result(self.state, match)
        timeless = msgspec.structs.replace(match, tick=match.tick and 0, raw_s=None)
        if self._kept[0] != (basis := (own, id(match.header), timeless)):
            self._kept = basis, self.reducer.result(self.state, match)
        result = self._kept[1]
        return (
            msgspec.structs.replace(result, match=match) if isinstance(result, Result) else result
        )

    def check_source(self, header: Header) -> None:
        """Refuse a source that cannot give the selection, unless the result can say so."""
        parts = self.selection.parts()
        try:
            for part in parts:
                part.check(header.schema)
        except UsageError as error:
            raise UsageError(f"in the reducer {self.name}, {error}") from None
        self._source_lacks = list(header_lacks(header, parts))
        absent = unrecorded_classes(header, [name for part in parts for name in part.classes])
        if absent and not (self.selection.is_optional or self.reducer.tables):
            name, pattern = next(iter(absent.items()))
            raise UsageError(
                f"the reducer {self.name} needs {name}, which this log did not record. "
                f'Record it again without --class, or add --class "{pattern}".'
            )

    def fold(self, batch: Batch) -> None:
        if self.reducer.ends_with_match and batch.facts.over:
            batch = batch.cut(0, 1)
        self.lacks += [each for each in self._source_lacks if each not in self.lacks]
        if self.selection.messages:
            self.warnings += [each for each in malformed(batch) if each not in self.warnings]
        try:
            self.reducer.fold(self.state, batch)
            self.is_done = bool(self.reducer.is_done(self.state))
        except Exception as error:
            first, last = batch.steps.tick[[0, -1]]
            when = f"at tick {first}" if first == last else f"between ticks {first} and {last}"
            raise reducer_error(self.name, when, error) from error


class Folding:
    """Folds a plan. `open` it, then `fold` each new batch, and `pass_over` each that it has had."""

    _match: Match
    _details: DetailsReader
    _has_new_details: bool  # they are read only when the match is asked for

    def __init__(self, plan: Plan) -> None:
        self.running = {
            node: RunningReducer(node.foldable, node.name)
            for node in plan.nodes
            if isinstance(node.foldable, Reducer)
        }
        self.closed: dict[Stretch, Match] = {}  # the match as it stood when each window closed
        self._stretches = {node.stretch for node in plan.nodes} - {WHOLE}
        self._active = dict(self.running)

    @property
    def selections(self) -> tuple[Selection, ...]:
        """What the reducers that are not done still need, and the match's details."""
        return *(each.selection for each in self._active.values()), DETAILS

    @property
    def match(self) -> Match:
        if self._has_new_details:
            self._match = msgspec.structs.replace(self._match, details=self._details.details())
            self._has_new_details = False
        return self._match

    def match_of(self, node: Node) -> Match:
        if node.stretch == WHOLE:
            return self.match
        return node.stretch.clip(self.closed.get(node.stretch) or self.match)

    def open(self, match: Match) -> None:
        """Begin a source. `match` has its header, and all that was folded before."""
        header, self._match, self._has_new_details = match.header, match, False
        self._keeper = keeper = GameKeeper(header.schema, header.has_modifiers)
        self._drop_finished()
        keeper.serve(self.selections)
        for each in self._active.values():
            each.check_source(header)
        self._details = DetailsReader(keeper)
        self._scopes = {r: keeper.scope(r.selection, r.warnings) for r in self._active.values()}
        selections = {each.selection for each in self._active.values()}
        self._narrowers = {each: Narrower(each, header.schema) for each in selections}
        self._waiting = {each for each in self._stretches if not each.has_started(match.time_s)}
        self._worlds = {node: World() for node in self._active if node.stretch in self._waiting}

    def fold(self, batch: Batch) -> None:
        for part in self._between_windows(batch):
            self._close_windows(part)
            self._apply(part)
            starting = {s for s in self._waiting if s.has_started(_first_time_s(part))}
            self._waiting -= starting
            for node, selected in self._narrowed(part):
                if node.stretch in self._waiting:
                    self._worlds[node].apply(selected)
                    continue
                each, is_first = self.running[node], node.stretch in starting
                selected = self._keeper.attach(selected, self._scopes[each])
                each.fold(opening(self._worlds.pop(node), selected) if is_first else selected)
            self._match, self._has_new_details = self._match.after(part), True
            if part.facts.over or any(each.is_done for each in self._active.values()):
                self._drop_finished()

    def pass_over(self, batch: Batch) -> None:
        """Rebuilds what no checkpoint holds: the game view, and the world for a later window."""
        self._apply(batch)
        for node, world in self._worlds.items():
            world.apply(self._narrowers[self.running[node].selection](batch))

    def end(self, end: End) -> None:
        self._match = self.match.after(end)

    def _apply(self, batch: Batch) -> None:
        self._keeper.apply(batch)
        self._details.take(batch)

    def _narrowed(self, batch: Batch) -> Iterator[tuple[Node, Batch]]:
        """Each active reducer's node, with its part of the batch. Equal selections share one."""
        parts: dict[Narrower, Batch] = {}
        for node, each in self._active.items():
            narrow = self._narrowers[each.selection]
            if narrow not in parts:
                parts[narrow] = narrow(batch)
            yield node, parts[narrow]

    def _between_windows(self, batch: Batch) -> list[Batch]:
        """The batch, cut wherever a window opens or closes."""
        stretches = self._stretches - self.closed.keys()
        cuts = {step for s in stretches for step in s.cuts(batch, s not in self._waiting)}
        return [batch.cut(*ends) for ends in pairwise(sorted({0, len(batch), *cuts}))]

    def _close_windows(self, batch: Batch) -> None:
        for stretch in self._stretches - self.closed.keys():
            if stretch.has_stopped(_first_time_s(batch)):
                ended = self.match.after(stretch.end_before(batch))
                self.closed[stretch] = msgspec.structs.replace(ended, is_window_closed=True)
                self._drop_finished()

    def _drop_finished(self) -> None:
        is_over, count = self._match.facts.over, len(self._active)
        self._active = {
            node: each
            for node, each in self._active.items()
            if not (each.is_done or node.stretch in self.closed)
            and not (is_over and each.reducer.ends_with_match)
        }
        if len(self._active) < count:
            self._keeper.serve(self.selections)


def _first_time_s(batch: Batch) -> float | None:
    horn_s = batch.facts.horn_s
    return None if horn_s is None else float(batch.steps.raw_s[0]) - horn_s
