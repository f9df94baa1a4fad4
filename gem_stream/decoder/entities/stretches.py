"""Reads stretches of a run's packets side by side, when every class is wanted.

A later stretch needs to know only which entity has each index. Skipping through the packets before
it tells that in a tenth of the time that reading them takes.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gem_stream.decoder.entities.packet import read_packets
from gem_stream.decoder.entities.state import Job, Scratch, Slots, new_output, new_scratch
from gem_stream.decoder.entities.wanted import SKIP
from gem_stream.events.schema import Schema
from gem_stream.threads import start_call, thread_count
from gem_stream.wire.record_arrays import RecordArray

_MOST_BITS = 7 << 20  # of a stretch's entities, whose writes then usually fit one output
_LEAST_BITS = 1 << 20  # of a run's, to be worth a thread


class Stretch(NamedTuple):
    job: Job  # as it was left
    reached: int
    fault: int


def _find_bounds(packets: RecordArray, start: int, stop: int) -> list[int]:
    """The frames at which stretches start, and then `stop`. Threads have no say in them."""
    bits = np.cumsum(packets["has_entities"] * (packets["data_stop"] - packets["data_start"]))
    if bits[-1] < _LEAST_BITS or not (packets["sizes_stop"] > packets["sizes_start"]).any():
        return [start, stop]
    count = 2 * -(-bits[-1] // (2 * _MOST_BITS))  # an even number suits two cores
    inner = np.searchsorted(bits, bits[-1] * np.arange(1, count) // count).tolist()
    return [start, *(frame for frame in dict.fromkeys(inner) if start < frame < stop), stop]


class StretchReader:
    """Its threads last as long as it does, since a new one often starts on a busy core."""

    def __init__(self, schema: Schema, busy_threads: int) -> None:
        self._schema, self._helpers = schema, max(thread_count() - 1 - busy_threads, 0)
        self._pool = ThreadPoolExecutor(self._helpers or 1, "gem-stream-stretch")
        self._scratches: list[Scratch] = []

    def read(self, job: Job, packets: RecordArray, start: int, stop: int) -> list[Stretch]:
        """The first, by `job` itself, and those after it that hold. There is one a thread."""
        first, *later = pairwise(_find_bounds(packets, start, stop))
        while len(self._scratches) < min(self._helpers, len(later)):
            self._scratches.append(new_scratch(self._schema))
        variants = job.slots.variants.copy()
        coming = [
            start_call(self._pool, partial(_read, _copy(job, scratch), packets, start, bounds))
            for scratch, bounds in zip(self._scratches, later, strict=False)
        ]
        stretches = [_read(job, packets, start, first)]
        for stretch in [wait() for wait in coming]:
            before = stretches[-1]
            # Skipping misses a pointer's new choice of serializer, on which later paths depend.
            if before.fault or stretch.fault or (before.job.slots.variants != variants).any():
                break
            stretches.append(stretch)
        return stretches


def _copy(job: Job, scratch: Scratch) -> Job:
    return job._replace(
        slots=Slots._make(each.copy() for each in job.slots),
        baselines=job.baselines._replace(alternate_row=job.baselines.alternate_row.copy()),
        scratch=scratch,
        out=new_output(len(job.out.writes.field)),
        cursor=job.cursor.copy(),
    )


def _read(job: Job, packets: RecordArray, first: int, bounds: tuple[int, int]) -> Stretch:
    start, stop = bounds
    skipping = job._replace(wanted=job.wanted._replace(need=np.full_like(job.wanted.need, SKIP)))
    reached, fault = read_packets(skipping, packets, first, start)
    if not fault:
        reached, fault = read_packets(job, packets, start, stop)
    return Stretch(job, reached, fault)
