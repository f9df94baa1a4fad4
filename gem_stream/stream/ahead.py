"""Decodes a stored source on another core, while its reader works on the batch before."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from copy import copy
from functools import partial
from itertools import count

from gem_stream.errors import GemStreamError
from gem_stream.events.batch import Batch, Record, can_follow, join
from gem_stream.events.demand import Demand
from gem_stream.events.kinds import count_rows
from gem_stream.events.selection import Selection
from gem_stream.threads import call_ahead

Records = Generator[Record, None, None]

_LEAST_STEPS, _MOST_STEPS = 1 << 10, 1 << 13  # a reader may make arrays by step


def decode_ahead(read: Callable[[Demand], Records], demand: Demand) -> Records:
    """The records of `read(demand)`, each made on another thread while the one before is used.

    A narrower demand reaches the decoder a fixed number of records late, with one thread too. So no
    race decides what it decodes, or which classes it finds unreadable.
    """
    delayed = copy(demand)
    with closing(_joined(read(delayed), demand.batch_rows)) as records:

        def next_record(selections: tuple[Selection, ...]) -> Record | None:
            delayed.selections = selections
            return next(records, None)

        yield next(records)  # the reader may narrow its demand once it has the header
        yield from call_ahead(partial(next_record, demand.selections) for _ in count())


def _joined(records: Records, most_rows: int) -> Records:
    """Joins short batches up to `most_rows`, as each batch costs every reducer some Python.

    Batches start short and grow, so that little is read past where a reader stops early. If reading
    fails, those that are held still come first.
    """
    held: list[Batch] = []
    rows = steps = all_steps = 0

    def release() -> Iterator[Batch]:
        nonlocal rows, steps
        if held:
            batch, held[:], rows, steps = join(held), [], 0, 0
            yield batch

    with closing(records):
        try:
            for record in records:
                if not isinstance(record, Batch):
                    yield from release()
                    yield record
                    continue
                if held and not can_follow(held[-1], record):
                    yield from release()
                held.append(record)
                size = count_rows(record) + len(record.writes.text)
                rows, steps = rows + size, steps + len(record)
                all_steps += len(record)
                enough = min(max(all_steps // 4, _LEAST_STEPS), _MOST_STEPS)
                if rows + size >= most_rows or steps >= enough:
                    yield from release()
        except GemStreamError:
            yield from release()
            raise
