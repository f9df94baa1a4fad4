"""Reads a protobuf message from Python, for the messages that are rare."""

from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from gem_stream.errors import DamageError

M = TypeVar("M", bound=Message)


def parse(message_type: type[M], data: bytes) -> M:
    try:
        return message_type.FromString(data)
    except DecodeError:
        raise DamageError(f"a {message_type.__name__} message is malformed") from None


def text(data: bytes) -> str:
    """Replays promise no encoding: bytes that are not UTF-8 become U+FFFD."""
    return data.decode("utf-8", "replace")
