"""What a file or a pipe holds, under its compression."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import chain, islice

import msgspec

from gem_stream.errors import ArchiveDamage, DamageError, SourceError, UsageError
from gem_stream.events.batch import Record
from gem_stream.events.header_and_end import End
from gem_stream.limits import MAX_COMPRESSION_LAYERS
from gem_stream.sources.compression import Inflation, decompress, find_compression, peek
from gem_stream.sources.file_types import LOOK_BYTES
from gem_stream.sources.files import ByteSource
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.threads import refuse_fork, thread_count

_HEAD_BYTES = 16
_NEARBY_PIECES = 8  # enough to reach the checksum of a bzip2 block

Decode = Callable[[Iterator[bytes]], Generator[Record, None, None]]


class Content:
    """Reads the first bytes at once, so that the caller can tell what they are.

    A live source has a `timer`, by which it waits for more.
    """

    def __init__(self, source: ByteSource, timer: IdleTimer | None = None) -> None:
        self.timer = timer
        self.name, self.is_rereadable, self._source = source.name, source.is_rereadable, source
        self.compressions: list[str] = []  # the outermost first
        try:
            self.head, rest = self._unwrap()
        except DamageError as error:
            raise SourceError(f"{self.name}: {error}") from None
        self._rest, self._pid = None if self.is_rereadable else rest, os.getpid()

    def progress(self) -> float | None:
        return self._source.share

    def pieces(self) -> Iterator[bytes]:
        """The plain bytes from the start. Trouble raises DamageError, after all that is sound."""
        if self.is_rereadable:
            _, rest = self._unwrap(thread_count())
        elif self._rest is None:
            raise UsageError(f"{self.name} can be read only once: record it to a log first")
        else:
            refuse_fork(self._pid)
            rest, self._rest = self._rest, None
        yield from rest

    def records(self, decode: Decode) -> Generator[Record, None, None]:
        """What `decode` makes of the pieces. If a damaged archive makes it fail, that is said."""
        pieces = _CheckedPieces(self.pieces())
        most = _NEARBY_PIECES if self.compressions == ["bzip2"] else None
        try:
            with closing(decode(pieces)) as records:
                for record in records:
                    if isinstance(record, End):
                        problem = self._explain(record.problem or "", pieces, most)
                        record = msgspec.structs.replace(record, problem=problem or None)
                    yield record
        except SourceError as error:
            raise SourceError(self._explain(str(error), pieces, most)) from None

    def explain_head(self, problem: str) -> str:
        """For a problem with the first bytes: adds the cause, if that is a damaged archive."""
        return self._explain(problem, _CheckedPieces(self.pieces()), _NEARBY_PIECES)

    def _explain(self, problem: str, pieces: "_CheckedPieces", most_pieces: int | None) -> str:
        """Reads on towards the archive's checksum, and puts its damage first if it has any.

        A checksum comes after the bytes that it covers, so a decoder fails or finishes before it.
        """
        if not self.compressions:
            return problem
        if self.timer:
            self.timer.timeout_s = 0  # a live source is read as far as it has come
        with suppress(DamageError):
            for _ in islice(pieces, most_pieces):
                pass
        if pieces.damage in problem:
            return problem
        return f"{pieces.damage}, and so {problem}" if problem else pieces.damage

    def _unwrap(self, threads: int = 1) -> tuple[bytes, Iterator[bytes]]:
        """The first bytes, and all the pieces."""
        inflation = Inflation()
        head, rest = peek(inflation.count(self._source.pieces()), _HEAD_BYTES)
        self.compressions = []
        while compression := find_compression(head):
            if len(self.compressions) == MAX_COMPRESSION_LAYERS:
                raise DamageError(f"it is compressed more than {MAX_COMPRESSION_LAYERS} times over")
            self.compressions.append(compression.name)
            plain = decompress(chain([head], rest), compression, threads)
            head, rest = peek(inflation.limit(plain, compression.name), _HEAD_BYTES)
        return head[:LOOK_BYTES], chain(iter([head]), rest)  # which lets go of the piece


class _CheckedPieces(Iterator[bytes]):
    """Passes the pieces on, and remembers the archive's damage if they end with any."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self.damage = pieces, ""

    def __next__(self) -> bytes:
        try:
            return next(self._pieces)
        except ArchiveDamage as error:
            self.damage = str(error)
            raise
