"""The raw events that a query can name and a batch can store, as reducers of one table each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gem_stream.engine.reducer import Reducer
from gem_stream.engine.results import TableResult
from gem_stream.events.batch import Batch
from gem_stream.events.event_types import CombatEntry, Message, Modifier
from gem_stream.events.match import Match
from gem_stream.events.selection import Selection
from gem_stream.game.lookups import MODIFIERS, PLAYERS
from gem_stream.stream.recording import log_selection
from gem_stream.stream.tables import TableMaker, columns_of, with_times
from gem_stream.tables.column import Column, integers
from gem_stream.tables.rows import Rows
from gem_stream.tables.table import Table, joined
from gem_stream.wire.ids import NULL_HANDLE

_MODIFIER_COLUMNS = columns_of([Modifier.kind]) | {"bearer_slot": int, "caster_slot": int}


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


class Modifiers(Reducer[list[Table], TableResult]):
    """A modifier names entities by their handles, so the slots of real heroes follow."""

    selection = Selection(modifiers="*", looks_up=PLAYERS)
    tables = {"modifiers": Rows(_MODIFIER_COLUMNS, needs=MODIFIERS)}

    def start(self) -> list[Table]:
        return [Table(_MODIFIER_COLUMNS, ())]

    def fold(self, state: list[Table], batch: Batch) -> None:
        if len(batch.modifiers.step):
            maker = TableMaker([Modifier.kind])
            events = joined([*maker.take(batch), maker.rest()])
            slots = _slots(batch, batch.modifiers.bearer), _slots(batch, batch.modifiers.caster)
            state.append(Table.sharing(_MODIFIER_COLUMNS, [*events.data, *slots], ()))

    def result(self, state: list[Table], match: Match) -> TableResult:
        return self.tabulate(match, {"modifiers": with_times(joined(state), match.zero_s)})


def _slots(batch: Batch, handles: NDArray[np.integer]) -> Column:
    slots = np.full(len(handles), -1)
    for player in batch.game.players:
        if player.entity:
            slots[handles & NULL_HANDLE == player.entity.handle] = player.slot
    return integers(slots, absent=-1)
