"""Parts: msgpack values that are each compressed, and checked, by themselves."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, TypeVar

import cramjam
import msgspec
import numpy as np

from gem_stream.errors import DamageError
from gem_stream.limits import MAX_LOG_PARTS, MAX_LOG_RECORD_BYTES
from gem_stream.zstd import zstd

T = TypeVar("T")

_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
_PAYLOAD = msgspec.msgpack.Decoder(
    Annotated[list[memoryview], msgspec.Meta(min_length=1, max_length=MAX_LOG_PARTS)]
)
_ARRAY = b"\xdd"  # msgpack's mark of an array, which a count of four bytes follows


def check_size(size: int) -> None:
    if size > MAX_LOG_RECORD_BYTES:
        raise DamageError(f"it is past the limit of {MAX_LOG_RECORD_BYTES >> 20} MiB")


class PartPacker:
    """Packs the parts of one frame, which have a limit together."""

    def __init__(self) -> None:
        self._compressor, self._size = zstd.ZstdCompressor(options=_OPTIONS), 0

    def pack(self, value: object) -> tuple[bytes, int]:
        """Returns the part, and its size once decompressed."""
        plain = msgspec.msgpack.encode(value)
        part = self._compressor.compress(plain, zstd.ZstdCompressor.FLUSH_FRAME)
        self._size += max(len(plain), len(part)) + len(_ARRAY) + 4  # with its place in a payload
        check_size(self._size)
        return part, len(plain)


def pack_payload(*values: object) -> bytes:
    packer = PartPacker()
    return msgspec.msgpack.encode([packer.pack(value)[0] for value in values])


def parts_of(payload: memoryview) -> list[memoryview]:
    with _decoding():
        parts: list[memoryview] = _PAYLOAD.decode(payload)
    return parts


def load_payload(payload: memoryview, stored_type: type[T]) -> T:
    """The value of its first part."""
    return load_part(parts_of(payload)[0], stored_type)


def load_part(part: bytes | memoryview, stored_type: type[T]) -> T:
    with _decoding():
        return msgspec.msgpack.decode(_inflate(b"", part, stated_size(part)), type=stored_type)


def load_parts(pieces: Iterable[bytes | memoryview], count: int, size: int, as_list: type[T]) -> T:
    """The values of `count` parts that lie end to end, and take `size` bytes once decompressed."""
    plain = _inflate(_ARRAY + count.to_bytes(4, "big"), b"".join(pieces), size)
    with _decoding():
        return msgspec.msgpack.decode(plain, type=as_list)


def stated_size(part: bytes | memoryview) -> int:
    with _decoding():
        size = zstd.get_frame_info(part).decompressed_size
    if size is None:
        raise DamageError("a part does not state its size")
    return size


def _inflate(prefix: bytes, parts: bytes | memoryview, size: int) -> memoryview:
    """Unlike `zstd`, cramjam takes many parts in one call, which is several times as fast."""
    check_size(size)
    plain = np.empty(len(prefix) + size, np.uint8)
    plain.data[: len(prefix)] = prefix
    try:
        found = cramjam.zstd.decompress_into(parts, plain.data[len(prefix) :])
    except cramjam.DecompressionError as error:
        raise DamageError(f"a part of it is damaged ({error})") from None
    if found != size:
        raise DamageError("a part is not of the size that it states")
    return plain.data.toreadonly()


@contextmanager
def _decoding() -> Iterator[None]:
    """Deep nesting in a field that we skip is a RecursionError, and bad UTF-8 a ValueError."""
    try:
        yield
    except (msgspec.DecodeError, zstd.ZstdError, RecursionError, ValueError) as error:
        raise DamageError(str(error)) from None
