"""Batches as a record and its sections, and back."""

from collections.abc import Iterator

import msgspec
import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events import entities
from gem_stream.events.batch import Batch, join
from gem_stream.events.columns import Steps, freeze
from gem_stream.events.demand import Demand, wanted_combat, wanted_messages, wants_modifiers
from gem_stream.events.event_types import Gap, Horn, Keyframe, Moments, Notice, RosterChange
from gem_stream.events.facts import RADIANT, TEAM_SIZE, Facts
from gem_stream.events.header_and_end import Header
from gem_stream.events.kinds import count_rows
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.limits import (
    LONGEST_MATCH_S,
    MAX_LOG_ROWS,
    MAX_LOG_STEPS,
    MAX_TABLE_BYTES,
    MAX_TABLE_ROWS,
)
from gem_stream.log import stored, version_1
from gem_stream.log.blocks import (
    Column,
    columns_of,
    differences,
    is_within,
    pack_block,
    text_of,
    too_many_rows,
)
from gem_stream.log.combat_sections import pack_combat, unpack_combat
from gem_stream.log.entity_packing import EntityPacker
from gem_stream.log.entity_unpacking import (
    StoredEntities,
    field_rules,
    unpack_entities,
    wanted_fields,
)
from gem_stream.log.framing import FileSpan, Frame
from gem_stream.log.message_sections import pack_messages, unpack_messages
from gem_stream.log.modifier_sections import pack_modifiers, unpack_modifiers
from gem_stream.log.parts import load_payload, pack_payload
from gem_stream.log.sections import SectionWriter, read_sections, wanted_keys
from gem_stream.log.stored import encodable, translate
from gem_stream.log.tracks import TRACK_COLUMNS, EntityTable, Tracks

_TICKS = 1 << 32
_TIME_COLUMNS = len(Steps._fields)  # of the steps' block; a count for each kind comes after them

Names = tuple[str, ...]


class BatchPacker:
    """Makes records of consecutive batches, one after another."""

    def __init__(self, schema: Schema) -> None:
        self._entities = EntityPacker(schema)
        self.clear()

    def clear(self) -> None:
        """Begins the next record."""
        self._entities.clear()
        self._rows = 0
        self.held: list[Batch] = []  # without their entity events, which take less room as tracks

    def add(self, batch: Batch) -> None:
        self.held.append(msgspec.structs.replace(batch, **entities.empty(batch.schema)))
        self._rows += count_rows(batch)
        if self._rows > MAX_LOG_ROWS:
            raise too_many_rows()
        self._entities.add(batch)

    def pack(self, before: Batch | None) -> tuple[Batch, bytes, bytearray]:
        """Returns the batch without its entity events, the record's payload, and its sections.

        Names are stored as changes to those of `before`, except where a reader may start.
        """
        batch, sections = join(self.held), SectionWriter()
        base, gap = None if batch.is_keyframe else before, batch.gap
        contents = stored.Batch(
            steps=_pack_steps(batch, self._entities.passes_per_step()),
            entities=self._entities.table(),
            entity_sections=sections.add(self._entities.sections()),
            combat_sections=sections.add(pack_combat(batch.combat)),
            message_sections=sections.add(pack_messages(batch.messages)),
            modifier_sections=sections.add(pack_modifiers(batch)),
            facts=translate(batch.facts, stored.Facts),
            combat_names=_pack_names(batch.combat_names, base.combat_names if base else ()),
            entity_names=_pack_names(batch.entity_names, base.entity_names if base else ()),
            gap=stored.Gap(gap.from_raw_s, encodable(gap.cause)) if gap else None,
            keyframe=batch.is_keyframe,
            horn=any(isinstance(notice, Horn) for notice in batch.notices),
            roster_change=any(isinstance(notice, RosterChange) for notice in batch.notices),
        )
        return batch, pack_payload(contents), sections.data


def _pack_steps(batch: Batch, passes: Column) -> stored.Block:
    tick, net_tick, raw_s, paused = batch.steps
    clocks = map(differences, (tick, net_tick, raw_s.view(np.int64)))
    others = batch.combat, batch.messages, batch.modifiers
    counts = (np.bincount(events.step, minlength=len(batch)) for events in others)
    return pack_block([*clocks, paused, passes, *counts])


def _pack_names(names: Names, before: Names) -> stored.Names:
    kept = len(before) if names[: len(before)] == before else 0
    return stored.Names(kept, names[kept:])


