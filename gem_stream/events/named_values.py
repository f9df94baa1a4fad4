"""Turns named values into a schema and batches: the reverse of reading a batch's events."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gem_stream.errors import UsageError
from gem_stream.events import combat, combat_fields, entities, messages, modifiers
from gem_stream.events.batch import Batch
from gem_stream.events.columns import (
    ELEMENT_BITS,
    SPAN_BITS,
    Change,
    Columns,
    Entities,
    Steps,
    Writes,
    column,
)
from gem_stream.events.combat import Details, build_combat
from gem_stream.events.event_types import notices_of
from gem_stream.events.facts import Facts
from gem_stream.events.kinds import KINDS, Kind, merge
from gem_stream.events.messages import build_messages
from gem_stream.events.modifiers import ABSENT, ModifierChange, Modifiers, build_modifiers
from gem_stream.events.schema import ANY_INDEX, NO_PARENT, Field, FieldKind, Schema

_INDEX = re.compile(r"(?<=\.)\d{4}(?=\.|$)")
_KINDS = {  # narrowest first
    bool: FieldKind.BOOL,
    int: FieldKind.INT,
    float: FieldKind.FLOAT,
    tuple: FieldKind.FLOAT,
    str: FieldKind.TEXT,
    bytes: FieldKind.BYTES,
}


class EntityRow(NamedTuple):
    """An entity event, with the fields that it writes."""

    change: Change
    entity: int
    serial: int
    class_name: str
    fields: dict[str, Any]


class ModifierRow(NamedTuple):
    """A modifier event. Its values have the names of their columns."""

    change: ModifierChange
    name: str
    bearer: int
    serial: int
    caster: int
    ability: int
    stacks: int
    applied_raw_s: float
    duration_s: float


@dataclass
class StepEvents:
    entities: list[EntityRow] = field(default_factory=list)
    entries: list[dict[str, Any]] = field(default_factory=list)
    messages: list[tuple[int, bytes]] = field(default_factory=list)  # each one's id and bytes
    modifiers: list[ModifierRow] = field(default_factory=list)


def steps_of(tick: int, net_tick: int, raw_s: float, paused: bool = False) -> Steps:
    """Of one step."""
    ticks = column([tick], np.int64), column([net_tick], np.int64)
    return Steps(*ticks, column([raw_s], np.float64), column([paused], np.bool_))


def batch_of_step(
    schema: Schema,
    steps: Steps,
    events: StepEvents,
    facts: Facts,
    combat_names: list[str],
    entity_names: tuple[str, ...],
    before: tuple[Facts, float | None],
    is_keyframe: bool,
    gap_cause: str | None,
) -> Batch:
    """`combat_names` gains the new ones. `before` has the last step's facts and raw time."""
    by_kind: dict[Kind, Columns] = {
        entities: entity_columns(events.entities, schema),
        combat: combat_columns(events.entries, combat_names),
        messages: message_columns(events.messages),
        modifiers: modifier_columns(events.modifiers),
    }
    return Batch(
        schema,
        steps,
        **merge(by_kind[kind] for kind in KINDS),
        facts=facts,
        combat_names=tuple(combat_names),
        entity_names=entity_names,
        notices=notices_of(steps, facts, before, is_keyframe, gap_cause),
    )


def infer_schema(events: Iterable[EntityRow]) -> Schema:
    """A field is a float if any of its values is one."""
    examples: dict[str, Any] = {}
    members: dict[str, set[str]] = {}
    wide: set[str] = set()  # the fields that need all 64 bits
    for event in events:
        owned = members.setdefault(event.class_name, set())
        for full_name, value in event.fields.items():
            if type(value) not in _KINDS:
                raise UsageError(f"{full_name} is a number, text or a tuple, not {value!r}")
            name = _INDEX.sub(ANY_INDEX, full_name)
            both = examples.get(name, value), value
            examples[name] = max(both, key=lambda each: list(_KINDS).index(type(each)))
            owned.add(name)
            wide |= {name} if type(value) is int and value >= 1 << 63 else set()
    fields: list[Field] = []
    arrays: dict[str, int] = {}
    top_ids = {}
    for name, value in examples.items():
        path = [NO_PARENT]  # the arrays that hold it, from the outermost
        for index in re.finditer(re.escape(f".{ANY_INDEX}"), name):
            if (array := name[: index.start()]) not in arrays:
                arrays[array] = len(fields)
                fields.append(Field(array, "array", FieldKind.ARRAY, path[-1]))
            path.append(arrays[array])
        top_ids[name], size = [*path, len(fields)][1], len(value) if isinstance(value, tuple) else 1
        is_wide = type(value) is int and name in wide
        kind = FieldKind.UINT if is_wide else _KINDS[type(value)]
        fields += [Field(name, type(value).__name__, kind, path[-1], n, size) for n in range(size)]
    owned_ids = (sorted({top_ids[name] for name in names}) for names in members.values())
    packed = tuple(np.array(each, "<u2").tobytes() for each in owned_ids)
    return Schema(tuple(members), tuple(fields), packed)


