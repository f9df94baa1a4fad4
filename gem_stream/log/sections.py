"""A record's events lie in sections, by class or by combat type, for a reader to choose from."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.columns import Columns
from gem_stream.events.selection import Selection
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column

# A section costs a reader as much time as a few thousand rows do, so small keys share one.
_SECTION_ROWS = 8192


class Unpacker(Protocol):
    """Reads the sections of one kind of event."""

    def want(self, selections: Sequence[Selection]) -> None:
        """From now on, give at least the events that these select."""

    def unpack(
        self, blocks: Blocks, sections: list[stored.Section], per_step: Column, names: Sequence[str]
    ) -> Columns:
        """`per_step` counts each step's events in all the sections. `names` is the combat log's."""


def group_by_key(
    keys: NDArray[np.uint16], children: NDArray[np.int32], order: NDArray[np.intp]
) -> Iterator[tuple[bytes, NDArray[np.intp]]]:
    """Each section's keys and events. Events keep the `order` that they have within a key.

    `keys` and `children` are by event: its class or type, and how many values it has.
    """
    weights = np.bincount(keys, children + 1)
    present = np.flatnonzero(weights)
    section_of_key = np.zeros(len(weights), np.uint16)
    groups: list[list[int]] = []
    shared, shared_rows = 0, _SECTION_ROWS
    for key, weight in zip(present.tolist(), weights[present].tolist(), strict=True):
        is_small = weight < _SECTION_ROWS
        if not is_small or shared_rows >= _SECTION_ROWS:
            groups.append([])
            if is_small:
                shared, shared_rows = len(groups) - 1, 0
        shared_rows += weight if is_small else 0
        section_of_key[key] = section = shared if is_small else len(groups) - 1
        groups[section].append(key)
    sections = section_of_key.take(keys).take(order)
    order = order.take(np.argsort(sections, kind="stable"))
    stops = np.cumsum(np.bincount(sections)).tolist()
    for group, start, stop in zip(groups, [0, *stops], stops, strict=False):
        yield np.array(group, "<u2").tobytes(), order[start:stop]


def choose(sections: list[stored.Section], wanted: NDArray[np.bool_]) -> list[stored.Section]:
    """Those that hold a wanted key."""
    sizes = [len(section.keys) for section in sections]
    if any(size % 2 for size in sizes):
        raise DamageError("a section's keys are malformed")
    keys = np.frombuffer(b"".join(section.keys for section in sections), "<u2")
    if len(keys) and keys.max() >= len(wanted):
        raise DamageError("a section holds a class or a type that does not exist")
    holders = np.searchsorted(np.cumsum(sizes), 2 * np.flatnonzero(wanted[keys]), "right")
    return [sections[place] for place in dict.fromkeys(holders.tolist())]
