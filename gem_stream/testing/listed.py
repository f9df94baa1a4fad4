"""Records in memory, as a source."""

from collections.abc import Generator, Iterable

from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.stream.stream import Stream


class _ListedOrigin:
    kind, name, is_rereadable = "replay", "the listed events", True

    def __init__(self, records: Iterable[Record]) -> None:
        self._records = list(records)

    def progress(self) -> float | None:
        return None

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        yield from self._records


def listed(records: Iterable[Record]) -> Stream:
    return Stream(_ListedOrigin(records))
