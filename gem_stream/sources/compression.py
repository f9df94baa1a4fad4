"""Undoes bzip2, zstd and gzip in pieces of bounded size, giving all that comes before a cut."""

import bz2
import re
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Protocol

from gem_stream.errors import ArchiveDamage, DamageError
from gem_stream.limits import FREE_INFLATION_BYTES, FREE_STREAMS, MAX_INFLATION, MIN_STREAM_BYTES
from gem_stream.sources.bzip2_blocks import Blocks
from gem_stream.sources.files import PIECE_BYTES
from gem_stream.threads import map_ahead
from gem_stream.wire.ids import MAGIC
from gem_stream.zstd import zstd

_MAGIC_BYTES = len(MAGIC)

# One compressed stream's plain pieces. It returns their size, and the bytes after the stream.
_Stream = Generator[bytes, None, tuple[int, bytes]]


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class _Gunzip:
    """zlib, with the interface of the other two."""

    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(16 + zlib.MAX_WBITS)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        plain = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(plain) < max_length
        return plain


class Compression(NamedTuple):
    name: str
    magic: re.Pattern[bytes]
    start: Callable[[], _Decompressor]


GZIP = Compression("gzip", re.compile(rb"\x1f\x8b\x08"), _Gunzip)
_BZIP2 = Compression("bzip2", re.compile(rb"BZh[1-9]"), bz2.BZ2Decompressor)
_COMPRESSIONS = (
    _BZIP2,
    # The second form is a skippable frame, which parallel compressors put first.
    Compression("zstd", re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18"), zstd.ZstdDecompressor),
    GZIP,
)


def find_compression(head: bytes) -> Compression | None:
    return next((each for each in _COMPRESSIONS if each.magic.match(head)), None)


def peek(pieces: Iterable[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """At least `size` leading bytes, if there are so many, and the pieces after them."""
    head, rest = b"", iter(pieces)
    while len(head) < size and (piece := next(rest, None)) is not None:
        head += piece
    return head, rest


class Inflation:
    """Holds every layer of one file's compression to a multiple of the file's own size."""

    def __init__(self) -> None:
        self._file_bytes = 0

    def count(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Pass the file's own bytes through this."""
        for piece in pieces:
            self._file_bytes += len(piece)
            yield piece

    def limit(self, plain: Iterable[bytes], name: str) -> Iterator[bytes]:
        """Pass what each layer gives through this."""
        size = 0
        for piece in plain:
            size += len(piece)
            if size > FREE_INFLATION_BYTES + MAX_INFLATION * self._file_bytes:
                raise DamageError(
                    f"the {name} data inflates past the limit of {MAX_INFLATION} times the "
                    "file's size, which no replay does"
                )
            yield piece


def decompress(
    pieces: Iterable[bytes], compression: Compression, threads: int = 1
) -> Iterator[bytes]:
    """Streams may follow one another. Unknown bytes after the last are taken for padding.

    With more `threads`, bzip2 is read ahead, so the pieces must not keep us waiting.
    """
    rest, name, streams, size = iter(pieces), compression.name, 0, 0
    data, _ = peek(rest, _MAGIC_BYTES)
    while compression.magic.match(data):
        streams += 1
        if streams > FREE_STREAMS + size // MIN_STREAM_BYTES:
            raise DamageError(f"the {name} data is past the limit of {FREE_STREAMS} tiny streams")
        if compression is _BZIP2:
            made, unused = yield from _by_blocks(Blocks(data, rest), threads)
        else:
            made, unused = yield from _in_order(compression, data, rest)
        size += made
        data, _ = peek(chain([unused], rest), _MAGIC_BYTES)
    if data.startswith(MAGIC) or find_compression(data):
        raise DamageError(f"another file is joined on after the {name} data, and is not read")


def _in_order(compression: Compression, data: bytes, rest: Iterator[bytes]) -> _Stream:
    stream, size = compression.start(), 0
    while not stream.eof:
        if stream.needs_input and not data and not (data := next(rest, b"")):
            raise DamageError(f"the {compression.name} data is cut short")
        plain, data = _step(stream, data, compression.name), b""
        size += len(plain)
        if plain:
            yield plain
    return size, stream.unused_data


def _by_blocks(blocks: Blocks, threads: int) -> _Stream:
    size, is_whole = 0, True
    for stream, plain in map_ahead(_start_block, blocks, threads):
        if not is_whole:
            break
        while plain:
            size += len(plain)
            yield plain
            plain = b"" if stream.eof else _step(stream, b"", _BZIP2.name)
        is_whole = stream.eof  # if it is the last of a cut file, `blocks` goes on to say so
    if not is_whole:
        raise ArchiveDamage("the bzip2 data is damaged (a block breaks off)")
    return size, blocks.unused


def _start_block(block: bytes) -> tuple[_Decompressor, bytes]:
    """The first piece is nearly always all of it."""
    stream = _BZIP2.start()
    return stream, _step(stream, block, _BZIP2.name)


def _step(stream: _Decompressor, data: bytes, name: str) -> bytes:
    try:
        return stream.decompress(data, PIECE_BYTES)
    except (OSError, zlib.error, zstd.ZstdError) as error:
        raise ArchiveDamage(f"the {name} data is damaged ({error})") from None
