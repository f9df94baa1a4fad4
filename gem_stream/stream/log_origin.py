"""An event log as a stream."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import TypeVar

from gem_stream.errors import SourceError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.log.reader import read_log, seek_log
from gem_stream.sources.content import Content
from gem_stream.sources.files import StoredFile
from gem_stream.stream.ahead import decode_ahead

T = TypeVar("T")


class LogOrigin:
    """A plain file, which can be read from any of its keyframes, and only in part."""

    kind, is_rereadable = "log", True

    def __init__(self, path: Path) -> None:
        self.name, self._path, self._share = str(path), path, 0.0

    def progress(self) -> float | None:
        return self._share

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        return decode_ahead(self._read, demand)

    def _read(self, demand: Demand) -> Generator[Record, None, None]:
        try:
            file = self._path.open("rb")
        except OSError as error:
            raise SourceError(f"{self.name} cannot be read ({error.strerror})") from None
        with file:
            size = os.fstat(file.fileno()).st_size
            for record in seek_log(file, demand):
                self._share = min(file.tell() / max(size, 1), 1.0)
                yield record


class SequentialLogOrigin:
    """A log that is growing, piped or compressed, and so can be read only from its start."""

    kind = "log"

    def __init__(self, content: Content) -> None:
        self.name, self.is_rereadable = content.name, content.is_rereadable
        self._content = content

    def progress(self) -> float | None:
        return self._content.progress()

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        is_live = self._content.timer is not None
        return self._content.records(lambda pieces: read_log(pieces, demand, is_live))


def checking_every_byte(origin: T) -> T | SequentialLogOrigin:
    """The same source, read so that a log's damage shows in the parts that nobody selects too."""
    if isinstance(origin, LogOrigin):
        return SequentialLogOrigin(Content(StoredFile(Path(origin.name))))
    return origin
