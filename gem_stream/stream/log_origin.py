"""A log's file as a stream. Unlike a log in a pipe, it can start at a keyframe."""

import os
from collections.abc import Generator
from pathlib import Path

from gem_stream.errors import SourceError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.log.reader import seek_log


class LogOrigin:
    kind, is_rereadable = "log", True

    def __init__(self, path: Path) -> None:
        self.name, self._path, self._share = str(path), path, 0.0

    def progress(self) -> float | None:
        return self._share

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        try:
            file = self._path.open("rb", buffering=0)
        except OSError as error:
            raise SourceError(f"{self.name} cannot be read ({error.strerror})") from None
        with file:
            size = os.fstat(file.fileno()).st_size
            for record in seek_log(file, demand):
                self._share = min(file.tell() / max(size, 1), 1.0)
                yield record
