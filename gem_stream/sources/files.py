"""The bytes of a file, whether it is finished or still growing."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from gem_stream.errors import DamageError
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.wire.ids import PREAMBLE_BYTES

PIECE_BYTES = 1 << 22  # each becomes a run of frames, which costs the decoder some Python
_POLL_S = 0.02  # Windows misses change events, so the size is polled
_OVERLAP_BYTES = 64
LIVE_PIECE_BYTES = 1 << 20  # a tail holds several batches at once


class ByteSource(Protocol):
    name: str
    is_rereadable: bool
    share: float | None  # how much of it has been read, if its length is known

    def pieces(self) -> Iterator[bytes]:
        """Each holds from 1 to PIECE_BYTES bytes. Trouble raises DamageError."""


def unreadable(error: OSError) -> DamageError:
    return DamageError(f"it cannot be read ({error.strerror or error})")


class StoredFile:
    is_rereadable = True

    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        self.share: float | None = 0.0

    def pieces(self) -> Iterator[bytes]:
        try:
            with self._path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                while piece := file.read(PIECE_BYTES):
                    self.share = file.tell() / max(size, file.tell())
                    yield piece
        except OSError as error:
            raise unreadable(error) from None


class GrowingFile:
    """It is open only during a read, so that on Windows it never blocks its writer."""

    is_rereadable = False

    def __init__(self, path: Path, timer: IdleTimer) -> None:
        self.name, self._path, self._timer = str(path), path, timer
        self.share: float | None = 0.0
        self._offset, self._inode = 0, 0
        self._overlap = b""  # the last bytes read: they show a file that was written anew in place

    def pieces(self) -> Iterator[bytes]:
        while True:
            try:
                piece, trouble = self._read_more(), ""
            except FileNotFoundError:
                if self._offset:
                    raise DamageError("the file was removed while it was followed") from None
                piece, trouble = b"", "the file does not exist"
            except OSError as error:
                # On Windows, another program may lock a file that we could read a moment ago.
                if not (self._offset and isinstance(error, PermissionError)):
                    raise unreadable(error) from None
                piece, trouble = b"", str(unreadable(error))
            if piece:
                self._timer.reset()
                yield piece
            else:
                self._timer.wait(_POLL_S, trouble)

    def _read_more(self) -> bytes:
        status = self._path.stat()
        is_replaced = self._offset > 0 and status.st_ino != self._inode
        if status.st_size == self._offset and not is_replaced:
            return b""
        if status.st_size < self._offset and not is_replaced:
            raise DamageError(f"the file shrank from {self._offset} to {status.st_size} bytes")
        with self._path.open("rb") as file:
            file.seek(self._offset - len(self._overlap))
            if is_replaced or file.read(len(self._overlap)) != self._overlap:
                raise DamageError("the file was replaced by another while it was followed")
            piece = file.read(LIVE_PIECE_BYTES)
        self._offset, self._inode = self._offset + len(piece), status.st_ino
        settled = min(self._offset - PREAMBLE_BYTES, _OVERLAP_BYTES)  # the game edits the preamble
        self._overlap = (self._overlap + piece[-settled:])[-settled:] if settled > 0 else b""
        self.share = self._offset / max(status.st_size, self._offset)
        return piece
