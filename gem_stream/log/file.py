"""A log's file, held by one writer."""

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


class LogFile:
    """Opening it creates the file if it is missing, and changes nothing else."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name the log, such as {path / 'match.gemlog'}")
        make_folder(path.parent)
        with ExitStack() as stack:
            # Unbuffered: what is written survives this process, and a failure shows at once.
            self.raw: BinaryIO = stack.enter_context(path.open("a+b", buffering=0))
            self._is_regular = stat.S_ISREG(os.fstat(self.raw.fileno()).st_mode)
            if self._is_regular and not self._lock(stack):
                raise UsageError(f"{path} is being written by another recording")
            self._resources = stack.pop_all()

    def _lock(self, stack: ExitStack) -> bool:
        """Both locks are the system's, so they end with the process however it ends."""
        if sys.platform != "win32":
            return filelock.lock_descriptor(self.raw.fileno(), blocking=False)
        try:  # on Windows, a lock on the log itself would keep its readers out
            stack.enter_context(filelock.FileLock(f"{self.path.resolve()}.lock", timeout=0))
        except filelock.Timeout:
            return False
        return True

    @property
    def size(self) -> int:
        return os.fstat(self.raw.fileno()).st_size

    def cut(self, size: int) -> None:
        if self._is_regular:
            with self._named():
                self.raw.truncate(size)

    def append(self, data: bytes) -> None:
        rest = memoryview(data)
        with self._named():
            while rest:
                rest = rest[self.raw.write(rest) :]

    def sync(self) -> None:
        if self._is_regular:
            with self._named():
                os.fsync(self.raw.fileno())

    def close(self) -> None:
        self._resources.close()

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            error.filename = str(self.path)
            raise
