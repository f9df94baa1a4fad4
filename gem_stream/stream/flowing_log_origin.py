"""A log that can only be read from its start: it is growing, piped or compressed."""

from collections.abc import Generator

from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.log.reader import read_log
from gem_stream.sources.content import Content


class FlowingLogOrigin:
    kind = "log"

    def __init__(self, content: Content, is_live: bool) -> None:
        self.name, self.is_rereadable = content.name, content.is_rereadable
        self._content, self._is_live = content, is_live

    def progress(self) -> float | None:
        return self._content.progress()

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        return read_log(self._content.pieces(), demand, self._is_live)
