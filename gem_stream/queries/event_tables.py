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
_OF_EVERY_EVENT = """
kind: the kind of event.
tick: as the source counts.
raw_s: the raw clock, which stands still in a pause."""
_ABOUT_COMBAT = f"""A row for each entry of the combat log.
{_OF_EVERY_EVENT}
type: DAMAGE, DEATH, ITEM and so on.
attacker, target: the units, by the game's own names.
inflictor: the ability, item or modifier. Null for an attack.
damage_source: the attacker's owner, for a summon or an illusion.
value: the amount, such as of gold or of health lost.
item: what a purchase bought.
attacker_slot: the player whose real hero did it.
source_slot: the player who has the credit, also for a summon or an illusion.
target_slot: the player whose real hero it happened to.
is_attacker_hero, is_target_hero: whether that unit is a hero. An illusion counts as one.
is_attacker_illusion, is_target_illusion: whether that unit is an illusion.
will_reincarnate: whether a death is one that the hero rises from, as with an Aegis.
timestamp: the raw time that the entry itself states.
stun_duration, slow_duration, modifier_duration: of a modifier, in seconds.
gold_reason, xp_reason: the reason_id of the tables gold_reasons and xp_reasons.
attacker_team, target_team: 2 for Radiant, 3 for Dire, or another number for a neutral.
damage_type: 1 physical, 2 magical, 4 pure, 8 a plain removal of health. It is 0 or null where the
    entry does not say.

The other columns are the entry's details, under the game's names and with its numbers. A detail
that an entry lacks is null, but `will_reincarnate` and the four flags of heroes and illusions are
then false. A field that a later patch adds has no column.
"""
_ABOUT_MESSAGES = f"""A row for each message, but for voice, sounds and particles.
{_OF_EVERY_EVENT}
type, id: Valve's name without its prefix, and its number.
fields: JSON text. In SQL, read it as in fields->>'message_text'.
data: the bytes in base64, of a message that gem-stream does not parse.
"""
_ABOUT_MODIFIERS = f"""A row for each beginning, change and end of a buff, debuff or passive.
{_OF_EVERY_EVENT}
change: begun, changed or ended. An end has the values that held last.
name: such as modifier_stunned.
bearer, caster, ability, aura_owner: the handles of those entities.
serial: with the bearer, it tells one modifier from another.
ability_level, stacks, is_aura: as the game states them.
applied_raw_s, duration_s: when it was applied, by the raw clock, and for how long. The duration is
    null if it has no end. An aura states a short time and lasts longer, so go by its end.
bearer_slot, caster_slot: the player, if that entity is a real hero.
"""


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
    """The raw combat log, for SQL and batches. It is large, and no checkpoint can hold it."""

    kind = CombatEntry.kind
    selection = Selection(combat="*", looks_up=PLAYERS)
    tables = {"combat": Rows(columns_of([kind]), needs=Selection(combat="*"), about=_ABOUT_COMBAT)}


class Messages(_Events):
    """The raw messages, for SQL and batches. No checkpoint can hold them.

    It has those that a log keeps by default, so that a replay and its log give one answer.
    """

    kind = Message.kind
    selection = Selection(messages=log_selection().messages)
    tables = {"messages": Rows(columns_of([kind]), needs=selection, about=_ABOUT_MESSAGES)}


class Modifiers(Reducer[list[Table], TableResult]):
    """The raw modifiers, for SQL and batches. No checkpoint can hold them."""

    selection = Selection(modifiers="*", looks_up=PLAYERS)
    tables = {"modifiers": Rows(_MODIFIER_COLUMNS, needs=MODIFIERS, about=_ABOUT_MODIFIERS)}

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
