"""The shortest way from a source to typed results."""

import warnings
from typing import Any, TypeVar, overload

from gem_stream.engine.analyze import analyze
from gem_stream.engine.reducer import Foldable
from gem_stream.errors import ResultWarning
from gem_stream.game_time import Time
from gem_stream.stream.stream import Source

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")


@overload
def fold(source: Source, a: Foldable[A], /, *, until: Time | None = None) -> tuple[A]: ...
@overload
def fold(
    source: Source, a: Foldable[A], b: Foldable[B], /, *, until: Time | None = None
) -> tuple[A, B]: ...
@overload
def fold(
    source: Source, a: Foldable[A], b: Foldable[B], c: Foldable[C], /, *, until: Time | None = None
) -> tuple[A, B, C]: ...
@overload
def fold(
    source: Source,
    a: Foldable[A],
    b: Foldable[B],
    c: Foldable[C],
    d: Foldable[D],
    /,
    *,
    until: Time | None = None,
) -> tuple[A, B, C, D]: ...
@overload
def fold(
    source: Source,
    a: Foldable[A],
    b: Foldable[B],
    c: Foldable[C],
    d: Foldable[D],
    e: Foldable[E],
    /,
    *,
    until: Time | None = None,
) -> tuple[A, B, C, D, E]: ...
@overload
def fold(
    source: Source,
    a: Foldable[A],
    b: Foldable[B],
    c: Foldable[C],
    d: Foldable[D],
    e: Foldable[E],
    f: Foldable[F],
    /,
    *,
    until: Time | None = None,
) -> tuple[A, B, C, D, E, F]: ...
@overload
def fold(
    source: Source, /, *reducers: Foldable[Any], until: Time | None = None
) -> tuple[Any, ...]: ...


def fold(source: Source, /, *reducers: Foldable[Any], until: Time | None = None) -> tuple[Any, ...]:
    """Each reducer's result, from one pass over the source, up to game time `until` if given.

    A source that is cut short or damaged gives the results so far, and a ResultWarning.
    """
    analysis = analyze(source, reducers, until)
    if losses := analysis.match.losses:
        warnings.warn(f"the result is partial: {'; '.join(losses)}", ResultWarning, stacklevel=2)
    return analysis.results
