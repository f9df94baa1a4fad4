"""Reads the headers and batches of version 1, by putting them in the terms of version 2."""

import re
from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from gem_stream.errors import DamageError
from gem_stream.events.demand import Demand, wanted_messages, wants_modifiers
from gem_stream.events.facts import MESSAGES, MODIFIER_TABLE, Facts, SetAside
from gem_stream.events.header_and_end import Header
from gem_stream.events.schema import FieldKind
from gem_stream.limits import MAX_LOG_PARTS, MAX_LOG_ROWS
from gem_stream.log import stored
from gem_stream.log.blocks import (
    MAX_INT64,
    Column,
    add_up_to,
    bounds_of,
    columns_of,
    is_within,
    summed_within,
    text_of,
    too_many_rows,
)
from gem_stream.log.entity_unpacking import StoredEntities
from gem_stream.log.parts import check_size, load_part, parts_of, stated_size
from gem_stream.log.sections import directory_of
from gem_stream.log.tracks import EntityTable, Tracks

# Version 1 calls fields of these types unsigned, and keeps them in the game's own zigzag.
_SIGNED = re.compile(
    r"\b(GameTick_t|TrackedStatValue_t|AnimLoopMode_t|CourierState_t|EntityDiss?olveType_t"
    r"|PlayerConnectedState|QuickBuyPurchasable_t|ScoutState_t)\b"
)
_FIRST_STEP_COLUMNS = 6  # the first release counted no messages and no modifiers
_ALL_FIELDS = 0, 0xFFFF
_AXES = ["m_vecX", "m_vecY", "m_vecZ"]


class _Header(msgspec.Struct):
    schema: stored.Schema


class _Section(msgspec.Struct, array_like=True):
    part: stored.Count
    keys: bytes  # its class ids, combat types or message ids, as uint16


_Sections = Annotated[list[_Section], msgspec.Meta(max_length=MAX_LOG_PARTS)]


class _Batch(stored.BatchBase):
    entity_sections: _Sections
    combat_sections: _Sections
    message_sections: _Sections | None = None  # None from the first release
    modifier_sections: _Sections | None = None


def schema_in(header_part: bytes) -> stored.Schema:
    schema = load_part(header_part, _Header).schema
    for field in schema.fields:
        if field.kind == FieldKind.UINT and _SIGNED.search(field.type):
            field.kind = FieldKind.INT.value
    _name_velocities(schema)
    return schema


def _name_velocities(schema: stored.Schema) -> None:
    """Version 1 gives a pawn's velocity the names of its view offset, which comes after it."""
    axes = {at for at, each in enumerate(schema.fields) if each.name in _AXES}
    for members in set(schema.members) if axes else ():
        ids = memoryview(members[: len(members) & ~1]).cast("H")
        fields = [schema.fields[at] for at in ids if at in axes]
        if [field.name for field in fields] == 2 * _AXES:
            for field in fields[: len(_AXES)]:
                field.name = f"m_vecVelocity.{field.name}"


