"""The kinds of event that a batch holds as columns, and what each kind must offer.

Whatever rebuilds a batch loops over `KINDS`. To add a kind, write its module, list it there, and
give `Batch` its attributes; the tests then name each source that does not carry it yet.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gem_stream.events import combat, entities, messages, modifiers
from gem_stream.events.columns import Columns
from gem_stream.events.event_types import Event, EventRows, Moments
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection

if TYPE_CHECKING:
    from gem_stream.events.batch import Batch


class Kind(Protocol):
    """A module with these members. `batches` are consecutive, and there is at least one."""

    ATTRIBUTES: tuple[str, ...]  # of a Batch: those that hold this kind's columns
    HAS_STATE: bool  # whether its events add up to a state, which a keyframe restates
    EVENT_KINDS: tuple[str, ...]  # the values that its events' `kind` can have
    TABLE_COLUMNS: dict[str, Any]  # the type of each, besides `kind` and the times

    def empty(self, schema: Schema) -> Columns:
        """No events."""

    def cut(self, batch: Batch, start: int, stop: int) -> Columns:
        """The events of those steps, which are then numbered from 0."""

    def join(self, batches: Sequence[Batch]) -> Columns:
        """The events of them all, as those of one batch."""

    def keyframe(self, batches: Sequence[Batch]) -> Columns:
        """The events of one step that restates all that holds after the batches."""

    def narrower(self, selection: Selection, schema: Schema) -> Callable[[Batch], Columns]:
        """A function that gives a batch's selected events."""

    def iterate(
        self, batch: Batch, moments: Moments, kinds: Collection[str]
    ) -> Iterator[tuple[int, Event]]:
        """The step and the struct of each event whose `kind` is asked for."""

    def tabulate(self, batch: Batch, kinds: Collection[str]) -> EventRows:
        """The same events as rows of a table. It is called only if `kinds` has one of its own."""

    def steps(self, batch: Batch) -> NDArray[np.int32]:
        """By event: its step."""

    def first_values(self, batch: Batch) -> NDArray[np.int32]:
        """By event, and for the end: how many rows of values the events before it have."""


# In the order in which a step's events happen.
KINDS: tuple[Kind, ...] = (entities, combat, messages, modifiers)


def merge(parts: Iterable[Columns]) -> Columns:
    """Several kinds' columns, as keyword arguments for a batch."""
    return {name: columns for part in parts for name, columns in part.items()}


def count_rows(batch: Batch) -> int:
    """Its events and their values, which is a measure of its size."""
    return sum(len(kind.steps(batch)) + int(kind.first_values(batch)[-1]) for kind in KINDS)


def count_rows_before(batch: Batch, steps: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each of the steps: the rows of the steps before it."""
    rows = np.zeros(len(steps), np.int64)
    for kind in KINDS:
        events = np.searchsorted(kind.steps(batch), steps)
        rows += events + kind.first_values(batch)[events]
    return rows
