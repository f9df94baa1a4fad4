"""Reads stretches of a run's packets side by side, when every field is wanted.

A later stretch needs to know only which entity has each index. Skipping through the packets before
it tells that in a tenth of the time that reading them takes. After a fault, or a change that
skipping cannot see, the later stretches are read again. A replay without lengths, or with a
client's two sets of baselines, is read in order.
"""

from collections.abc import Iterator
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
_LEAST_BITS = 1 << 19  # of a stretch's, to be worth a thread
_MOST_THREADS = 4  # each takes some 15 MB, and with more the framing could not keep up


class Stretch(NamedTuple):
    job: Job  # as it was left
    reached: int
    fault: int


def _find_bounds(packets: RecordArray, start: int, stop: int, threads: int) -> list[int]:
    """The frames at which stretches start, and then `stop`. Each thread gets as many."""
    part = packets[start:stop]
    bits = np.cumsum(part["has_entities"] * (part["data_stop"] - part["data_start"]))
    threads = min(threads, bits[-1] // _LEAST_BITS)
    if threads < 2 or not (part["sizes_stop"] > part["sizes_start"]).any():
        return [start, stop]
    count = threads * -(-bits[-1] // (threads * _MOST_BITS))
    inner = (start + np.searchsorted(bits, bits[-1] * np.arange(1, count) // count)).tolist()
    return [start, *(frame for frame in dict.fromkeys(inner) if start < frame < stop), stop]


class StretchReader:
    """Keeps its threads from call to call, since a new one often starts on a busy core."""

    def __init__(self, schema: Schema, busy_threads: int) -> None:
        self._schema = schema
        self._threads = min(max(thread_count() - busy_threads, 1), _MOST_THREADS)
        self._pool = ThreadPoolExecutor(_MOST_THREADS - 1, "gem-stream-stretch")
        self._scratches: list[Scratch] = []

    def read(self, job: Job, packets: RecordArray, start: int, stop: int) -> Iterator[Stretch]:
        """Gives the first stretch, which `job` itself reads, and then each later one that is valid.

        There is one a thread, and each comes when it is ready. Take all before the next call.
        """
        first, *later = pairwise(_find_bounds(packets, start, stop, self._threads))
        while len(self._scratches) < min(self._threads - 1, len(later)):
            self._scratches.append(new_scratch(self._schema))
        variants = job.slots.variants.copy()
        coming = [
            start_call(self._pool, partial(_read, _copy(job, scratch), packets, start, bounds))
            for scratch, bounds in zip(self._scratches, later, strict=False)
        ]
        yield (before := _read(job, packets, start, first))
        holds = True
        for wait in coming:
            stretch = wait()
            # Skipping misses a pointer's new choice of serializer, on which later paths depend.
            has_chosen = (before.job.slots.variants != variants).any()
            if holds := holds and not (before.fault or stretch.fault or has_chosen):
                yield (before := stretch)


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
