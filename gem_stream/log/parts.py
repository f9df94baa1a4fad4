"""A frame's payload: a list of parts, each a msgpack value that is compressed by itself."""

from collections.abc import Iterable
from typing import Annotated, TypeVar

import msgspec

from gem_stream.errors import DamageError
from gem_stream.limits import MAX_LOG_PARTS, MAX_LOG_RECORD_BYTES
from gem_stream.zstd import zstd

T = TypeVar("T")

_LEVEL = 1
_PARTS = msgspec.msgpack.Decoder(
    Annotated[list[memoryview], msgspec.Meta(min_length=1, max_length=MAX_LOG_PARTS)]
)
# Deep nesting in a field that we skip is a RecursionError, and bad UTF-8 a ValueError.
_MALFORMED = msgspec.DecodeError, zstd.ZstdError, RecursionError, ValueError
_TOO_LARGE = f"it is past the limit of {MAX_LOG_RECORD_BYTES >> 20} MiB"


def pack_parts(parts: Iterable[object]) -> bytes:
    plain = [msgspec.msgpack.encode(part) for part in parts]
    compressor = zstd.ZstdCompressor(_LEVEL)
    payload = msgspec.msgpack.encode(
        [compressor.compress(part, zstd.ZstdCompressor.FLUSH_FRAME) for part in plain]
    )
    if max(len(payload), sum(map(len, plain))) > MAX_LOG_RECORD_BYTES:
        raise DamageError(_TOO_LARGE)
    return payload


class Parts:
    """Only the parts that are asked for are decompressed, and only up to the limit in all."""

    def __init__(self, payload: memoryview) -> None:
        self._room = MAX_LOG_RECORD_BYTES
        try:
            self._parts: list[memoryview] = _PARTS.decode(payload)
        except _MALFORMED as error:
            raise DamageError(str(error)) from None

    def read(self, place: int, stored_type: type[T]) -> T:
        if not 0 <= place < len(self._parts):
            raise DamageError(f"it has no part {place}")
        try:
            return msgspec.msgpack.decode(self._inflate(self._parts[place]), type=stored_type)
        except _MALFORMED as error:
            raise DamageError(str(error)) from None

    def _inflate(self, part: memoryview) -> bytes:
        size = zstd.get_frame_info(part).decompressed_size
        if size is None or size > self._room:
            raise DamageError("a part does not state its size" if size is None else _TOO_LARGE)
        self._room -= size
        decompressor = zstd.ZstdDecompressor()
        plain = decompressor.decompress(part, size + 1)
        if len(plain) != size or not decompressor.eof:
            raise DamageError("a part is not of the size that it states")
        return plain
