"""The reducers of a batch, packed for the workers."""

import hashlib
import pickle
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from gem_stream.engine.identity import parameters_of
from gem_stream.engine.loading import load_reducer
from gem_stream.engine.plan import Plan
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError


class Recipe(NamedTuple):
    pickled: bytes  # a Dask scheduler passes bytes on without running the code in them
    digest: str  # changes with the reducers, their parameters, their code, and our version

    @classmethod
    def of(cls, reducers: Iterable[Foldable[Any] | str]) -> "Recipe":
        loaded = [load_reducer(each) if isinstance(each, str) else each for each in reducers]
        plan = Plan(loaded)
        try:
            pickled = cloudpickle.dumps(loaded)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise UsageError(
                f"the reducers cannot be sent to workers ({error}). "
                "Put yours in a file, and name it as file.py:Class."
            ) from None
        parts = sorted(_describe(node.foldable) for node in plan.nodes)
        roots = sorted({_describe(node.foldable) for node in plan.roots})
        everything = repr((version("gem-stream"), roots, parts))
        return cls(pickled, hashlib.sha256(everything.encode()).hexdigest()[:16])

    def reducers(self) -> list[Foldable[Any]]:
        return list(pickle.loads(self.pickled))


def _describe(reducer: Foldable[Any]) -> str:
    kind = type(reducer)
    try:
        code = Path(sys.modules[kind.__module__].__file__ or "").read_bytes()
    except (KeyError, AttributeError, OSError):  # written in a notebook
        code = cloudpickle.dumps(kind)
    return f"{kind.__qualname__} {parameters_of(reducer)} {hashlib.sha256(code).hexdigest()}"
