"""Runs reducers over a source in one pass."""

from typing import Any

from gem_stream.engine.reducer import Composition, Reducer
from gem_stream.events.batch import Batch
from gem_stream.events.bounds import Header
from gem_stream.events.demand import Demand
from gem_stream.events.match import Match
from gem_stream.events.narrow import Narrower
from gem_stream.stream import stream

Foldable = Reducer[Any, Any] | Composition[Any]


def _leaves(each: Foldable) -> list[Reducer[Any, Any]]:
    if isinstance(each, Composition):
        return [leaf for part in each.parts() for leaf in _leaves(part)]
    return [each]


def _key(reducer: Reducer[Any, Any]) -> str:
    return f"{type(reducer).__qualname__}{vars(reducer)}"


def fold(source: stream.Source, *reducers: Foldable) -> tuple[Any, ...]:
    leaves = {_key(leaf): leaf for each in reducers for leaf in _leaves(each)}
    states = {key: leaf.start() for key, leaf in leaves.items()}
    demand = Demand(leaf.selection for leaf in leaves.values())
    for record in stream.open(source).records(demand):
        if isinstance(record, Header):
            match = Match(record)
            active = {key: Narrower(leaf.selection, record.schema) for key, leaf in leaves.items()}
        match = match.after(record)
        if isinstance(record, Batch):
            for key, narrow in list(active.items()):
                leaves[key].fold(states[key], narrow(record))
                if leaves[key].is_done(states[key]):
                    del active[key]
                    demand.selections = tuple(leaves[key].selection for key in active)

    def result(each: Foldable) -> Any:
        if isinstance(each, Composition):
            return each.combine([result(part) for part in each.parts()], match)
        return each.result(states[_key(each)], match)

    return tuple(map(result, reducers))
