"""Converts the stream's structs to those of `stored`, and back."""

from typing import TypeVar

import msgspec
import numpy as np

from gem_stream.errors import DamageError
from gem_stream.events.header_and_end import Header
from gem_stream.events.schema import ANY_INDEX, NO_PARENT, FieldKind, Schema
from gem_stream.limits import MAX_MEMBERS, MAX_PATH_DEPTH
from gem_stream.log import stored

T = TypeVar("T")

_HOLDERS = FieldKind.LENGTH, FieldKind.POINTER, FieldKind.ARRAY


def translate(value: object, target: type[T]) -> T:
    """Copy by attribute. It checks the reader's bounds, so that we never write past them."""
    try:
        return msgspec.convert(value, target, from_attributes=True)
    except msgspec.ValidationError as error:
        raise DamageError(str(error)) from None


def encodable(message: str) -> str:
    """A message may hold a path that is not valid Unicode."""
    return message.encode("utf-8", "replace").decode()


def load_header(kept: stored.Header) -> Header:
    header = translate(kept, Header)
    _check_fields(header.schema)
    _check_members(header.schema)
    return _with_zigzag_fields_as(FieldKind.INT, header)


def store_header(header: Header) -> stored.Header:
    return translate(_with_zigzag_fields_as(FieldKind.UINT, header), stored.Header)


def _with_zigzag_fields_as(kind: FieldKind, header: Header) -> Header:
    """A log calls some signed fields unsigned, so that all releases agree on what it holds."""
    fields = list(header.schema.fields)
    for field_id in np.flatnonzero(header.schema.stored_as_zigzag).tolist():
        fields[field_id] = msgspec.structs.replace(fields[field_id], kind=kind)
    schema = Schema(header.schema.classes, tuple(fields), header.schema.members)
    return msgspec.structs.replace(header, schema=schema)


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
