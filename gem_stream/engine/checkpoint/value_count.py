"""Counts the values in MessagePack without making them: each byte could become a 70-byte object."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from gem_stream.jit import kernel


class _Part(IntEnum):
    """The columns of `_FORMATS`, which has a row for each first byte of a value."""

    LENGTH = 0  # if the first byte holds it
    LENGTH_BYTES = 1  # if it follows
    FIXED_BYTES = 2  # that follow, whatever the length
    VALUES_EACH = 3  # per unit of length: 1 in an array, 2 in a map, 0 where it counts bytes


def _formats() -> NDArray[np.int64]:
    formats = np.zeros((256, len(_Part)), np.int64)
    formats[0x80:0xC0, _Part.LENGTH] = [*range(16), *range(16), *range(32)]  # map, array, text
    formats[0xC4:0xCA, _Part.LENGTH_BYTES] = 1, 2, 4, 1, 2, 4  # bytes, extension
    formats[0xD9:0xE0, _Part.LENGTH_BYTES] = 1, 2, 4, 2, 4, 2, 4  # text, array, map
    formats[0xC7:0xCA, _Part.FIXED_BYTES] = 1  # an extension's type
    formats[0xCA:0xD4, _Part.FIXED_BYTES] = 4, 8, 1, 2, 4, 8, 1, 2, 4, 8  # float, unsigned, signed
    formats[0xD4:0xD9, _Part.FIXED_BYTES] = 2, 3, 5, 9, 17  # extensions of a fixed size
    formats[[*range(0x90, 0xA0), 0xDC, 0xDD], _Part.VALUES_EACH] = 1
    formats[[*range(0x80, 0x90), 0xDE, 0xDF], _Part.VALUES_EACH] = 2
    return formats


_FORMATS = _formats()


def count_values(data: bytes, most: int) -> int:
    """How many values its arrays and maps claim to hold. The count stops once it passes `most`."""
    return _count(np.frombuffer(data, np.uint8), _FORMATS, most)


@kernel
def _count(data: NDArray[np.uint8], formats: NDArray[np.int64], most: int) -> int:
    at = count = 0
    while at < len(data) and count <= most:
        row = formats[data[at]]
        length, start = row[_Part.LENGTH.value], at + 1
        at = min(start + row[_Part.LENGTH_BYTES.value], len(data))
        for place in range(start, at):
            length = length << 8 | np.int64(data[place])
        count += length * row[_Part.VALUES_EACH.value]
        at += row[_Part.FIXED_BYTES.value] + (0 if row[_Part.VALUES_EACH.value] else length)
    return count
