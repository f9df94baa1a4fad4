"""The framing of a broadcast's bodies, which differs from a replay's."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gem_stream.errors import DamageError
from gem_stream.limits import MAX_BODY_FRAMES, MAX_FRAME_BYTES
from gem_stream.sources.frames import FRAME, Frames, inflate
from gem_stream.wire.bits import padded
from gem_stream.wire.ids import Command

_HEAD = struct.Struct("<BIx")  # the command is a varint, but every known one fits a byte
_SIZE = struct.Struct("<I")  # Stop has none
_LAST_COMMAND = 127
ZERO_STOP = bytes(_HEAD.size)  # a Stop at tick 0, as a real broadcast may send it


class Body(NamedTuple):
    """The whole frames of a `start`, a `full` or a `delta`."""

    data: bytes
    rows: list[tuple[int, int, int, int]]  # as FRAME

    def frames(self) -> Iterator[Frames]:
        return inflate(padded(self.data), np.array(self.rows, FRAME), bare_packets=True)


def read_body(data: bytes) -> Body:
    """Raises DamageError unless all of it is whole frames: half a body is never applied."""
    rows: list[tuple[int, int, int, int]] = []
    offset, has_stopped = 0, False
    try:
        while offset < len(data) or not rows:
            command, tick = _HEAD.unpack_from(data, offset)
            start, size = offset + _HEAD.size, 0
            if command != Command.STOP:
                start, size = start + _SIZE.size, _SIZE.unpack_from(data, start)[0]
            elif has_stopped:  # every six zeros read as a Stop
                raise DamageError("the body turns to zeros")
            if command > _LAST_COMMAND or size > MAX_FRAME_BYTES or len(rows) == MAX_BODY_FRAMES:
                raise DamageError(f"the frame at byte {offset} is malformed or past a limit")
            has_stopped |= command == Command.STOP
            rows.append((command, tick, start, offset := start + size))
    except struct.error:
        offset = -1
    if offset != len(data):
        raise DamageError("the body is cut short")
    return Body(data, rows)


def write_frame(command: int, tick: int, payload: bytes = b"") -> bytes:
    size = b"" if command == Command.STOP else _SIZE.pack(len(payload))
    return _HEAD.pack(command, tick) + size + payload
