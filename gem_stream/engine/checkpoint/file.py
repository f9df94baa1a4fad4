"""The checkpoint file: a fixed head, then compressed MessagePack. See docs/formats.md."""

import os
import struct
import zlib
from pathlib import Path

import msgspec

from gem_stream.atomic import expand_home
from gem_stream.engine.checkpoint import version_1
from gem_stream.engine.checkpoint.saved import Checkpoint
from gem_stream.engine.checkpoint.value_count import count_values
from gem_stream.errors import UsageError
from gem_stream.limits import (
    FREE_CHECKPOINT_VALUES,
    MAX_CHECKPOINT_BYTES,
    MAX_CHECKPOINT_VALUES,
    MAX_CHECKPOINT_VALUES_PER_BYTE,
    MIB,
)
from gem_stream.targets import FileKind, Target
from gem_stream.zstd import zstd

MAGIC = b"\x89GEMCKP\n"
VERSION = 2
_HEAD = struct.Struct("<8sII")  # magic, version, and the CRC-32 of all after the head
_TOO_LARGE = f"it is larger than the limit of {MAX_CHECKPOINT_BYTES // MIB} MiB"


def seal(body: bytes) -> bytes:
    """The bytes of a file that holds this MessagePack."""
    packed = zstd.compress(body, 1)
    return _HEAD.pack(MAGIC, VERSION, zlib.crc32(packed)) + packed


def unseal(data: bytes) -> bytes:
    """The MessagePack in a file's bytes, once its checksum and its limits are checked."""
    if not data.startswith(MAGIC):
        raise UsageError("it is no checkpoint")
    if len(data) > MAX_CHECKPOINT_BYTES:
        raise UsageError(_TOO_LARGE)
    _, version, checksum = _HEAD.unpack(data[: _HEAD.size].ljust(_HEAD.size, b"\0"))
    if version > VERSION:
        raise UsageError(f"it is of version {version}, which is later; upgrade gem-stream")
    packed, reader = data[_HEAD.size :], zstd.ZstdDecompressor()
    if version < 1 or not packed or checksum != zlib.crc32(packed):
        raise UsageError("it is damaged or cut short")
    body = reader.decompress(packed, MAX_CHECKPOINT_BYTES + 1)
    if len(body) > MAX_CHECKPOINT_BYTES:
        raise UsageError(_TOO_LARGE)
    _check_count(body, len(data))
    return body


def _check_count(body: bytes, file_bytes: int) -> None:
    most = FREE_CHECKPOINT_VALUES + MAX_CHECKPOINT_VALUES_PER_BYTE * file_bytes
    most = min(most, MAX_CHECKPOINT_VALUES)
    if count_values(body, most) > most:
        raise UsageError(
            f"it holds more than {most:,} separate values, the limit for a file of its size; "
            "a state keeps many values in arrays or in gs.Rows"
        )


def read_checkpoint(path: Path) -> Checkpoint:
    """Read a file of any version. A UsageError has only the cause, for the caller to word."""
    path = expand_home(path)
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_CHECKPOINT_BYTES) + 1)
        body = unseal(data)
    except OSError as error:
        raise UsageError(error.strerror) from None
    except zstd.ZstdError as error:
        raise UsageError(f"it is damaged: {error}") from None
    try:
        checkpoint = msgspec.msgpack.decode(body, type=Checkpoint)
        return version_1.converted(checkpoint) if _HEAD.unpack_from(data)[1] == 1 else checkpoint
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise UsageError(f"it is malformed: {error}") from None


def write_checkpoint(path: Path, checkpoint: Checkpoint, force: bool = False) -> None:
    """Write a file. Whenever the process dies, it is the earlier checkpoint or this one."""
    try:
        body = msgspec.msgpack.encode(checkpoint)
    except UnicodeEncodeError as error:
        raise UsageError(f"some text in a state is not valid Unicode ({error.reason})") from None
    if len(body) > MAX_CHECKPOINT_BYTES:
        raise UsageError(_TOO_LARGE)
    data = seal(body)
    _check_count(body, len(data))  # so that no file is written that would be refused
    try:
        with Target(path, FileKind.CHECKPOINT, force).open() as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise UsageError(error.strerror) from None
