"""The one rule for every output: where it goes, and what it may replace.

A file is judged by what it holds, before the match is read. Without `force`, an output replaces
only an empty file or one that the same command could have written, and in a folder only what is
ours by the folder's record. Even with `force` it never replaces its own source.

Missing folders are made, and `~` is the home folder. `-`, `/dev/stdout`, a named pipe and a device
are written to as they are, so `-o /dev/stdout >> all.jsonl` appends. An ending that names another
format, such as `.csv.bz2` or `.xlsx`, is refused: to compress an output, pipe it.
"""

import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from pathlib import Path
from typing import BinaryIO

from gem_stream.atomic import check_folder, expand_home, make_folder, naming, replacing
from gem_stream.errors import UsageError, first_few
from gem_stream.limits import MAX_BODY_BYTES
from gem_stream.wire.ids import MAGIC, SIMULATION_MARK

_Location = str | os.PathLike[str]


class FileKind(Enum):
    """What a file holds, in the words of a refusal."""

    LOG = "an event log"
    CHECKPOINT = "a checkpoint"
    SAMPLE = "a simulated replay"
    PAGE = "a web page"
    JSON = "a JSON file"
    PLAIN = "a file of tables"
    MISNAMED = "text, though it is named like a replay"
    REPLAY = "a replay"
    ARCHIVE = "a compressed file, perhaps a replay"
    DOCUMENT = "a document from OpenDota"
    FOREIGN = "a file that gem-stream did not write"


_REPLACES = {
    FileKind.LOG: (),  # not even a log, which may be the only record of a live match
    FileKind.CHECKPOINT: (FileKind.CHECKPOINT,),
    FileKind.SAMPLE: (FileKind.SAMPLE, FileKind.MISNAMED),
    FileKind.PAGE: (FileKind.PAGE,),
    FileKind.JSON: (FileKind.JSON,),
    FileKind.PLAIN: (FileKind.PLAIN, FileKind.JSON),
}
_ENDINGS = {
    FileKind.LOG: (".gemlog",),
    FileKind.CHECKPOINT: (".checkpoint",),
    FileKind.SAMPLE: (".dem",),
    FileKind.PAGE: (".html",),
    FileKind.JSON: (".json",),
    FileKind.PLAIN: (".csv", ".parquet", ".json"),
}
_READ_BACK = FileKind.LOG, FileKind.CHECKPOINT  # so neither can be added to a descriptor's file
_MAGICS = {
    b"\x89GEMLOG\n": FileKind.LOG,
    b"\x89GEMCKP\n": FileKind.CHECKPOINT,
    MAGIC: FileKind.REPLAY,
}
_COMPRESSED = re.compile(rb"BZh[1-9]|\x1f\x8b|\x28\xb5\x2f\xfd|[P-_]\*M\x18")
_HEAD_BYTES = 1024  # holds a replay's first frame, which names the server
# Each set of keys is in OpenDota's own documents, and in none that `opendota` writes.
_FETCHED_KEYS = {"match_id", "replay_url"}, {"match_id", "od_data"}, {"players", "patch"}
_KNOWN_FORMATS = (  # endings by which other programs would misread a file that holds something else
    *(".bz2", ".gz", ".tgz", ".zst", ".zstd", ".xz", ".lz4", ".zip", ".7z", ".tar"),
    *(".csv", ".parquet", ".xlsx", ".xls", ".ods", ".tsv", ".arrow", ".feather"),
    *(".sqlite", ".duckdb", ".pdf", ".png", ".svg"),
)
_REMEDY = "--force (in Python, force=True)"


