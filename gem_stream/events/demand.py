"""What a reader of a stream still needs, as the decoder and the log reader see it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.combat import TYPE_SLOTS
from gem_stream.events.facts import Facts
from gem_stream.events.messages import ID_SLOTS
from gem_stream.events.selection import Selection

LAST_TICK = 1 << 32  # as `from_tick`: after any other


class Reached(NamedTuple):
    """Where an earlier run over the match stopped."""

    facts: Facts
    raw_s: float | None
    net_tick: int


class Demand:
    """The union of some selections. A source may send more than this, but never less.

    While a stream is read, `selections` may be replaced by a part of itself. `from_time_s` and
    `from_tick` let a stored source start at a keyframe before that moment; others ignore them.
    `batch_rows` lets a stored source join batches up to that size, for a reader that pays by batch.
    `busy_threads` is how many threads the reader starts, for which the decoder leaves cores.
    `run_bytes` is the most of a replay to decode at once, for a reader that must spare memory.
    `reached` lets a source that can only estimate the horn keep to an earlier run's clock.
    """

    def __init__(
        self,
        selections: Iterable[Selection],
        from_time_s: float | None = None,
        from_tick: int | None = None,
        batch_rows: int = 0,
        busy_threads: int = 0,
        run_bytes: int | None = None,
    ) -> None:
        self.selections = tuple(selections)
        self.from_time_s = from_time_s
        self.from_tick = from_tick
        self.batch_rows = batch_rows
        self.busy_threads = busy_threads
        self.run_bytes = run_bytes
        self.reached: Reached | None = None


def wanted_messages(selections: Iterable[Selection]) -> NDArray[np.bool_]:
    mask = np.zeros(ID_SLOTS, np.bool_)
    for each in selections:
        for part in each.parts():
            mask |= part.message_mask()
    return mask


def wants_modifiers(selections: Iterable[Selection]) -> bool:
    return any(part.modifiers for each in selections for part in each.parts())


def wanted_combat(selections: Iterable[Selection]) -> NDArray[np.bool_]:
    mask = np.zeros(TYPE_SLOTS, np.bool_)
    for each in selections:
        for part in each.parts():
            mask |= part.combat_mask()
    return mask
