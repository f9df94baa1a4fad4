"""The one contract that replays, logs and live sources keep."""

from collections.abc import Generator
from typing import Protocol

from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand


class Origin(Protocol):
    kind: str  # "replay", "log" or "broadcast"
    name: str  # for messages; it holds no secret
    is_rereadable: bool

    def progress(self) -> float | None:
        """The share that the latest reading has passed, if the length is known."""

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        """A header, batches, and an end, with at least what `demand` selects.

        Trouble before the header raises SourceError. Trouble after it is the end's `problem`.
        """
