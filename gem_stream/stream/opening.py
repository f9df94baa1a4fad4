"""Opens any source as an Origin. Its content says what it is, and never its name."""

import os
import stat
from collections.abc import Generator
from pathlib import Path
from typing import Protocol

from gem_stream.errors import SourceError
from gem_stream.events.batch import Record
from gem_stream.events.demand import Demand
from gem_stream.log.framing import MAGIC as LOG_MAGIC
from gem_stream.sources.content import Content
from gem_stream.sources.file_types import describe
from gem_stream.sources.files import ByteSource, GrowingFile, StoredFile, unreadable
from gem_stream.sources.idle_timeout import IdleTimer
from gem_stream.sources.match_ids import how_to_fetch, match_id_in, replay_name
from gem_stream.sources.pipes import Pipe
from gem_stream.wire.ids import MAGIC as REPLAY_MAGIC

Location = str | os.PathLike[str]
STANDARD_INPUT = "-"
_MAGICS = REPLAY_MAGIC, LOG_MAGIC


class Origin(Protocol):
    """The one contract that replays, logs and live sources keep."""

    kind: str  # "replay", "log", "broadcast" or "gsi"
    name: str  # for messages; it holds no secret
    is_rereadable: bool

    def progress(self) -> float | None:
        """The share that the latest reading has passed, if the length is known."""

    def read(self, demand: Demand) -> Generator[Record, None, None]:
        """A header, batches, and an end, with at least what `demand` selects.

        Trouble before the header raises SourceError. Trouble after it is the end's `problem`.
        """


def is_game_client(source: Location) -> bool:
    return isinstance(source, str) and source.lower().startswith("gsi:")


def find_origin(source: Location, timer: IdleTimer | None = None) -> Origin:
    """With a `timer`, the origin waits at the end of a file for it to grow.

    Each kind of origin is imported only once it is needed, to start sooner.
    """
    if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
        if match_id := match_id_in(source):
            raise SourceError(f"that is a match's page, not a broadcast: {how_to_fetch(match_id)}")
        from gem_stream.stream.broadcast_origin import BroadcastOrigin

        return BroadcastOrigin(source, timer)
    if is_game_client(source):
        from gem_stream.stream.gsi_origin import GsiOrigin

        return GsiOrigin(str(source), timer)
    raw = Pipe.standard_input(timer) if source == STANDARD_INPUT else _bytes_at(Path(source), timer)
    content = Content(raw, timer)
    if content.head.startswith(REPLAY_MAGIC):
        from gem_stream.stream.replay_origin import ReplayOrigin

        return ReplayOrigin(content)
    if content.head.startswith(LOG_MAGIC):
        from gem_stream.stream.log_origin import LogOrigin, SequentialLogOrigin

        is_plain_file = content.is_rereadable and not content.compressions
        return LogOrigin(Path(source)) if is_plain_file else SequentialLogOrigin(content)
    wrapping = f" (under its {' and '.join(content.compressions)})" if content.compressions else ""
    problem = f"{content.name}{wrapping} {describe(content.head, _MAGICS)}"
    raise SourceError(content.explain_head(problem))


def _bytes_at(path: Path, timer: IdleTimer | None) -> ByteSource:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        if timer is None:
            raise SourceError(f"{path} does not exist{_hint(path)}") from None
        mode = stat.S_IFREG  # the game makes it when the recording starts
    except OSError as error:
        raise SourceError(f"{path}: {unreadable(error)}") from None
    if stat.S_ISDIR(mode):
        raise SourceError(f"{path} is a folder: name one replay, or use `gem-stream batch` for all")
    if not stat.S_ISREG(mode):
        return Pipe.named(path, timer)
    return GrowingFile(path, timer) if timer else StoredFile(path)


def _hint(missing: Path) -> str:
    """For a match's id that was given in place of a file."""
    if not (match_id := match_id_in(missing.as_posix())):
        return ""
    if Path(replay_name(match_id)).is_file():
        return f": give the replay's file, {replay_name(match_id)}"
    return f": {how_to_fetch(match_id)}"
