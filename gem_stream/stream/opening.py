"""Tells what a source is, from its content and never from its name."""

import os
import stat
from pathlib import Path

from gem_stream.errors import SourceError
from gem_stream.log.framing import MAGIC as LOG_MAGIC
from gem_stream.sources.content import Content
from gem_stream.sources.files import ByteSource, GrowingFile, StoredFile, unreadable
from gem_stream.sources.patience import Patience
from gem_stream.sources.pipes import Pipe
from gem_stream.sources.strangers import describe
from gem_stream.stream.flowing_log_origin import FlowingLogOrigin
from gem_stream.stream.log_origin import LogOrigin
from gem_stream.stream.origin import Origin
from gem_stream.stream.replay_origin import ReplayOrigin
from gem_stream.wire.ids import MAGIC as REPLAY_MAGIC

Location = str | os.PathLike[str]
STANDARD_INPUT = "-"
_MAGICS = REPLAY_MAGIC, LOG_MAGIC


def find_origin(source: Location, patience: Patience | None = None) -> Origin:
    """With a `patience`, the end of a file is only a lull: the origin waits for more."""
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        from gem_stream.stream.broadcast_origin import BroadcastOrigin  # httpx is slow to import

        return BroadcastOrigin(source, patience)
    content = _open_content(source, patience)
    if content.head.startswith(REPLAY_MAGIC):
        return ReplayOrigin(content, patience)
    if content.head.startswith(LOG_MAGIC):
        return _log_origin(source, content, patience)
    wrapping = f" (under its {' and '.join(content.compressions)})" if content.compressions else ""
    raise SourceError(f"{content.name}{wrapping} {describe(content.head, _MAGICS)}")


def _log_origin(source: Location, content: Content, patience: Patience | None) -> Origin:
    if content.is_rereadable and not content.compressions:
        return LogOrigin(Path(source))
    return FlowingLogOrigin(content, is_live=patience is not None)


def _open_content(source: Location, patience: Patience | None = None) -> Content:
    if source == STANDARD_INPUT:
        return Content(Pipe.standard_input(patience))
    return Content(_bytes_at(Path(source), patience))


def _bytes_at(path: Path, patience: Patience | None) -> ByteSource:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        if patience is None:
            raise SourceError(f"{path} does not exist") from None
        mode = stat.S_IFREG  # the game makes it when the recording starts
    except OSError as error:
        raise SourceError(f"{path}: {unreadable(error)}") from None
    if stat.S_ISDIR(mode):
        raise SourceError(f"{path} is a folder: name one replay, or use `gem-stream batch` for all")
    if not stat.S_ISREG(mode):
        return Pipe.named(path, patience)
    return GrowingFile(path, patience) if patience else StoredFile(path)
