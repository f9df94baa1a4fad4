"""Copies the selected messages out of a run of packets. Nothing here parses them."""

import numpy as np
from numpy.typing import NDArray

from gem_stream.events.messages import NO_MESSAGES, Messages, build_messages, id_slots
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, copy_bytes
from gem_stream.wire.record_arrays import RecordArray


@kernel
def _copy(data: Bytes, starts: NDArray[np.int64], sizes: NDArray[np.int64], out: Bytes) -> None:
    used = 0
    for message in range(len(starts)):
        copy_bytes(data, starts[message], sizes[message], out, used)
        used += sizes[message]


def read_messages(
    data: Bytes, found: RecordArray, step_of_frame: NDArray[np.int32], wanted: NDArray[np.bool_]
) -> Messages:
    """The `wanted` ones, by id, of the messages that `split` has found and checked."""
    rows = np.flatnonzero(wanted[id_slots(found["type"])])
    if not len(rows):
        return NO_MESSAGES
    frames, ids, starts, stops = (found[name][rows] for name in ("frame", "type", "start", "stop"))
    sizes = (stops - starts) >> 3
    out = np.empty(sizes.sum(), np.uint8)
    _copy(data, starts, sizes, out)
    return build_messages(step_of_frame[frames], ids, sizes, out.tobytes())
