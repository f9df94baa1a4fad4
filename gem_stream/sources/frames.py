"""Frames as the decoder takes them, whichever framing they came in."""

from collections.abc import Iterator
from typing import NamedTuple

from gem_stream.errors import DamageError
from gem_stream.limits import MAX_FRAME_BYTES
from gem_stream.sources.snappy_run import inflate_frames
from gem_stream.wire.bits import Bytes
from gem_stream.wire.ids import COMPRESSED
from gem_stream.wire.parse import leading_varint
from gem_stream.wire.record_arrays import RecordArray, record_type

FRAME = record_type("command tick start stop")  # start and stop are byte offsets of the payload


class Frames(NamedTuple):
    """A run of whole frames, with no compression left."""

    rows: RecordArray
    data: Bytes
    bare_packets: bool = False  # a broadcast's packets lack the protobuf wrapper of a replay's

    def payload(self, frame: int) -> bytes:
        row = self.rows[frame]
        return self.data[row.start : row.stop].tobytes()


def inflate(data: Bytes, rows: RecordArray, bare_packets: bool = False) -> Iterator[Frames]:
    """Undo Snappy, in runs of bounded size. The frames before a damaged one are still given."""
    while (rows["command"] & COMPRESSED).any():
        count, plain = inflate_frames(data, rows, MAX_FRAME_BYTES)
        if not count:
            raise DamageError(f"the frame at tick {rows[0].tick} {_fault(data, rows[0].start)}")
        yield Frames(rows[:count], plain, bare_packets)
        rows = rows[count:]
    if len(rows):
        yield Frames(rows, data, bare_packets)


def _fault(data: Bytes, start: int) -> str:
    size, _ = leading_varint(data[start : start + 4].tobytes() + b"\x7f")
    if size > MAX_FRAME_BYTES:
        return f"inflates past the limit of {MAX_FRAME_BYTES >> 20} MiB"
    return "is not a valid Snappy block"
