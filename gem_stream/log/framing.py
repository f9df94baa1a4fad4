"""The outer layer of a log: a preamble, then frames with a length and a checksum."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from typing import BinaryIO, NamedTuple
from zlib import crc32

from gem_stream.errors import DamageError, SourceError
from gem_stream.limits import MAX_LOG_RECORD_BYTES

MAGIC = b"\x89GEMLOG\n"
VERSION = 2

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
    SECTIONS = 6  # the events of the batch or the snapshot in the next frame


class FileSpan:
    """Bytes of a file that are read only as they are sliced."""

    def __init__(self, file: BinaryIO, offset: int, size: int) -> None:
        self._file, self._offset, self._size = file, offset, size

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, part: slice) -> bytes:
        return _read_at(self._file, self._offset + part.start, part.stop - part.start)


class Frame(NamedTuple):
    """A record's frame, together with the frame of its sections if one comes before it."""

    kind: int
    offset: int
    stop: int
    payload: memoryview
    sections: memoryview | FileSpan | None


def _checked(data: bytes) -> bytes:
    return data + _WORD.pack(crc32(data))


def preamble(version: int = VERSION) -> bytes:
    return _checked(MAGIC + _WORD.pack(version))


FIRST_OFFSET = len(preamble())


def frame_bytes(kind: int, offset: int, payload: bytes, sections: bytearray | None = None) -> bytes:
    pieces = [] if sections is None else _framed(Kind.SECTIONS, offset, sections)
    return b"".join(pieces + _framed(kind, offset + sum(map(len, pieces)), payload))


def _framed(kind: int, offset: int, payload: bytes | bytearray) -> list[bytes | bytearray]:
    head = _checked(_HEAD.pack(kind, len(payload), offset))
    return [head, payload, _TAIL.pack(crc32(payload), len(payload))]


class FrameReader:
    """Checks every byte. It takes pieces of any size, and asks for one only when it must."""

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
        offset, sections = self.offset, None
        kind, size = self._read_head()
        if kind == Kind.SECTIONS:
            sections = self._read_sections(size)
            kind, size = self._read_head()
        payload = self._read_payload(size)
        return Frame(kind, offset, self.offset, payload, sections)

    def has_more(self) -> bool:
        return len(self._take(1)) > 0

    def _read_head(self) -> tuple[int, int]:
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
        return kind, size

    def _read_sections(self, size: int) -> memoryview | FileSpan:
        return self._read_payload(size)

    def _read_payload(self, size: int) -> memoryview:
        payload = self._take_whole(size)
        if self._take_whole(_TAIL.size) != _TAIL.pack(crc32(payload), size):
            raise DamageError(f"the log's record at byte {self.offset} is damaged (wrong checksum)")
        self.offset += _HEAD_BYTES + size + _TAIL.size
        return payload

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


class SkippingFrameReader(FrameReader):
    """Leaves the sections in their buffered file, to be read and checked one by one."""

    def __init__(self, file: BinaryIO, offset: int = 0) -> None:
        super().__init__((), offset)
        self._file, self._position = file, offset

    def _read_sections(self, size: int) -> FileSpan:
        sections = FileSpan(self._file, self._position, size)
        self.offset = self._position = self._position + size + _TAIL.size
        return sections

    def _take(self, size: int) -> memoryview:
        data = _read_at(self._file, self._position, size)
        self._position += len(data)
        return memoryview(data)


def _read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    try:
        file.seek(offset)
        return file.read(size)
    except OSError as error:
        raise DamageError(f"the log cannot be read ({error.strerror or error})") from None


def file_pieces(file: BinaryIO, offset: int = 0) -> Iterator[bytes]:
    while piece := _read_at(file, offset, _PIECE_BYTES):
        offset += len(piece)
        yield piece


def frame_before(file: BinaryIO, stop: int) -> Frame | None:
    """The sound frame that ends at byte `stop`, if there is one."""
    with suppress(DamageError):
        length = _read_at(file, max(stop - _WORD.size, 0), _WORD.size)
        offset = stop - _TAIL.size - int.from_bytes(length, "little") - _HEAD_BYTES
        if offset >= FIRST_OFFSET:
            frame = SkippingFrameReader(file, offset).read()
            return frame if frame.stop == stop else None
    return None