class BatchUnpacker:
    """Takes a log's batch frames in order, and gives what `demand` selects at that time."""

    def __init__(self, header: Header, demand: Demand) -> None:
        self._demand, self._schema = demand, header.schema
        self._rules, self._no_entities = field_rules(header.schema), entities.empty(header.schema)
        self._old = version_1.Batches(header, demand)
        self._selections: tuple[Selection, ...] | None = None
        self._combat_names: Names = ()
        self._entity_names: Names = ()

    def __call__(self, frame: Frame) -> Iterator[Batch]:
        """The record's batches. One with many wanted writes comes as several."""
        if self._demand.selections is not self._selections:
            self._want(self._demand.selections)
        if (data := frame.sections) is None:
            contents, data = self._old.upgrade(frame.payload)
        else:
            contents = load_payload(frame.payload, stored.Batch)
        steps, (passes, entries, said, borne) = _load_steps(contents.steps)
        facts = self._old.with_losses(_load_facts(contents.facts))
        self._combat_names = _load_names(contents.combat_names, self._combat_names)
        self._entity_names = _load_names(contents.entity_names, self._entity_names)
        combat = read_sections(data, contents.combat_sections, self._combat)
        messages = read_sections(data, contents.message_sections, self._messages)
        modifiers = read_sections(data, contents.modifier_sections, self._modifiers)
        batch = Batch(
            schema=self._schema,
            steps=steps,
            **self._no_entities,
            combat=unpack_combat(combat, entries, len(self._combat_names)),
            messages=unpack_messages(messages, said),
            **unpack_modifiers(modifiers, borne),
            facts=facts,
            combat_names=self._combat_names,
            entity_names=self._entity_names,
            notices=_notices(contents, steps, facts),
        )
        found = self._tracks(contents, data, is_old=frame.sections is None)
        if not (found and self._fields):
            return iter([batch])
        pieces = unpack_entities(found, passes, self._schema, self._rules, self._fields)
        return (msgspec.structs.replace(batch.cut(a, b), **events) for a, b, events in pieces)

    def _want(self, selections: tuple[Selection, ...]) -> None:
        self._selections = selections
        self._fields = wanted_fields(selections, self._schema)
        self._combat = wanted_keys(wanted_combat(selections))
        self._messages = wanted_keys(wanted_messages(selections))
        self._modifiers = wanted_keys(np.array([wants_modifiers(selections)]))

    def _tracks(
        self, contents: stored.Batch, data: memoryview | FileSpan, is_old: bool
    ) -> StoredEntities | None:
        if not (blocks := read_sections(data, contents.entity_sections, self._fields)):
            return None
        if is_old:
            return self._old.entities(blocks)
        table = EntityTable._make(columns_of([contents.entities], len(EntityTable._fields)))
        tracks = Tracks._make(columns_of(blocks, len(Tracks._fields), TRACK_COLUMNS))
        return StoredEntities(table, tracks, text_of(blocks))


def _load_steps(block: stored.Block) -> tuple[Steps, list[Column]]:
    """The steps, and how many passes, combat entries, messages and modifier events each has."""
    columns = columns_of([block], stored.STEP_COLUMNS)
    if len(set(map(len, columns))) != 1 or not 0 < len(columns[0]) <= MAX_LOG_STEPS:
        raise DamageError(f"it has no steps, or more than the limit of {MAX_LOG_STEPS}")
    *clocks, paused = columns[:_TIME_COLUMNS]
    tick, net_tick, bits = (column.cumsum() for column in clocks)
    raw_s = bits.view(np.float64)
    is_sound = is_within(tick, _TICKS) and is_within(net_tick, _TICKS)
    if not is_sound or (abs(raw_s) >= LONGEST_MATCH_S).any():
        raise DamageError("a step's tick or time is out of range")
    counts = np.concatenate(columns[_TIME_COLUMNS:])
    if not is_within(counts, MAX_LOG_ROWS + 1) or counts.sum() > MAX_LOG_ROWS:
        raise too_many_rows()
    steps = Steps(freeze(tick), freeze(net_tick), freeze(raw_s), freeze(paused != 0))
    return steps, columns[_TIME_COLUMNS:]


def _load_facts(facts: stored.Facts) -> Facts:
    slots = [player.slot for player in facts.players]
    is_on_side = all(each.team == RADIANT + each.slot // TEAM_SIZE for each in facts.players)
    if slots != sorted(set(slots)) or not is_on_side:
        raise DamageError("the players' slots are out of order, or not those of their teams")
    return translate(facts, Facts)


def _load_names(names: stored.Names, before: Names) -> Names:
    if names.kept == len(before) and not names.added:
        return before
    if names.kept > len(before):
        raise DamageError("a names table builds on rows that never came")
    table = before[: names.kept] + names.added
    if len(table) > MAX_TABLE_ROWS or sum(map(len, table)) > MAX_TABLE_BYTES:
        raise DamageError("a names table is past the limit of its rows or its size")
    return table


def _notices(contents: stored.Batch, steps: Steps, facts: Facts) -> tuple[Notice, ...]:
    when = Moments(steps, facts.horn_s)[0]
    notices: list[Notice] = []
    if contents.gap:
        notices.append(Gap(*when, contents.gap.from_raw_s, contents.gap.cause))
    if contents.keyframe:
        notices.append(Keyframe(*when))
    if contents.horn and facts.horn_s is not None:
        notices.append(Horn(*when, facts.horn_s))
    if contents.roster_change:
        notices.append(RosterChange(*when, facts.players))
    return tuple(notices)
