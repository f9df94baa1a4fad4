"""A log's header as the payload of a frame, and back."""

from functools import lru_cache

import msgspec
import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events.header_and_end import Header
from gem_stream.events.schema import ANY_INDEX, NO_PARENT, FieldKind, Schema
from gem_stream.limits import MAX_MEMBERS, MAX_PATH_DEPTH
from gem_stream.log import stored, version_1
from gem_stream.log.parts import load_part, pack_payload, parts_of
from gem_stream.log.stored import translate

_HOLDERS = FieldKind.LENGTH, FieldKind.POINTER, FieldKind.ARRAY


def pack_header(header: Header) -> bytes:
    return pack_payload(translate(header, stored.Header), translate(header.schema, stored.Schema))


def load_header(payload: memoryview) -> Header:
    first, *others = parts_of(payload)
    schema = _load_schema(bytes(others[0] if others else first), is_old=not others)
    return Header(schema=schema, **msgspec.structs.asdict(load_part(first, stored.Header)))


@lru_cache(4)
def _load_schema(part: bytes, is_old: bool) -> Schema:
    """The logs of one build share a schema, and with it all the names that it has matched."""
    kept = version_1.schema_in(part) if is_old else load_part(part, stored.Schema)
    schema = translate(kept, Schema)
    _check_fields(schema)
    _check_members(schema)
    return schema


def _check_fields(schema: Schema) -> None:
    """What the kernels take for granted: a tree of fields, and whole vectors."""
    fields = schema.fields
    depths, indexes = {NO_PARENT: 0}, {NO_PARENT: 0}  # under each field that holds others
    component = 0
    for field_id, field in enumerate(fields):
        first = fields[field_id - component]
        is_sound = (
            depths.get(field.parent, MAX_PATH_DEPTH + 1) <= MAX_PATH_DEPTH
            and field.name.count(ANY_INDEX) == indexes[field.parent]
            and field.component == component
            and (field.components == 1 or field.kind is FieldKind.FLOAT)
            and (not component or msgspec.structs.replace(field, component=0) == first)
        )
        if not is_sound:
            raise DamageError(f"field {field_id} of the schema does not fit those before it")
        component = (component + 1) % field.components
        if field.kind in _HOLDERS:
            depths[field_id] = depths[field.parent] + 1
            indexes[field_id] = indexes[field.parent] + (field.kind is not FieldKind.POINTER)
    if component:
        raise DamageError("the schema ends inside a vector")


def _check_members(schema: Schema) -> None:
    members = schema.members
    sizes = np.fromiter(map(len, members), np.int64, len(members))
    if len(members) != len(schema.classes) or (sizes % 2).any() or sizes.sum() > 2 * MAX_MEMBERS:
        raise DamageError("the schema's members do not fit its classes")
    is_top = np.zeros(1 << 16, np.bool_)
    is_top[: len(schema.fields)] = schema.parents == NO_PARENT
    if not is_top.take(np.frombuffer(b"".join(members), "<u2")).all():
        raise DamageError("a class of the schema has a member that is no top-level field")
