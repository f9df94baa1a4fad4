"""The reducers of a batch, packed for the workers."""

import os
import pickle
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gem_stream.engine.analysis import Analysis
from gem_stream.engine.code import our_code
from gem_stream.engine.identity import identity_of
from gem_stream.engine.loading import load_reducers
from gem_stream.engine.plan import Plan
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError
from gem_stream.many.contents import Maker


class Recipe(NamedTuple):
    pickled: bytes  # a Dask scheduler passes bytes on without running the code in them
    makers: tuple[Maker, ...]
    code: bytes  # the digest of the gem-stream that the makers stand for
    only: frozenset[str] | None = None  # the tables to keep, in lower case; by default, all

    @classmethod
    def of(
        cls, reducers: Iterable[Foldable[Any] | str], only: Iterable[str] | None = None
    ) -> "Recipe":
        import cloudpickle

        loaded = load_reducers(reducers)
        makers = makers_of(loaded)
        try:
            pickled = cloudpickle.dumps(loaded)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise UsageError(
                f"the reducers cannot be sent to workers ({error}). "
                "Put yours in a file, and name it as file.py:Class."
            ) from None
        return cls(pickled, makers, our_code(), None if only is None else frozenset(only))

    def reducers(self) -> list[Foldable[Any]]:
        return list(pickle.loads(self.pickled))


def makers_of(reducers: Iterable[Foldable[Any]]) -> tuple[Maker, ...]:
    """One for each distinct reducer. One that cannot be compared equals that of no other run."""
    makers, labels = [], []
    for node in dict.fromkeys(Plan(reducers).roots):
        label, identity = node.foldable.label(), identity_of(node.foldable)
        labels.append(label)
        name = label if labels.count(label) == 1 else f"{label} {labels.count(label)}"
        makers.append(Maker(name, identity.digest if identity.is_certain else os.urandom(8).hex()))
    return tuple(makers)


def makers_by_table(analysis: Analysis, makers: Sequence[Maker]) -> dict[str, Maker]:
    """`makers` are those of the analysis' reducers."""
    results = zip(makers, analysis.table_names(), strict=True)
    return {name: maker for maker, (_, _, names) in results for name in names.values()}
