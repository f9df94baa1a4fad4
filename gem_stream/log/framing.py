"""The outer layer of a log: a preamble, then frames with a length and a checksum."""

import struct
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import BinaryIO, NamedTuple
from zlib import crc32

from gem_stream.errors import DamageError, SourceError
from gem_stream.limits import MAX_LOG_RECORD_BYTES

MAGIC = b"\x89GEMLOG\n"
VERSION = 1

_WORD = struct.Struct("<I")
_HEAD = struct.Struct("<IIQ")  # the kind, the payload's length and the frame's own offset
_HEAD_BYTES = _HEAD.size + _WORD.size
_TAIL = struct.Struct("<II")  # the payload's checksum, and its length again for reading backwards
_PIECE_BYTES = 1 << 18


class Kind(IntEnum):
    HEADER = 1
    BATCH = 2
    SNAPSHOT = 3  # a keyframe for readers that seek; others skip it
    INDEX = 4
    END = 5


class Frame(NamedTuple):
    kind: int
    offset: int
    payload: memoryview

    @property
    def stop(self) -> int:
        return self.offset + _HEAD_BYTES + len(self.payload) + _TAIL.size


def _checked(data: bytes) -> bytes:
    return data + _WORD.pack(crc32(data))


def preamble(version: int = VERSION) -> bytes:
    return _checked(MAGIC + _WORD.pack(version))


FIRST_OFFSET = len(preamble())


def frame_bytes(kind: int, offset: int, payload: bytes) -> bytes:
    head = _checked(_HEAD.pack(kind, len(payload), offset))
    return b"".join([head, payload, _TAIL.pack(crc32(payload), len(payload))])


class FrameReader:
    """Takes pieces of any size, and asks for one only when it cannot go on without."""

    def __init__(self, pieces: Iterable[bytes], offset: int = 0) -> None:
        self.offset = offset  # of the next frame
        self.is_torn = False  # the bytes ran out
        self._pieces, self._held = iter(pieces), memoryview(b"")

    def read_preamble(self) -> None:
        found = bytes(self._take(FIRST_OFFSET))
        if not MAGIC.startswith(found[: len(MAGIC)]):
            raise SourceError("this is not an event log")
        if len(found) < FIRST_OFFSET:
            raise self._torn()
        (version,) = _WORD.unpack_from(found, len(MAGIC))
        if found != preamble(version) or version < 1:
            raise DamageError("the log is damaged in its first bytes")
        if version > VERSION:
            raise SourceError(
                f"this log is of version {version}, and this gem-stream reads only up to version "
                f"{VERSION}: upgrade gem-stream"
            )
        self.offset = FIRST_OFFSET

    def read(self) -> Frame:
        head = self._take_whole(_HEAD_BYTES)
        kind, size, offset = _HEAD.unpack_from(head)
        # The head has a checksum of its own, so a wrong length is not taken for a torn frame.
        if head != _checked(_HEAD.pack(kind, size, offset)) or offset != self.offset:
            raise DamageError(f"the log is damaged at byte {self.offset}")
        if size > MAX_LOG_RECORD_BYTES:
            raise DamageError(
                f"the log's record at byte {offset} is past the limit of "
                f"{MAX_LOG_RECORD_BYTES >> 20} MiB"
            )
        frame = Frame(kind, offset, self._take_whole(size))
        if self._take_whole(_TAIL.size) != _TAIL.pack(crc32(frame.payload), size):
            raise DamageError(f"the log's record at byte {offset} is damaged (wrong checksum)")
        self.offset = frame.stop
        return frame

    def has_more(self) -> bool:
        return len(self._take(1)) > 0

    def _take_whole(self, size: int) -> memoryview:
        data = self._take(size)
        if len(data) < size:
            raise self._torn()
        return data

    def _torn(self) -> DamageError:
        self.is_torn = True
        return DamageError("the log is cut short")

    def _take(self, size: int) -> memoryview:
        """Fewer than `size` bytes only at the end."""
        parts = []
        while len(self._held) < size and (piece := next(self._pieces, None)) is not None:
            parts.append(self._held)
            size, self._held = size - len(self._held), memoryview(piece)
        last, self._held = self._held[:size], self._held[size:]
        return memoryview(b"".join([*parts, last])) if parts else last


def file_pieces(file: BinaryIO, offset: int) -> Iterator[bytes]:
    try:
        file.seek(offset)
        while piece := file.read(_PIECE_BYTES):
            yield piece
    except OSError as error:
        raise DamageError(f"the log cannot be read ({error.strerror or error})") from None


def frame_before(file: BinaryIO, stop: int) -> Frame | None:
    """The sound frame that ends at byte `stop`, if there is one."""
    try:
        length = next(file_pieces(file, max(stop - _WORD.size, 0)), b"")[: _WORD.size]
        offset = stop - _TAIL.size - int.from_bytes(length, "little") - _HEAD_BYTES
        if offset < FIRST_OFFSET:
            return None
        frame = FrameReader(file_pieces(file, offset), offset).read()
    except DamageError:
        return None
    return frame if frame.stop == stop else None
