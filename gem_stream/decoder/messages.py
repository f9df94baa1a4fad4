"""Copies the selected messages out of a run of packets. Nothing here parses them."""

import numpy as np
from numpy.typing import NDArray

from gem_stream.decoder.packets import read_message_header
from gem_stream.events.messages import ID_SLOTS, NO_MESSAGES, Messages, build_messages
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes, copy_bytes
from gem_stream.wire.record_arrays import RecordArray

_STEP, _ID, _SIZE = range(3)


@kernel
def _copy_wanted(
    data: Bytes,
    packets: RecordArray,
    wanted: NDArray[np.bool_],
    rows: NDArray[np.int64],
    out: Bytes,
) -> tuple[int, int]:
    """Returns how many there are, and their bytes in all. `split` has checked each size."""
    count = used = 0
    for step in range(len(packets)):
        at, stop = packets[step].messages_start, packets[step].messages_stop
        while stop - at >= 8:
            message_id, size, start = read_message_header(data, at)
            at = start + 8 * size
            if wanted[min(message_id, ID_SLOTS - 1)]:
                rows[_STEP, count], rows[_ID, count], rows[_SIZE, count] = step, message_id, size
                copy_bytes(data, start, size, out, used)
                count, used = count + 1, used + size
    return count, used


def read_messages(data: Bytes, packets: RecordArray, wanted: NDArray[np.bool_]) -> Messages:
    """`packets` is by step, and `wanted` is a mask by id."""
    rows = np.empty((3, int(packets["message_count"].sum())), np.int64)
    out = np.empty(int((packets["messages_stop"] - packets["messages_start"]).sum()) // 8, np.uint8)
    count, used = _copy_wanted(data, packets, wanted, rows, out)
    if not count:
        return NO_MESSAGES
    step, ids, sizes = rows[:, :count]
    return build_messages(step, ids, sizes, out[:used].tobytes())
