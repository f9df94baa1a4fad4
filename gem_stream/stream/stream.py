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
    """A match's raw events, as `gs.open` gives them.

    Each call reads the source anew, and decodes only what it selects. A pipe can be read only once,
    but `header` and `schema` do not use that reading up.

    A time is game time: seconds from the horn, or text such as "6:00" or "-1:30". A time before the
    horn needs a source that can be read twice.

    A source that breaks off raises nothing. You get all that came before, and a `gs.ResultWarning`
    that says what is missing. So does one that has a gap, or ends before the time asked for.
    """

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self._begun: tuple[Demand, Generator[Record, None, None]] | None = None

    def __repr__(self) -> str:
        return f"Stream({self.origin.kind} {self.origin.name!r})"

    @cached_property
    def header(self) -> Header:
        """What the source says of itself, such as its `build`. Only its start is read."""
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
        """The `gs.Schema`: the source's classes and their fields."""
        return self.header.schema

    def info(self) -> Match:
        """Decodes the whole source, for a `gs.Match` that also says whether it is complete."""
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
        """Gives one `gs.Event` at a time, in the order in which they happened.

        classes, fields, combat, messages, modifiers: glob patterns, as in a `gs.Selection`. Without
            `classes`, the classes are those that have one of the `fields`.
        kinds: the kinds of `gs.Event` to give, such as "created" or `["deleted", "combat"]`.
        start, until: game times, both included. A file seeks to `start`, and reading stops at
            `until`. Entities from before `start` are not created again: `state` gives those.

        Naming nothing gives every entity event, combat entry and gap. Naming anything leaves out
        all that is not named, so messages and modifiers come only by name.

        A pattern that fits nothing raises `gs.UsageError` with the nearest names, and so does a
        class that a narrowed log did not record. No source lists its modifiers beforehand, so for
        those the error comes at the end. It is only a warning if the source is partial or can be
        read only once.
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
        """What `events` gives, as one `gs.Table`. This is many times quicker than a loop.

        Every row has `kind`, `tick`, `raw_s` and `time_s`. Here `time_s` is known before the horn
        too, unless reading stops before the horn. It is rounded to the millisecond, as in a
        reducer's table. The other columns depend on the selected kinds and never on the match, and
        a row is null in those of other kinds.

        `gem-stream tables combat messages modifiers` describes the columns of those kinds. Only a
        modifier's two slots are not here. A gap has `from_raw_s` and `cause`.

        An entity event has a row for each value, or one with no `field` if it writes none:

        index, serial, class: the entity.
        field: the full name. A vector has a row for each component, such as `m_angRotation[1]`.
        value: a float. A bool is 0 or 1, an array's own name has its length, and a nested table's
            is 0 if the table is absent.
        text: a text, a binary value in base64, or the digits of a number that a float would round,
            such as a Steam id.

        A table of over 200 million cells is refused, and all events of a long match are more.
        `gem-stream events -o FILE.parquet` writes the same table a piece at a time.
        """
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
        """What `events` gives, as the columns of one `gs.Batch` for many ticks at a time.

        A match has millions of events, and an object for each costs far more than decoding it. In
        place of the patterns, give one `gs.Selection`, which can name messages and modifiers.
        """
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
        """Each entity as a `gs.Created` with all its values, in the order of their indexes.

        at, tick: the game time or the tick, whose own step is included. By default, the end.
        classes, fields: glob patterns, as in a `gs.Selection`.
        """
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
        """What `state` gives, with a row for each value and the entity columns of `table`."""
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
        """Prepares one pass that collects its warnings, for a caller that shows them itself."""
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
    """Opens a match as a `gs.Stream` of raw events.

    The source is the path of a replay or of an event log, a broadcast's URL, "gsi:" for the game's
    client, or "-" for standard input. A file may be compressed with bzip2, zstd or gzip. Its
    content says what it is, and never its name.

    A source that is missing, is no Dota 2 match, or ends before its sign-on does raises
    `gs.SourceError`, here or when it is first read.
    """
    return source if isinstance(source, Stream) else Stream(find_origin(source))
