"""What a file or a pipe holds, under its compression."""

from collections.abc import Iterator
from itertools import chain

from gem_stream.errors import DamageError, SourceError, UsageError
from gem_stream.limits import MAX_COMPRESSION_LAYERS
from gem_stream.sources.compression import decompress, find_compression, peek
from gem_stream.sources.files import ByteSource

_HEAD_BYTES = 16


class Content:
    """Reads the first bytes at once, so that the caller can tell what they are."""

    def __init__(self, source: ByteSource) -> None:
        self.name, self.is_rereadable, self._source = source.name, source.is_rereadable, source
        self.compressions: list[str] = []  # the outermost first
        try:
            self.head, rest = self._unwrap()
        except DamageError as error:
            raise SourceError(f"{self.name}: {error}") from None
        self._rest = None if self.is_rereadable else rest

    def progress(self) -> float | None:
        return self._source.share

    def pieces(self) -> Iterator[bytes]:
        """The plain bytes from the start. Trouble raises DamageError, after all that is sound."""
        if self.is_rereadable:
            head, rest = self._unwrap()
        elif self._rest is None:
            raise UsageError(f"{self.name} can be read only once: record it to a log first")
        else:
            head, rest, self._rest = self.head, self._rest, None
        yield head
        yield from rest

    def _unwrap(self) -> tuple[bytes, Iterator[bytes]]:
        head, rest = peek(self._source.pieces(), _HEAD_BYTES)
        self.compressions = []
        while compression := find_compression(head):
            if len(self.compressions) == MAX_COMPRESSION_LAYERS:
                raise DamageError(f"it is compressed more than {MAX_COMPRESSION_LAYERS} times over")
            self.compressions.append(compression.name)
            head, rest = peek(decompress(chain([head], rest), compression), _HEAD_BYTES)
        return head, rest
