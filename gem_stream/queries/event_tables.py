"""The raw events that a query can name, as reducers, so that they share the others' one pass."""

from typing import NamedTuple

from gem_stream.engine.reducer import Reducer
from gem_stream.engine.results import TableResult
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import CombatEntry, Message
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection
from gem_stream.game.lookups import PLAYERS
from gem_stream.stream.recording import log_selection
from gem_stream.stream.tables import TableMaker, columns_of, with_times
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table, joined


class Gathered(NamedTuple):
    maker: TableMaker
    pieces: list[Table]


class _Events(Reducer[Gathered, TableResult]):
    """Its one table has the name of its class."""

    kind: str

    def start(self) -> Gathered:
        return Gathered(TableMaker([self.kind]), [])

    def fold(self, state: Gathered, batch: Batch) -> None:
        state.pieces.extend(state.maker.take(batch))

    def result(self, state: Gathered, match: Match) -> TableResult:
        table = with_times(joined([*state.pieces, state.maker.rest()]), match.zero_s)
        return self.tabulate(match, {self.label(): table})


class Combat(_Events):
    kind = CombatEntry.kind
    selection = Selection(combat="*", looks_up=PLAYERS)
    tables = {"combat": Rows(columns_of([kind]), needs=Selection(combat="*"))}


class Messages(_Events):
    """Those that a log keeps, so that a replay and its log give one answer."""

    kind = Message.kind
    selection = Selection(messages=log_selection().messages)
    tables = {"messages": Rows(columns_of([kind]), needs=selection)}