class Target:
    """A file that a user names for an output. Making one checks it, and changes nothing.

    kind: what will be written.
    inputs: files that are never replaced, even with `force`. `-` is standard input.
    continues: the writer goes on with a file of its own kind, as a tail does with its log.
    """

    def __init__(
        self,
        given: _Location,
        kind: FileKind,
        force: bool = False,
        inputs: Iterable[_Location] = (),
        continues: bool = False,
    ) -> None:
        self.path, self._force = expand_home(given), force
        self._replaces = (kind,) if continues else _REPLACES[kind]
        self._descriptor = None if kind in _READ_BACK else _descriptor_named(self.path)
        if kind in _READ_BACK and str(given) == "-":
            raise UsageError(f"{kind.value} needs a file, and cannot go to standard output")
        ending, usual = self.path.suffix.lower(), _ENDINGS[kind]
        if ending in _KNOWN_FORMATS and ending not in usual:
            raise UsageError(
                f"this output cannot be written as {ending}: "
                f"end the name {self.path} in {' or '.join(usual)}"
            )
        if self._descriptor is not None:
            return
        check_folder(self.path.parent)
        if self.path.is_dir():
            raise UsageError(f"{self.path} is a folder. Name a file in it")
        if kind is FileKind.CHECKPOINT and self.is_stream:
            raise UsageError(f"{self.path} is a pipe or a device, and {kind.value} needs a file")
        if self.path.is_file() and any(_is_same_file(each, self.path) for each in inputs):
            raise UsageError(f"{self.path} is the source itself. Choose another name")
        self._check_replaceable()

    @property
    def is_standard_output(self) -> bool:
        return self._descriptor == 1

    @property
    def is_stream(self) -> bool:
        """Whether it is a descriptor, a pipe or a device, which is written to and not replaced."""
        return self._descriptor is not None or (self.path.exists() and not self.path.is_file())

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Gives the file to write to. Unless it is a stream, it appears whole or not at all."""
        if self.is_standard_output:
            yield sys.stdout.buffer
        elif self.is_stream:
            # To open a descriptor anew, by its name, would empty a file behind `>>`.
            stream = self.path if self._descriptor is None else self._descriptor
            with naming(self.path), open(stream, "wb", closefd=stream is self.path) as file:
                yield file
        else:
            make_folder(self.path.parent)
            with replacing(self.path) as draft:
                with draft.open("wb") as file:
                    yield file
                self._check_replaceable()  # a file may have come while the match was read

    def _check_replaceable(self) -> None:
        if self._force or not (found := kind_of(self.path)):
            return
        if found not in self._replaces:
            problem = f"exists, and is {found.value}"
        elif not self.path.stat().st_mode & stat.S_IWUSR:
            problem = "is read-only"
        else:
            return
        raise UsageError(
            f"{self.path} {problem}. Choose another name, or replace it with {_REMEDY}"
        )


def target_folder(given: _Location) -> Path:
    """The folder that a user names for outputs. It is checked, and not yet made."""
    if str(given) == "-":
        raise UsageError("this output needs a folder, and cannot go to standard output")
    folder = expand_home(given)
    check_folder(folder)
    return folder


def check_unrecorded(paths: Iterable[Path], force: bool) -> None:
    """Refuse to write these files if any is there, as the folder's record says it is not ours."""
    present = [path for path in paths if os.path.lexists(path)]
    if folder := next(filter(Path.is_dir, present), None):
        raise UsageError(f"{folder} is a folder, where the output needs a file")
    if present and not force:
        raise UsageError(
            f"gem-stream has no record of writing {first_few(present)}: what is there is yours, or "
            f"has been edited. Choose another folder, or replace it with {_REMEDY}"
        )


def kind_of(path: Path) -> FileKind | None:
    """What the file holds. None if there is nothing to lose: no regular file, or an empty one."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        return None
    for magic, kind in _MAGICS.items():
        if magic.startswith(head[: len(magic)]):  # also if the file is cut inside its magic
            return FileKind.SAMPLE if magic == MAGIC and SIMULATION_MARK in head else kind
    if _COMPRESSED.match(head):
        return FileKind.ARCHIVE
    ending, is_text = path.resolve().suffix.lower(), b"\0" not in head
    if is_text and ending == ".dem":
        return FileKind.MISNAMED
    if ending in (".html", ".htm") or head.lower().startswith(b"<!doctype html"):
        return FileKind.PAGE
    if ending == ".json" or head.startswith(b'{"'):
        return FileKind.DOCUMENT if _is_fetched(path) else FileKind.JSON
    is_plain = head.startswith(b"PAR1") or ending in (".csv", ".jsonl", ".parquet", ".txt")
    return FileKind.PLAIN if is_plain else FileKind.FOREIGN


def _is_fetched(path: Path) -> bool:
    if path.stat().st_size <= MAX_BODY_BYTES:
        with suppress(ValueError, RecursionError):
            document = json.loads(path.read_bytes())
            return isinstance(document, dict) and any(map(set(document).issuperset, _FETCHED_KEYS))
    return False


def _descriptor_named(path: Path) -> int | None:
    """The open descriptor that `-`, `/dev/stdout` or `/dev/fd/3` stands for."""
    if str(path) == "-":
        return 1
    if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
        return int(path.name)
    if path.is_symlink() and path.exists():  # a loop of links does not exist
        return _descriptor_named(path.absolute().parent / path.readlink())
    return None


def _is_same_file(source: _Location, path: Path) -> bool:
    """Files are compared and not names, which also catches a link or a redirected input."""
    try:
        found = os.fstat(sys.stdin.fileno()) if source == "-" else expand_home(source).stat()
    except (OSError, ValueError):  # the source is no file
        return False
    return os.path.samestat(found, path.stat())
