"""The reducers of a batch, packed for the workers."""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from gem_stream.engine.fingerprint import fingerprint_with_code
from gem_stream.engine.loading import load_reducers
from gem_stream.engine.plan import Plan
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import UsageError

_OUR_PACKAGES = "gem_stream", "gem_stream.reducers"


class Recipe(NamedTuple):
    pickled: bytes  # a Dask scheduler passes bytes on without running the code in them
    digest: str  # changes with the reducers, their parameters, their code, and ours
    only: frozenset[str] | None = None  # the tables to keep, in lower case; by default, all

    @classmethod
    def of(
        cls, reducers: Iterable[Foldable[Any] | str], only: Iterable[str] | None = None
    ) -> "Recipe":
        loaded = load_reducers(reducers)
        plan = Plan(loaded)
        try:
            pickled = cloudpickle.dumps(loaded)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise UsageError(
                f"the reducers cannot be sent to workers ({error}). "
                "Put yours in a file, and name it as file.py:Class."
            ) from None
        if only is not None:  # for a query, whose folder is new each time
            return cls(pickled, "", frozenset(only))
        parts = {node: _describe(node.foldable) for node in plan.nodes}
        roots = sorted({parts[node] for node in plan.roots})
        everything = repr((sorted(_our_files()), roots, sorted(parts.values())))
        digest = hashlib.sha256(everything.encode()).hexdigest()[:16]
        return cls(pickled, digest)

    def reducers(self) -> list[Foldable[Any]]:
        return list(pickle.loads(self.pickled))


def _describe(reducer: Foldable[Any]) -> str:
    """A reducer that cannot be compared gets a text that no other run has, so all is read again."""
    file = Path(getattr(sys.modules.get(type(reducer).__module__), "__file__", None) or "")
    code = _digest(file) if file.is_file() else None  # a notebook has no file
    return f"{code} {fingerprint_with_code(reducer) or os.urandom(8).hex()}"


def _our_files() -> Iterator[str]:
    """The digest of each. Our version number would miss a correction between two releases."""
    for spec in filter(None, map(find_spec, _OUR_PACKAGES)):
        for folder in spec.submodule_search_locations or ():
            for file in Path(folder).rglob("[!.]*"):
                if file.is_file() and "__pycache__" not in file.parts:
                    yield _digest(file)


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