def entity_columns(events: Sequence[EntityRow], schema: Schema) -> Columns:
    """Of one step."""
    rows: list[tuple[int, int, int]] = []
    text, first_write = bytearray(), [0]
    for event in events:
        for name, value in event.fields.items():
            element = 0
            for index in _INDEX.findall(name):
                element = element << ELEMENT_BITS | int(index)
            namesakes = schema.ids_by_name[_INDEX.sub(ANY_INDEX, name)]
            ids = [each for each in namesakes if schema.fields[each].kind is not FieldKind.ARRAY]
            for field_id, part in zip(ids, value if len(ids) > 1 else [value], strict=True):
                rows.append((field_id, element, _bits(schema.fields[field_id].kind, part, text)))
        first_write.append(len(rows))
    entities = Entities(
        column([0] * len(events), np.int32),
        column([event.change for event in events], np.uint8),
        column([event.entity for event in events], np.uint16),
        column([event.serial for event in events], np.int32),
        column([schema.classes.index(event.class_name) for event in events], np.uint16),
        column(first_write, np.int32),
    )
    fields, elements, values = np.array(rows, np.int64).reshape(-1, 3).T
    value = column(values, np.int64)
    by_row = column(fields, np.uint16), column(elements, np.int64), value, value.view(np.float64)
    writes = Writes(*by_row, np.frombuffer(bytes(text), np.uint8), schema.kinds)
    return {"entities": entities, "writes": writes}


def _bits(kind: FieldKind, value: Any, text: bytearray) -> int:
    if kind is FieldKind.FLOAT:
        return int(np.float64(value).view(np.int64))
    if kind in (FieldKind.TEXT, FieldKind.BYTES):
        data, offset = value.encode() if isinstance(value, str) else value, len(text)
        text += data
        return offset << SPAN_BITS | len(data)
    return int(np.uint64(value).view(np.int64)) if kind is FieldKind.UINT else int(value)


def message_columns(messages: Sequence[tuple[int, bytes]]) -> Columns:
    """Of one step, from each message's id and bytes."""
    rows = np.array([(0, number, len(data)) for number, data in messages], np.int64)
    step, ids, sizes = rows.reshape(-1, 3).T
    return {"messages": build_messages(step, ids, sizes, b"".join(data for _, data in messages))}


def modifier_columns(events: Sequence[ModifierRow]) -> Columns:
    """Of one step."""
    cells = np.tile(ABSENT, (len(events), 1))
    for row, event in enumerate(events):
        for name, value in (event._asdict() | {"name": row}).items():
            bits = np.float32(value).view(np.int32) if name.endswith("_s") else value
            cells[row, Modifiers._fields.index(name)] = bits
    return build_modifiers(cells, [event.name for event in events])


def combat_columns(entries: Sequence[Mapping[str, Any]], names: list[str]) -> Columns:
    """Of one step. `names` gains those that are new."""
    first, numbers = [0], []
    values: list[int] = []
    for entry in entries:
        for name, value in entry.items():
            number = combat_fields.DETAIL_NUMBERS[name]
            kind = combat_fields.DETAILS[number].kind
            if isinstance(value, str):
                names += [] if value in names else [value]
                value = names.index(value)
            elif kind == combat_fields.FLOAT:
                value = np.float32(value).view(np.int32)
            parts = value if kind == combat_fields.LIST else [value]
            numbers += [number] * len(parts)
            values += map(int, parts)
        first.append(len(numbers))
    details = Details(column(first, np.int32), column(numbers, np.uint8), column(values, np.int32))
    return {"combat": build_combat(column([0] * len(entries), np.int32), details, len(names))}
