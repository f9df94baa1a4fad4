"""Reads a protobuf message from Python, for the messages that are rare."""

from contextlib import suppress
from typing import Any, TypeVar

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from gem_stream.errors import DamageError

M = TypeVar("M", bound=Message)


def parse(message_type: type[M], data: bytes) -> M:
    try:
        return message_type.FromString(data)
    except DecodeError:
        raise DamageError(f"a {message_type.__name__} message is malformed") from None


def unknown_fields(data: bytes) -> dict[str, Any]:
    """As `field_83` and so on: each an unsigned number or bytes, or a tuple if it repeats."""
    found: dict[str, list[Any]] = {}
    with suppress(DecodeError):
        fields: Any = UnknownFieldSet(Empty.FromString(data))
        for field in fields:
            if isinstance(field.data, int | bytes):
                found.setdefault(f"field_{field.field_number}", []).append(field.data)
    return {name: tuple(each) if len(each) > 1 else each[0] for name, each in found.items()}


def text(data: bytes) -> str:
    """Replays promise no encoding: bytes that are not UTF-8 become U+FFFD."""
    return data.decode("utf-8", "replace")


def leading_varint(data: bytes) -> tuple[int, int]:
    """The 32-bit size that `data` starts with, and where the rest starts."""
    size = 0
    for place, byte in enumerate(data[:5]):
        size |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return size, place + 1
    raise DamageError("a block does not start with its size")
