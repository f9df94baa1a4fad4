"""What `gs.open` gives: a match's events, batches and state."""

import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gem_stream.errors import ResultWarning, UsageError
from gem_stream.events.batch import Batch, Record
from gem_stream.events.demand import Demand
from gem_stream.events.event_types import Created, Event
from gem_stream.events.header_and_end import Header
from gem_stream.events.match import Match
from gem_stream.events.schema import Schema
from gem_stream.events.selection import EVERYTHING, MessagePatterns, Patterns, Selection
from gem_stream.game.details import DETAILS, DetailsReader
from gem_stream.game.keeper import GameKeeper
from gem_stream.game_time import Time
from gem_stream.stream.opening import Location, Origin, find_origin
from gem_stream.stream.query import choose
from gem_stream.stream.reading import Reading
from gem_stream.stream.span import Span
from gem_stream.threads import Guarded

if TYPE_CHECKING:
    from gem_stream.tables.table import Table

# A class that cannot be read shows only when it is decoded.
_ALL_THAT_IS_DECODED = Selection(classes="*", combat="*", modifiers="*")


class Stream:
    """A match's events. Each call reads the source anew, so a pipe allows only one.

    A time is game time: seconds from the horn, or text such as "6:00" or "-1:30". Whatever is
    missing from an answer, as when the source is cut short, is told by a ResultWarning.
    """

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._begun: tuple[Demand, Generator[Record, None, None]] | None = None

    def __repr__(self) -> str:
        return f"Stream({self.origin.kind} {self.origin.name!r})"

    @cached_property
    def header(self) -> Header:
        """The build, the map and the schema. Asking does not use up a pipe's one reading."""
        demand = Demand([] if self.origin.is_rereadable else [EVERYTHING])
        records = Guarded(self.origin.read(demand))
        header = next(records)
        assert isinstance(header, Header)
        if self.origin.is_rereadable:
            records.close()
        else:
            self._begun = demand, records
        return header

    @property
    def schema(self) -> Schema:
        return self.header.schema

    def info(self) -> Match:
        """Read to the end for the match's id, players and length, and whether it is whole."""
        reading, keeper, details = self.read(_ALL_THAT_IS_DECODED), None, None
        for batch in reading.batches():
            if not (keeper and details):
                keeper = GameKeeper(batch.schema)
                keeper.serve([DETAILS])
                details = DetailsReader(keeper)
            keeper.apply(batch)
            details.take(batch)
        return replace(reading.match, details=details.details()) if details else reading.match

    def events(
        self,
        classes: Patterns | None = None,
        fields: Patterns | None = None,
        combat: Patterns | None = None,
        *,
        kinds: str | Sequence[str] | None = None,
        start: Time | None = None,
        until: Time | None = None,
        messages: MessagePatterns | None = None,
        modifiers: Patterns | None = None,
    ) -> Iterator[Event]:
        """One frozen struct an event, in order, from `start` to `until` inclusive.

        `classes`, `fields` and `combat` are as in a Selection. Naming none of them gives every
        event; naming classes or fields leaves out the combat log, and the other way round.
        `messages` and `modifiers` come only if they are named.
        """
        selection, chosen = choose(classes, fields, combat, kinds, messages, modifiers)
        reading = self.read(selection, start, until)
        return (event for batch in self._told(reading, 3) for event in batch.events(chosen))

    def table(
        self,
        classes: Patterns | None = None,
        fields: Patterns | None = None,
        combat: Patterns | None = None,
        *,
        kinds: str | Sequence[str] | None = None,
        start: Time | None = None,
        until: Time | None = None,
        messages: MessagePatterns | None = None,
        modifiers: Patterns | None = None,
    ) -> "Table":
        """What `events` gives, as one table. An entity event has a row for each value."""
        from gem_stream.stream.tables import whole_table

        selection, chosen = choose(classes, fields, combat, kinds, messages, modifiers)
        reading = self.read(selection, start, until)
        table = whole_table(reading, chosen)
        self._warn(reading.warnings, 2)
        return table

    def batches(
        self,
        classes: Patterns | Selection | None = None,
        fields: Patterns | None = None,
        combat: Patterns | None = None,
        *,
        start: Time | None = None,
        until: Time | None = None,
    ) -> Iterator[Batch]:
        """The same events as columns, many ticks at a time. A Selection can stand for all three."""
        if not isinstance(classes, Selection):
            classes, _ = choose(classes, fields, combat)
        elif fields is not None or combat is not None:
            raise UsageError("give a Selection, or classes, fields and combat, but not both")
        return self._told(self.read(classes, start, until), 2)

    def state(
        self,
        at: Time | None = None,
        *,
        tick: int | None = None,
        classes: Patterns = "*",
        fields: Patterns = "*",
    ) -> list[Created]:
        """Each entity with all its values, by index, at a time or a tick or else at the end."""
        reading = self.read(Selection(classes, fields), until=at, until_tick=tick)
        keyframe = reading.state()
        self._warn(reading.warnings, 2)
        return [each for each in keyframe or () if isinstance(each, Created)]

    def state_table(
        self,
        at: Time | None = None,
        *,
        tick: int | None = None,
        classes: Patterns = "*",
        fields: Patterns = "*",
    ) -> "Table":
        """What `state` gives, as a table with a row for each value."""
        from gem_stream.stream.tables import state_table

        reading = self.read(Selection(classes, fields), until=at, until_tick=tick)
        table = state_table(reading.state())
        self._warn(reading.warnings, 2)
        return table

    def read(
        self,
        selection: Selection,
        start: Time | None = None,
        until: Time | None = None,
        until_tick: int | None = None,
    ) -> Reading:
        """For a front end that shows the warnings itself."""
        if until is not None and until_tick is not None:
            raise UsageError("give a time or a tick, not both")
        span = Span(self.origin, start, until, until_tick)
        return Reading(self.records, selection, span, self.origin.is_rereadable)

    def records(self, demand: Demand) -> Generator[Record, None, None]:
        """A header, batches with at least what is demanded, and an end."""
        if self._begun is None:
            return Guarded(self.origin.read(demand))
        begun, self._begun = self._begun, None
        return self._go_on(demand, *begun)

    def _go_on(
        self, demand: Demand, standing: Demand, records: Generator[Record, None, None]
    ) -> Generator[Record, None, None]:
        with closing(records):
            yield self.header
            standing.selections = demand.selections
            yield from records

    def _told(self, reading: Reading, depth: int) -> Iterator[Batch]:
        """Warn of each loss as it comes, for the caller may never reach the end."""
        told: list[str] = []
        with closing(reading.batches()) as batches:
            while True:
                batch = next(batches, None)
                self._warn([each for each in reading.warnings if each not in told], depth)
                told = reading.warnings
                if batch is None:
                    return
                yield batch

    def _warn(self, messages: list[str], depth: int) -> None:
        for message in messages:
            warnings.warn(f"{self.origin.name}: {message}", ResultWarning, stacklevel=depth + 1)


Source = Location | Stream


def open(source: Source) -> Stream:
    """Open a replay (plain or compressed), an event log, a broadcast's URL, or "-" for stdin."""
    return source if isinstance(source, Stream) else Stream(find_origin(source))
