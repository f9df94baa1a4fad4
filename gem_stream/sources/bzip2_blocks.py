"""Cuts a bzip2 stream into its blocks, so that each core can decompress one.

A block starts with a marker at any bit, and needs nothing from the blocks before it. The libraries
that do this lose the end of a cut file, or lack wheels for some systems and Pythons.
"""

from collections.abc import Iterator

import numpy as np

from gem_stream.errors import ArchiveDamage, DamageError
from gem_stream.jit import kernel
from gem_stream.wire.bits import Bytes

_BLOCK, _END = 0x3141_5926_5359, 0x1772_4538_5090  # the markers; a checksum follows each
_MARKER_BITS, _CHECKSUM_BITS = 48, 32
_HEADER_BYTES = 4
_ORIGIN_BITS = 25  # after a block's checksum: a flag that is never set, and a place in the block
_MOST_PLACES = 900_000
_MOST_BLOCK_BYTES = 4 << 20  # no block compresses to more
_NOWHERE = -1


@kernel
def _find_marker(data: Bytes, start: int) -> int:
    """The first bit from `start` on at which the bits of a marker stand, high bit first."""
    recent = 0
    for place in range(start >> 3, len(data)):
        recent = recent << 8 | np.int64(data[place])  # type: ignore[assignment]
        for spare in range(7, -1, -1):
            bits, at = recent >> spare & (1 << _MARKER_BITS) - 1, 8 * place + 8 - spare
            if bits in (_BLOCK, _END) and at - _MARKER_BITS >= start:
                return at - _MARKER_BITS
    return _NOWHERE


class Blocks:
    """Gives each block as a stream of its own. Then `unused` is what came after."""

    def __init__(self, data: bytes, rest: Iterator[bytes]) -> None:
        self._header, self._held = data[:_HEADER_BYTES], data[_HEADER_BYTES:]
        self._rest, self.unused = rest, b""

    def __iter__(self) -> Iterator[bytes]:
        start = checksum = 0
        while not self._is_end(start, checksum):
            own = self._number(start + _MARKER_BITS, _CHECKSUM_BITS)
            checksum = (checksum << 1 & 0xFFFF_FFFF | checksum >> 31) ^ own
            try:
                stop = self._next_marker(start + _MARKER_BITS, checksum)
            except DamageError:
                size = len(self._held) - (start + 7) // 8
                yield self._header + self._number(start, 8 * size).to_bytes(size)  # it may be whole
                raise
            yield self._as_stream(start, stop, own)
            self._held, start = self._held[stop // 8 :], stop % 8
        self.unused = self._held[(start + _MARKER_BITS + _CHECKSUM_BITS + 7) // 8 :]

    def _next_marker(self, at: int, checksum: int) -> int:
        """What follows a marker tells it from the same bits by chance."""
        while True:
            found = _find_marker(np.frombuffer(self._held, np.uint8), at)
            if found == _NOWHERE:
                at = max(at, 8 * len(self._held) - _MARKER_BITS)
                self._read_more()
            elif self._is_end(found, checksum) or self._is_block(found):
                return found
            else:
                at = found + 1

    def _is_end(self, at: int, checksum: int) -> bool:
        return self._number(at, _MARKER_BITS + _CHECKSUM_BITS) == _END << _CHECKSUM_BITS | checksum

    def _is_block(self, at: int) -> bool:
        if self._number(at, _MARKER_BITS) != _BLOCK:
            return False
        return self._number(at + _MARKER_BITS + _CHECKSUM_BITS, _ORIGIN_BITS) < _MOST_PLACES

    def _as_stream(self, start: int, stop: int, checksum: int) -> bytes:
        block = self._number(start, stop - start)
        stream = (block << _MARKER_BITS | _END) << _CHECKSUM_BITS | checksum
        bits = stop - start + _MARKER_BITS + _CHECKSUM_BITS
        return self._header + (stream << -bits % 8).to_bytes((bits + 7) // 8)

    def _number(self, at: int, bits: int) -> int:
        while 8 * len(self._held) < at + bits:
            self._read_more()
        whole = int.from_bytes(self._held[at // 8 : (at + bits + 7) // 8])
        return whole >> -(at + bits) % 8 & (1 << bits) - 1

    def _read_more(self) -> None:
        if len(self._held) > _MOST_BLOCK_BYTES:
            raise ArchiveDamage("the bzip2 data is damaged (a block has no end)")
        if not (piece := next(self._rest, b"")):
            raise DamageError("the bzip2 data is cut short")
        self._held += piece
