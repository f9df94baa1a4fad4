"""A batch as the payload of a frame, and back."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec
import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events import combat, entities, messages, modifiers
from gem_stream.events.batch import Batch
from gem_stream.events.columns import Columns, Steps, freeze
from gem_stream.events.demand import Demand, wanted_messages, wants_modifiers
from gem_stream.events.event_types import Gap, Horn, Keyframe, Notice, RosterChange, moment
from gem_stream.events.facts import MESSAGES, MODIFIER_TABLE, RADIANT, TEAM_SIZE, Facts, SetAside
from gem_stream.events.header_and_end import Header
from gem_stream.events.kinds import KINDS, Kind, count_rows
from gem_stream.events.schema import Schema
from gem_stream.events.selection import Selection
from gem_stream.limits import (
    LONGEST_MATCH_S,
    MAX_LOG_ROWS,
    MAX_LOG_STEPS,
    MAX_TABLE_BYTES,
    MAX_TABLE_ROWS,
)
from gem_stream.log import stored
from gem_stream.log.blocks import Blocks, Column, differences, is_within, pack_block, too_many_rows
from gem_stream.log.combat_sections import CombatUnpacker, pack_combat
from gem_stream.log.entity_packing import pack_entities
from gem_stream.log.entity_unpacking import EntityUnpacker
from gem_stream.log.message_sections import MessageUnpacker, pack_messages
from gem_stream.log.modifier_sections import ModifierUnpacker, pack_modifiers
from gem_stream.log.parts import Parts, pack_parts
from gem_stream.log.sections import Unpacker
from gem_stream.log.translate import encodable, translate

_TICKS = 1 << 32
_TIME_COLUMNS = 4  # of the steps' block; each kind's count of events by step comes after them
_FIRST_COLUMNS = _TIME_COLUMNS + 2  # that every writer has had

Names = tuple[str, ...]


class _Storage(NamedTuple):
    """How a frame holds one kind of event."""

    sections: str  # the attribute of `stored.Batch` that lists them
    pack: Callable[[Batch], Iterable[tuple[bytes, stored.Block]]]  # each section's keys and block
    unpacker: Callable[[Schema], Unpacker]


# In the order of their columns in the steps' block.
_STORAGE: dict[Kind, _Storage] = {
    entities: _Storage("entity_sections", pack_entities, EntityUnpacker),
    combat: _Storage("combat_sections", pack_combat, CombatUnpacker),
    messages: _Storage("message_sections", pack_messages, MessageUnpacker),
    modifiers: _Storage("modifier_sections", pack_modifiers, ModifierUnpacker),
}


def pack_batch(batch: Batch, before: Batch | None) -> bytes:
    """Names are stored as changes to those of `before`, except where a reader may start."""
    if count_rows(batch) > MAX_LOG_ROWS:
        raise too_many_rows()
    blocks: list[stored.Block] = []
    sections: dict[str, list[stored.Section]] = {}
    for kind in KINDS:
        listed = sections[_STORAGE[kind].sections] = []
        for keys, block in _STORAGE[kind].pack(batch):
            blocks.append(block)
            listed.append(stored.Section(len(blocks), keys))
    base, gap = None if batch.is_keyframe else before, batch.gap
    contents = stored.Batch(
        steps=_pack_steps(batch),
        **sections,
        facts=translate(batch.facts, stored.Facts),
        combat_names=_pack_names(batch.combat_names, base.combat_names if base else ()),
        entity_names=_pack_names(batch.entity_names, base.entity_names if base else ()),
        gap=stored.Gap(gap.from_raw_s, encodable(gap.cause)) if gap else None,
        keyframe=batch.is_keyframe,
        horn=any(isinstance(notice, Horn) for notice in batch.notices),
        roster_change=any(isinstance(notice, RosterChange) for notice in batch.notices),
    )
    return pack_parts([contents, *blocks])


def _pack_steps(batch: Batch) -> stored.Block:
    tick, net_tick, raw_s, paused = batch.steps
    clocks = map(differences, (tick, net_tick, raw_s.view(np.int64)))
    counts = (np.bincount(kind.steps(batch), minlength=len(batch)) for kind in _STORAGE)
    return pack_block([*clocks, paused, *counts])


def _pack_names(names: Names, before: Names) -> stored.Names:
    kept = len(before) if names[: len(before)] == before else 0
    return stored.Names(kept, names[kept:])


class BatchUnpacker:
    """Takes a log's batch frames in order, and gives what `demand` selects at that time."""

    def __init__(self, header: Header, demand: Demand) -> None:
        self._header, self._demand, self._schema = header, demand, header.schema
        self._set_aside: dict[str, SetAside] = {}
        self._unpackers = {kind: _STORAGE[kind].unpacker(header.schema) for kind in KINDS}
        self._selections: tuple[Selection, ...] | None = None
        self._combat_names: Names = ()
        self._entity_names: Names = ()

    def __call__(self, payload: memoryview) -> Batch:
        if (selections := self._demand.selections) is not self._selections:
            self._selections = selections
            for unpacker in self._unpackers.values():
                unpacker.want([part for each in selections for part in each.needs()])
        parts = Parts(payload)
        contents, blocks = parts.read(0, stored.Batch), Blocks(parts)
        columns = _step_columns(blocks, contents.steps)
        steps, facts = _load_steps(columns), _load_facts(contents.facts)
        self._note_missing_kinds(contents, int(steps.tick[0]))
        if self._set_aside:
            facts = msgspec.structs.replace(
                facts, set_aside=(*facts.set_aside, *self._set_aside.values())
            )
        self._combat_names = _load_names(contents.combat_names, self._combat_names)
        self._entity_names = _load_names(contents.entity_names, self._entity_names)
        events: Columns = {}
        for kind, per_step in zip(_STORAGE, columns[_TIME_COLUMNS:], strict=True):
            sections = getattr(contents, _STORAGE[kind].sections) or []
            events |= self._unpackers[kind].unpack(blocks, sections, per_step, self._combat_names)
        return Batch(
            self._schema,
            steps,
            **events,
            facts=facts,
            combat_names=self._combat_names,
            entity_names=self._entity_names,
            notices=_notices(contents, steps, facts),
        )

    def _note_missing_kinds(self, contents: stored.Batch, tick: int) -> None:
        """An earlier release can continue a log, without the kinds that its header promises."""
        header, selections = self._header, self._demand.selections
        missing: dict[str, tuple[bool, str]] = {}
        if header.has_messages and contents.message_sections is None:
            missing[MESSAGES] = bool(wanted_messages(selections).any()), "messages"
        if header.has_modifiers and contents.modifier_sections is None:
            missing[MODIFIER_TABLE] = wants_modifiers(selections), "modifiers"
        for name, (is_wanted, what) in missing.items():
            if is_wanted:
                reason = f"an earlier release continued this log at tick {tick}, without {what}"
                self._set_aside.setdefault(name, SetAside(name, reason))


def _step_columns(blocks: Blocks, block: stored.Block) -> list[Column]:
    """An earlier writer knew fewer kinds, and so counts none of the later ones."""
    wanted = _TIME_COLUMNS + len(KINDS)
    columns = blocks.columns(block, max(min(len(block.counts), wanted), _FIRST_COLUMNS))
    return columns + [np.zeros_like(columns[0])] * (wanted - len(columns))


def _load_steps(columns: list[Column]) -> Steps:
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
    return Steps(freeze(tick), freeze(net_tick), freeze(raw_s), freeze(paused != 0))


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
    when = moment(int(steps.tick[0]), float(steps.raw_s[0]), facts.horn_s)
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
