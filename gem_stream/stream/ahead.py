"""Decodes a stored source on another core, while its reader works on the batch before."""

from collections.abc import Callable, Generator
from contextlib import closing
from copy import copy
from functools import partial
from itertools import count

from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.events.selection import Selection
from gem_stream.threads import call_ahead


def decode_ahead(
    read: Callable[[Demand], Generator[Record, None, None]], demand: Demand
) -> Generator[Record, None, None]:
    """A narrower demand reaches the decoder a fixed number of records late.

    So what it decodes, and which classes it finds unreadable, never depends on the threads.
    """
    delayed = copy(demand)
    with closing(read(delayed)) as records:

        def next_record(selections: tuple[Selection, ...]) -> Record | None:
            delayed.selections = selections
            return next(records, None)

        yield next(records)  # the reader may narrow its demand once it has the header
        yield from call_ahead(partial(next_record, demand.selections) for _ in count())
