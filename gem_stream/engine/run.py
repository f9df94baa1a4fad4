"""Folds reducers over a stream that is handed over one record at a time."""

from collections.abc import Iterable
from typing import Any

import msgspec

from gem_stream.engine.blame import blame
from gem_stream.engine.folding import Folding
from gem_stream.engine.outcome import Analysis
from gem_stream.engine.plan import Node, Plan
from gem_stream.engine.reducer import Composition, Foldable, Reducer
from gem_stream.engine.tables import Result
from gem_stream.errors import UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.bounds import Header
from gem_stream.events.demand import Demand
from gem_stream.events.match import Match
from gem_stream.events.position import START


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
        self._drop_finished()

    def take(self, record: Record) -> None:
        if isinstance(record, Header):
            for folding in self._active:
                folding.open(record)
            self.match = Match(record)
            return
        assert self.match, "a stream starts with its header"
        if isinstance(record, Batch):
            for folding in self._active:
                folding.fold(record)
            if any(folding.is_done for folding in self._active):
                self._drop_finished()
            self.position = self.position.after(record)
        self.match = self.match.after(record)

    def analysis(self) -> Analysis:
        """The results so far."""
        match = self.match
        if match is None:
            raise UsageError("there is no result before the source's header has been read")
        results: dict[Node, Any] = {}
        warnings = match.warnings
        for node in self._plan.nodes:
            result = self._result(node, [results[part] for part in node.parts], match)
            added = self._foldings[node].warnings(match) if node in self._foldings else []
            if isinstance(result, Result):
                warnings += result.warnings
                if added:
                    result = msgspec.structs.replace(result, warnings=(*result.warnings, *added))
            results[node] = result
            warnings += added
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
        self._active = [folding for folding in self._foldings.values() if not folding.is_done]
        self.demand.selections = tuple(folding.reducer.selection for folding in self._active)
