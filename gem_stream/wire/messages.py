"""The names of the messages in `messages.proto`, and their bytes as plain values and back."""

import difflib
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError, Message

from gem_stream.errors import UsageError
from gem_stream.wire.messages_pb2 import DESCRIPTOR
from gem_stream.wire.parse import text

_DECLARED = DESCRIPTOR.message_types_by_name
IDS: dict[str, int] = {each.name: each.number for each in _DECLARED["Known"].enum_types[0].values}
NAMES = {number: name for name, number in IDS.items()}
_CLASSES: dict[int, type[Message]] = {
    IDS[name]: message_factory.GetMessageClass(_DECLARED[name]) for name in IDS.keys() & _DECLARED
}
PARSED_IDS = frozenset(_CLASSES)

MakeDict = Callable[[dict[str, Any]], Any]


def name_of(message_id: int) -> str:
    return NAMES.get(message_id) or str(message_id)


def id_of(message: str | int) -> int:
    """Of a name or a number."""
    if isinstance(message, int):
        return message
    if message not in IDS:
        nearest = difflib.get_close_matches(message, IDS)
        hint = f" Did you mean {', '.join(nearest)}?" if nearest else ""
        raise UsageError(f"there is no message {message!r}.{hint}")
    return IDS[message]


def parse_message(message_id: int, data: bytes) -> Message | None:
    """None if the message is malformed, or not one that we declare."""
    try:
        return _CLASSES[message_id].FromString(data) if message_id in _CLASSES else None
    except DecodeError:
        return None


def plain_fields(message: Message, make_dict: MakeDict) -> Any:
    """Its fields by name: text as str, lists as tuples, and enum values by name."""
    defaults, converters = _plan(message.DESCRIPTOR, make_dict)
    found = dict(defaults)
    for field, value in message.ListFields():
        name, convert = converters[field.number]
        found[name] = convert(value) if convert else value
    return make_dict(found)


Converter = Callable[[Any], Any] | None


@cache
def _plan(
    declared: Descriptor, make_dict: MakeDict
) -> tuple[dict[str, Any], dict[int, tuple[str, Converter]]]:
    """The values of absent fields, and by number each field's name and how to make it plain."""
    blank = message_factory.GetMessageClass(declared)()
    defaults: dict[str, Any] = {}
    converters: dict[int, tuple[str, Converter]] = {}
    for field in declared.fields:
        convert = _converter(field, make_dict)
        if hasattr(getattr(blank, field.name), "extend"):
            convert = _for_each(convert)
        elif field.has_default_value:
            defaults[field.name] = convert(field.default_value) if convert else field.default_value
        converters[field.number] = field.name, convert
    return defaults, converters


def _converter(field: FieldDescriptor, make_dict: MakeDict) -> Converter:
    if field.message_type:
        return lambda value: plain_fields(value, make_dict)
    if field.enum_type:
        names = {each.number: each.name for each in field.enum_type.values}
        return lambda value: names.get(value) or str(value)
    return text if field.type == field.TYPE_BYTES else None


def _for_each(convert: Converter) -> Converter:
    return (lambda values: tuple(map(convert, values))) if convert else tuple


def encode_message(message_id: int, fields: Mapping[str, Any]) -> bytes:
    """The reverse of `plain_fields`."""
    name = name_of(message_id)
    if message_id not in _CLASSES:
        raise UsageError(f"the fields of message {name} are not known: give its bytes")
    try:
        return _CLASSES[message_id](**_for_protobuf(fields, _DECLARED[name])).SerializeToString()
    except (TypeError, ValueError) as error:
        raise UsageError(f"the fields do not fit the message {name}: {error}") from None


def _for_protobuf(fields: Mapping[str, Any], declared: Descriptor) -> dict[str, Any]:
    def convert(field: FieldDescriptor, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [convert(field, each) for each in value]
        if isinstance(value, Mapping) and field.message_type:
            return _for_protobuf(value, field.message_type)
        is_text = isinstance(value, str) and field.type == field.TYPE_BYTES
        return value.encode() if is_text else value

    known = declared.fields_by_name
    if unknown := fields.keys() - known.keys():
        raise ValueError(f"it has no {min(unknown)}, but {', '.join(known)}")
    return {name: convert(known[name], value) for name, value in fields.items()}
