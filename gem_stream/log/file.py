"""A log's file, held by one writer.

The lock is the system's, so it ends with its process, and it never keeps a reader out. On Windows
it is on a file `LOG.lock` beside the log. Where the file system has no locks, as on some network
drives, a writer stops with an error once it finds that another has written to the log.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import filelock

from gem_stream.atomic import make_folder
from gem_stream.errors import UsageError


def _creating(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o666)


class LogFile:
    """An open and locked log. Opening creates a missing file, and changes nothing else."""

    def __init__(self, path: Path) -> None:
        self.path = path
        make_folder(path.parent)
        with ExitStack() as stack:
            # Unbuffered: what is written survives this process, and a failure shows at once.
            self.raw: BinaryIO = stack.enter_context(open(path, "r+b", 0, opener=_creating))
            self._is_regular = stat.S_ISREG(os.fstat(self.raw.fileno()).st_mode)
            if self._is_regular and self._is_locked_by_another(stack):
                raise self._taken()
            self._own_size = self.size  # as this writer found it or left it
            self._resources = stack.pop_all()

    def _is_locked_by_another(self, stack: ExitStack) -> bool:
        """Takes the lock if it is free."""
        try:
            if sys.platform != "win32":
                return not filelock.lock_descriptor(self.raw.fileno(), blocking=False)
            # On Windows, a lock on the log itself would keep its readers out.
            stack.enter_context(filelock.FileLock(f"{self.path.resolve()}.lock", timeout=0))
        except OSError as error:  # any but a timeout says that the file system has no locks
            return isinstance(error, filelock.Timeout)
        return False

    @property
    def size(self) -> int:
        return os.fstat(self.raw.fileno()).st_size

    def overwrite_start(self, data: bytes) -> None:
        self.raw.seek(0)
        self.append(data)
        self.sync()

    def cut(self, size: int) -> None:
        """Shortens the file to `size` bytes, and appends there from now on."""
        if self._is_regular:
            with self._changing():
                self.raw.truncate(self.raw.seek(size))

    def append(self, data: bytes) -> None:
        rest = memoryview(data)
        with self._changing():
            while rest:
                rest = rest[self.raw.write(rest) :]

    def sync(self) -> None:
        if self._is_regular:
            with self._changing():
                os.fsync(self.raw.fileno())

    def close(self) -> None:
        self._resources.close()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Where there are no locks, a writer gives way once another has changed the file's size."""
        if self._is_regular and self.size != self._own_size:
            raise self._taken()
        try:
            yield
        except OSError as error:
            error.filename = str(self.path)
            raise
        finally:
            self._own_size = self.size

    def _taken(self) -> UsageError:
        return UsageError(f"{self.path} is being written by another recording")
