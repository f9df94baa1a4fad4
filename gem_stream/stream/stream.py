"""What `gs.open` gives: a match's events, batches and state."""

from collections.abc import Generator, Iterator
from contextlib import closing

from gem_stream.events.batch import Batch, Record
from gem_stream.events.bounds import Header
from gem_stream.events.demand import Demand
from gem_stream.events.narrow import Narrower
from gem_stream.events.selection import EVERYTHING, Patterns, Selection
from gem_stream.events.single import Event
from gem_stream.stream.opening import Location, find_origin
from gem_stream.stream.origin import Origin


class Stream:
    def __init__(self, origin: Origin) -> None:
        self.origin = origin

    def records(self, demand: Demand) -> Generator[Record, None, None]:
        return self.origin.read(demand)

    @property
    def header(self) -> Header:
        with closing(self.records(Demand([]))) as records:
            header = next(records)
        assert isinstance(header, Header)
        return header

    def batches(self, selection: Selection = EVERYTHING) -> Iterator[Batch]:
        with closing(self.records(Demand([selection]))) as records:
            for record in records:
                if isinstance(record, Header):
                    selection.check(record.schema)
                    narrow = Narrower(selection, record.schema)
                elif isinstance(record, Batch):
                    yield narrow(record)

    def events(
        self, classes: Patterns = "*", fields: Patterns = "*", combat: Patterns = "*"
    ) -> Iterator[Event]:
        for batch in self.batches(Selection(classes, fields, combat)):
            yield from batch


Source = Location | Stream


def open(source: Source) -> Stream:
    return source if isinstance(source, Stream) else Stream(find_origin(source))
