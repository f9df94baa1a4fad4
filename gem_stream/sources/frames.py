"""Frames as the decoder takes them, whichever framing they came in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import snappy

from gem_stream.errors import DamageError
from gem_stream.jit import kernel
from gem_stream.limits import MAX_FRAME_BYTES
from gem_stream.wire.bits import Bytes, padded, read_varint
from gem_stream.wire.ids import COMPRESSED
from gem_stream.wire.records import Records, record_type

FRAME = record_type("command tick start stop")  # start and stop are byte offsets of the payload


class Frames(NamedTuple):
    """A run of whole frames, with no compression left."""

    rows: Records
    data: Bytes
    bare_packets: bool = False  # a broadcast's packets lack the protobuf wrapper of a replay's

    def payload(self, frame: int) -> bytes:
        row = self.rows[frame]
        return self.data[row.start : row.stop].tobytes()


@kernel
def _count_fitting(data: Bytes, rows: Records) -> int:
    """How many frames inflate to no more than the limit between them."""
    room = MAX_FRAME_BYTES
    for frame in range(len(rows)):
        if rows[frame].command & COMPRESSED:
            size, _ = read_varint(data, 8 * rows[frame].start)
            if not 0 <= size <= room:
                return frame
            room -= size
    return len(rows)


def inflate(data: Bytes, rows: Records, bare_packets: bool = False) -> Iterator[Frames]:
    """Undo Snappy, in runs of bounded size. The frames before a damaged one are still given."""
    while len(rows):
        count = _count_fitting(data, rows)
        if not count:
            raise DamageError(
                f"the frame at tick {rows[0].tick} inflates past the limit of "
                f"{MAX_FRAME_BYTES >> 20} MiB"
            )
        frames = _inflate_run(data, rows[:count], bare_packets)
        if len(frames.rows):
            yield frames
        if len(frames.rows) < count:
            tick = rows[len(frames.rows)].tick
            raise DamageError(f"the frame at tick {tick} is not a valid Snappy block")
        rows = rows[count:]


def _inflate_run(data: Bytes, rows: Records, bare_packets: bool) -> Frames:
    """Plain frames stay where they are, and inflated ones are put after them."""
    packed = np.flatnonzero(rows["command"] & COMPRESSED)
    view, payloads = data.data, []
    for start, stop in zip(*(rows[end][packed].tolist() for end in ("start", "stop")), strict=True):
        try:
            payloads.append(snappy.uncompress(view[start:stop]))
        except snappy.UncompressError:
            rows, packed = rows[: packed[len(payloads)]], packed[: len(payloads)]
            break
    if not payloads:
        return Frames(rows, data, bare_packets)
    bounds = np.cumsum([len(data), *map(len, payloads)])
    rows["start"][packed], rows["stop"][packed] = bounds[:-1], bounds[1:]
    rows["command"] &= ~COMPRESSED
    return Frames(rows, padded(view, *payloads), bare_packets)