class Batches:
    """Turns the version 1 records of one reading of a log into those of version 2."""

    def __init__(self, header: Header, demand: Demand) -> None:
        self._header, self._demand = header, demand
        self._losses: dict[str, SetAside] = {}

    def upgrade(self, payload: memoryview) -> tuple[stored.Batch, memoryview]:
        """Returns the record and its sections. Those of entities still need `entities`."""
        parts = parts_of(payload)
        old = load_part(parts[0], _Batch)
        bounds = bounds_of(np.array([*map(len, parts)])).tolist()

        def directory(sections: list[_Section] | None, by_class: bool = False) -> bytes:
            rows = []
            for section in sections or ():
                if section.part >= len(parts) or len(section.keys) % 2:
                    raise DamageError("a section's part or keys are malformed")
                keys = memoryview(section.keys).cast("H") or [0]
                span = min(keys), max(keys)
                check_size(size := stated_size(parts[section.part]))
                place = bounds[section.part], bounds[section.part + 1], size
                rows.append(place + ((*_ALL_FIELDS, *span) if by_class else (*span, 0, 0)))
            return directory_of(rows)

        steps = old.steps
        if len(steps.counts) == _FIRST_STEP_COLUMNS:
            steps.counts, steps.masks = steps.counts + steps.counts[:1] * 2, steps.masks + bytes(2)
        self._note_losses(old)
        contents = stored.Batch(
            **{name: getattr(old, name) for name in stored.BatchBase.__struct_fields__},
            entities=steps,  # not read
            entity_sections=directory(old.entity_sections, by_class=True),
            combat_sections=directory(old.combat_sections),
            message_sections=directory(old.message_sections),
            modifier_sections=directory(old.modifier_sections),
        )
        return contents, memoryview(b"".join(parts))

    def with_losses(self, facts: Facts) -> Facts:
        if not self._losses:
            return facts
        return msgspec.structs.replace(facts, set_aside=(*facts.set_aside, *self._losses.values()))

    def _note_losses(self, old: _Batch) -> None:
        """The first release can continue a log, without the kinds that its header promises."""
        header, wanted = self._header, self._demand.selections
        lost = []
        if header.has_messages and old.message_sections is None and wanted_messages(wanted).any():
            lost.append((MESSAGES, "messages"))
        if header.has_modifiers and old.modifier_sections is None and wants_modifiers(wanted):
            lost.append((MODIFIER_TABLE, "modifiers"))
        for name, what in lost:
            tick = columns_of([old.steps], 1)[0][:1].sum()
            reason = f"an earlier release continued this log at tick {tick}, without {what}"
            self._losses.setdefault(name, SetAside(name, reason))

    def entities(self, blocks: list[stored.Block]) -> StoredEntities:
        """Each event becomes a pass. Its change and each write become a run, and a track each."""
        *table, events, rows, changes, writes, fields, elements, cells = columns_of(blocks, 10)
        if len(rows) + len(fields) > MAX_LOG_ROWS:
            raise too_many_rows()
        is_sound = (
            all(len({*each.counts[4:7]}) == len({*each.counts[7:10]}) == 1 for each in blocks)
            and add_up_to(events, len(rows))
            and add_up_to(writes, len(fields))
            and is_within(fields, len(self._is_signed))
        )
        if not is_sound:
            raise DamageError("a section of entities is malformed")
        entity, passes = np.arange(len(events)).repeat(events), summed_within(rows, events)
        ends = bounds_of(np.array([block.counts[7] for block in blocks]))[1:-1]
        values = map(self._values, np.split(fields, ends), np.split(cells, ends))
        zeros = np.zeros_like(rows)
        tracks = Tracks(
            field=np.concatenate([zeros + len(self._is_signed), fields]),
            entity=np.concatenate([entity, entity.repeat(writes)]),
            element=np.concatenate([zeros, elements]),
            run=np.concatenate([zeros, np.arange(len(fields)) + 1]),
            cells=np.ones(len(rows) + len(fields), np.int64),
            passes=np.concatenate([passes, passes.repeat(writes)]),
            values=np.concatenate([changes << 1, *values]),
        )
        return StoredEntities(EntityTable._make(table), tracks, text_of(blocks))

    def _values(self, fields: Column, cells: Column) -> Column:
        """A section's values lie field by field, each as its difference from the field's last."""
        numbers, differences = np.empty_like(cells), cells >> 1 & MAX_INT64 ^ -(cells & 1)
        by_field = fields.astype(np.uint16).argsort(kind="stable")
        numbers[by_field] = summed_within(differences, np.bincount(fields))
        return np.where(self._is_signed.take(fields), numbers, numbers << 1 ^ numbers >> 63)

    @cached_property
    def _is_signed(self) -> NDArray[np.bool_]:
        fields = self._header.schema.fields
        return np.array([f.kind == FieldKind.INT and bool(_SIGNED.search(f.type)) for f in fields])
