"""Finds the frames in the bytes of a `.dem` file, as they come."""

import sys
from collections.abc import Generator, Iterable, Iterator

import numpy as np

from gem_stream.errors import DamageError, SourceError
from gem_stream.jit import kernel
from gem_stream.limits import MAX_FRAME_BYTES
from gem_stream.sources.compression import find_compression
from gem_stream.sources.frames import FRAME, Frames, inflate
from gem_stream.wire.bits import Bytes, padded, read_varint
from gem_stream.wire.ids import BEFORE_START, COMPRESSED, MAGIC, PREAMBLE_BYTES, Command
from gem_stream.wire.record_arrays import RecordArray

_FRAMES_A_RUN = 4096
_BROKEN = -1
_LAST_COMMAND = 127  # with the compression bit


@kernel
def _find_frames(data: Bytes, offset: int, size: int, rows: RecordArray) -> tuple[int, int, int]:
    """Fill `rows`. Return their count, where the next frame starts, and how far it reaches."""
    for count in range(len(rows)):
        command, at = read_varint(data, 8 * offset)
        tick, at = read_varint(data, at)
        length, at = read_varint(data, at)
        start = at >> 3
        if start > size:
            return count, offset, size + 1
        is_sound = 0 <= command <= _LAST_COMMAND and 0 <= tick <= BEFORE_START
        if not is_sound or not 0 <= length <= MAX_FRAME_BYTES:
            return count, offset, _BROKEN
        if start + length > size:
            return count, offset, start + length
        row = rows[count]
        row.command, row.start, row.stop = command, start, start + length
        row.tick = 0 if tick == BEFORE_START else tick
        offset = start + length
    return len(rows), offset, offset


class ReplayFramer:
    """Takes pieces of any size, and holds back only a frame that is not yet whole.

    FileInfo is the last frame. Bytes after it are ignored, unless they are another replay.
    """

    def __init__(self) -> None:
        self._pieces: list[bytes | memoryview] = []
        self._held = 0
        self._needed = PREAMBLE_BYTES  # bytes to hold before the next frame can be whole
        self._passed = 0  # bytes of the file before those held
        self._has_ended = False
        self._trailing = b""  # the latest few bytes after the end

    @property
    def is_inside_frame(self) -> bool:
        return self._held > 0 and not self._has_ended

    def feed(self, piece: bytes | memoryview) -> Iterator[Frames]:
        if self._has_ended:
            self._check_trailing(piece)
            return
        self._pieces.append(piece)
        self._held += len(piece)
        if self._held < self._needed:
            return
        data, offset = padded(*self._pieces), 0
        if not self._passed:
            if data[: len(MAGIC)].tobytes() != MAGIC:
                raise SourceError("this is not a Dota 2 replay: it does not start with PBDEMS2")
            offset = PREAMBLE_BYTES
        count = _FRAMES_A_RUN
        while count == _FRAMES_A_RUN:
            rows = np.empty(_FRAMES_A_RUN, FRAME)
            count, offset, reach = _find_frames(data, offset, self._held, rows)
            last = np.flatnonzero(rows["command"][:count] & ~COMPRESSED == Command.FILE_INFO.value)
            self._has_ended = len(last) > 0
            if self._has_ended:
                trailing = data[rows[last[0]].stop : self._held].tobytes()
                yield from inflate(data, rows[: last[0] + 1])
                self._check_trailing(trailing)
                return
            yield from inflate(data, rows[:count])
        if reach == _BROKEN:
            raise DamageError(
                f"the frame at byte {self._passed + offset} is malformed, or past the limit of "
                f"{MAX_FRAME_BYTES >> 20} MiB"
            )
        self._pieces = [data[offset : self._held].tobytes()]
        self._held, self._needed = self._held - offset, reach - offset
        self._passed += offset

    def _check_trailing(self, piece: bytes | memoryview) -> None:
        trailing = self._trailing + piece
        if MAGIC in trailing or find_compression(trailing):
            raise DamageError("another file is joined on after the replay's end, and is not read")
        self._trailing = trailing[-len(MAGIC) :]


def frames_of(
    pieces: Iterable[bytes], run_bytes: int | None = None
) -> Generator[Frames, None, None]:
    """A run of frames for each piece, or for each `run_bytes` of one."""
    framer, size = ReplayFramer(), run_bytes or sys.maxsize
    for piece in pieces:
        for start in range(0, len(piece), size):
            yield from framer.feed(memoryview(piece)[start : start + size])
    if framer.is_inside_frame:
        raise DamageError("the replay is cut short")
